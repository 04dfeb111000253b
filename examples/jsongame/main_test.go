package main

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// judge runs bot.js against the game, on a fake clock.
func judge(t *testing.T, work time.Duration) (report *reports.Report, text string) {
	source, err := scenarios.ReadScript("bot.js")
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // for the last tick
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		g, listener := newGame(), pipenet.Listen()
		server := &http.Server{Handler: g.handler()}
		defer server.Close()
		go g.run(ctx, work)
		go func() { _ = server.Serve(listener) }()

		scenario := scenarios.Scenario{Groups: []scenarios.Group{{Count: 5, Script: "bot.js", Source: source}}}
		report, err = botclient.Run(ctx, scenario, botclient.Options{Dial: listener.Dial})
	})
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	_ = report.WriteText(&table, false)
	return report, table.String()
}

func TestTheBotSuppliesEveryMeasure(t *testing.T) {
	if report, text := judge(t, time.Millisecond); report.Verdict != reports.Pass || strings.Contains(text, "not reported") {
		t.Errorf("want a PASS on every check, got:\n%s", text)
	}
}

func TestSlowTicksAreFoundAndNamed(t *testing.T) {
	if report, text := judge(t, 60*time.Millisecond); report.Verdict != reports.Fail || !strings.Contains(text, "Ticks take too long") {
		t.Errorf("want a FAIL for slow ticks, got:\n%s", text)
	}
}

func TestTheGuideShowsThisScript(t *testing.T) {
	script, err := os.ReadFile("bot.js")
	guide, guideErr := os.ReadFile("../../docs/your-server.md")
	if err := errors.Join(err, guideErr); err != nil {
		t.Fatal(err)
	}
	if _, code, found := bytes.Cut(script, []byte("async function")); !found || !bytes.Contains(guide, code) {
		t.Error("docs/your-server.md has another version of bot.js")
	}
}
