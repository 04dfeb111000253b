package conn_test

import (
	"cmp"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/botclient/internal/scripttest"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) }

// server serves a listener until that is closed.
type server func(net.Listener)

// trial is one run of a script against a server, on a fake clock.
type trial struct {
	source   string
	server   server
	udp      func(net.PacketConn) // in place of server
	network  string
	traced   bool
	seed     uint64
	group    scenarios.Group
	require  []string
	duration time.Duration // default 5 s
}

type result struct {
	*reports.Report
	t          *testing.T
	log, trace string
}

func (tr trial) run(t *testing.T) (r result) {
	t.Helper()
	if tr.source != "" {
		tr.group.Script, tr.group.Source = "bot.js", tr.source
	}
	tr.group.Count = max(1, tr.group.Count)
	if err := tr.group.Network.UnmarshalText([]byte(cmp.Or(tr.network, "none"))); err != nil {
		t.Fatal(err)
	}
	scenario := scenarios.Scenario{
		Addr: "game.test:1", Insecure: true, Seed: tr.seed, Duration: cmp.Or(tr.duration, 5*time.Second),
		Groups: []scenarios.Group{tr.group}, Require: tr.require,
	}
	synctest.Test(t, func(t *testing.T) {
		listener, socket := pipenet.Listen(), pipenet.ListenPacket()
		defer time.Sleep(time.Minute) // for handlers that are asleep
		defer listener.Close()
		defer socket.Close()
		var log, trace strings.Builder
		options := botclient.Options{Dial: listener.Dial, Log: &log}
		if tr.traced {
			options.Trace = &trace
		}
		if tr.udp != nil {
			options.Dial = socket.Dial
			go tr.udp(socket)
		} else {
			go tr.server(listener)
		}
		report, err := botclient.Run(t.Context(), scenario, options)
		if err != nil {
			t.Fatal(err)
		}
		r = result{Report: report, log: log.String(), trace: trace.String()}
	})
	if r.Report == nil {
		t.FailNow()
	}
	r.t = t
	return r
}

func runLive(t *testing.T, addr, source string) result {
	t.Helper()
	report, log := scripttest.RunLive(t, source, scenarios.Scenario{Addr: addr})
	return result{Report: report, t: t, log: log}
}

func (r result) String() string {
	var text strings.Builder
	_ = r.WriteText(&text, false)
	return text.String() + r.log
}

// is asserts the verdict, and phrases in the findings, the notes or the log.
func (r result) is(verdict reports.Verdict, phrases ...string) result {
	r.t.Helper()
	if r.Verdict != verdict {
		r.t.Fatalf("want %s, got:\n%s", verdict, r)
	}
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(r.String()), " "), phrase) {
			r.t.Errorf("no %q in:\n%s", phrase, r)
		}
	}
	return r
}

// logs asserts all that bot 0 logged.
func (r result) logs(lines ...string) {
	r.t.Helper()
	var got []string
	for line := range strings.Lines(r.log) {
		if text, ok := strings.CutPrefix(line, "bot 0: "); ok {
			got = append(got, text)
		}
	}
	if want := strings.Join(lines, "\n") + "\n"; strings.Join(got, "") != want {
		r.t.Errorf("want the log\n%sgot:\n%s", want, r)
	}
}

func web(handler http.HandlerFunc) server {
	return func(l net.Listener) { _ = (&http.Server{Handler: handler}).Serve(l) }
}

// raw plays each connection, and keeps it open until the bot closes it.
func raw(play func(net.Conn)) server {
	return func(l net.Listener) {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go func() {
				defer conn.Close()
				play(conn)
				_, _ = io.Copy(io.Discard, conn)
			}()
		}
	}
}

// every writes what next returns, at a steady pace, until the connection fails.
func every(period time.Duration, conn net.Conn, next func(tick int) []byte) {
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}()
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for tick := 1; ; tick++ {
		if _, err := conn.Write(next(tick)); err != nil {
			return
		}
		<-ticker.C
	}
}
