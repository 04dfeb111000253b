package script_test

import (
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"go.uber.org/goleak"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/botclient/internal/scripttest"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// Importing kcp-go starts two idle goroutines.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) }

// server serves a listener, and returns what stops it.
type server func(net.Listener) (stop func())

// trial is one run of a script, on a fake clock.
type trial struct {
	source   string
	server   server // default: one that sends a tick number each 50 ms
	group    scenarios.Group
	require  []string
	seed     uint64
	duration time.Duration // default 10 s
	traced   bool
}

type result struct {
	*reports.Report
	t          *testing.T
	log, trace string
}

func (tr trial) run(t *testing.T) (r result) {
	t.Helper()
	if tr.server == nil {
		tr.server = ticking(50 * time.Millisecond)
	}
	tr.group.Script, tr.group.Source, tr.group.Count = "bot.js", tr.source, max(1, tr.group.Count)
	scenario := scenarios.Scenario{
		Addr: "game.test:1", Seed: tr.seed, Duration: tr.duration, Groups: []scenarios.Group{tr.group}, Require: tr.require,
	}
	synctest.Test(t, func(t *testing.T) {
		listener := pipenet.Listen()
		defer time.Sleep(time.Minute) // for handlers that are asleep
		defer tr.server(listener)()
		var log, trace strings.Builder
		options := botclient.Options{Dial: listener.Dial, Log: &log, Token: "s3cret"}
		if tr.traced {
			options.Trace = &trace
		}
		report, err := botclient.Run(t.Context(), scenario, options)
		if err != nil {
			t.Fatal(err)
		}
		r = result{Report: report, log: log.String(), trace: trace.String()}
	})
	if r.t = t; r.Report == nil {
		t.FailNow()
	}
	return r
}

func runLive(t *testing.T, source string, scenario scenarios.Scenario) result {
	t.Helper()
	report, log := scripttest.RunLive(t, source, scenario)
	return result{Report: report, t: t, log: log}
}

func (r result) String() string {
	var text strings.Builder
	_ = r.WriteText(&text, false)
	return text.String() + r.log
}

func (r result) is(verdict reports.Verdict, phrases ...string) result {
	r.t.Helper()
	if r.Verdict != verdict {
		r.t.Fatalf("want %s, got:\n%s", verdict, r)
	}
	return r.says(phrases...)
}

// says looks in the diagnosis, the findings, the notes and the log.
func (r result) says(phrases ...string) result {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(slices.Concat(r.Diagnosis, r.Findings, r.Notes), " ")+r.log, phrase) {
			r.t.Errorf("no %q in:\n%s", phrase, r)
		}
	}
	return r
}

// logs asserts all that bot 0 logged.
func (r result) logs(lines ...string) {
	r.t.Helper()
	if want := "bot 0: " + strings.Join(lines, "\nbot 0: ") + "\n"; r.log != want {
		r.t.Errorf("want the log\n%sgot:\n%s\n%s", want, r.log, r.Findings)
	}
}

func arena(config faultserver.Config) server {
	return func(l net.Listener) func() { return faultserver.Start(l, config).Close }
}

func web(handler http.HandlerFunc) server {
	return func(l net.Listener) func() {
		s := &http.Server{Handler: handler}
		go func() { _ = s.Serve(l) }()
		return func() { _ = s.Close() }
	}
}

// raw plays each connection.
func raw(play func(net.Conn)) server {
	return func(l net.Listener) func() {
		go func() {
			for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
				go func() {
					defer conn.Close()
					play(conn)
				}()
			}
		}()
		return func() { _ = l.Close() }
	}
}

// echo returns each WebSocket message as it came.
func echo(conn net.Conn) {
	for {
		data, op, err := wsutil.ReadClientData(conn)
		if err != nil || wsutil.WriteServerMessage(conn, op, data) != nil {
			return
		}
	}
}

func echoWebSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := ws.HTTPUpgrader{Protocol: func(name string) bool { return name == "v2" }}
	conn, _, handshake, err := upgrader.Upgrade(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	if wsutil.WriteServerText(conn, []byte(strings.TrimSpace(r.URL.Path+" "+handshake.Protocol+" "+r.Header.Get("X-Key")))) == nil {
		echo(conn)
	}
}
