// Package scripttest runs a test's script on the real clock and network.
package scripttest

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// RunLive gives source to the first group, or to one bot. It runs until the script logs "done" or no bot is left.
func RunLive(t *testing.T, source string, scenario scenarios.Scenario) (report *reports.Report, log string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	logged := &doneWriter{done: cancel}
	if scenario.Groups == nil {
		scenario.Groups = []scenarios.Group{{Count: 1}}
	}
	scenario.Duration, scenario.Groups[0].Script, scenario.Groups[0].Source = time.Hour, "bot.js", source
	report, err := botclient.Run(ctx, scenario, botclient.Options{Log: logged})
	if err != nil {
		t.Fatal(err)
	}
	return report, logged.String()
}

type doneWriter struct {
	strings.Builder
	done func()
}

func (w *doneWriter) Write(line []byte) (int, error) {
	if bytes.HasSuffix(line, []byte(": done\n")) {
		w.done()
	}
	return w.Builder.Write(line)
}
