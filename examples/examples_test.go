// Package examples_test runs the example bots, each with its vendor's SDK, against servers on Node.
package examples_test

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/examples/internal/sharedmachine"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func needPackages(t *testing.T) {
	_, err := exec.LookPath("node")
	testtool.Need(t, "Node", err == nil)
	for _, dir := range []string{"examples", "bench/colyseus"} {
		_, err := os.Stat(filepath.Join("..", dir, "node_modules"))
		testtool.Need(t, `what "npm ci --prefix `+dir+`" installs`, err == nil)
	}
}

// serve runs a server until the test ends, and returns its address.
func serve(t *testing.T, args ...string) string {
	needPackages(t)
	for line := range testtool.Start(t, "node", args...) {
		if addr, found := strings.CutPrefix(line, "listening on "); found {
			return addr
		}
	}
	t.Fatal("the server ended without listening")
	return ""
}

func script(t *testing.T, file string) scenarios.Group {
	source, err := scenarios.ReadScript(file)
	if err != nil {
		t.Fatal(err)
	}
	return scenarios.Group{Count: 4, Script: file, Source: source}
}

func builtIn(t *testing.T, room string) scenarios.Group {
	scenario, err := scenarios.Load("colyseus")
	if err != nil {
		t.Fatal(err)
	}
	group := scenario.Groups[0]
	group.Count, group.Room = 25, room
	return group
}

func inRoom(group scenarios.Group, room string) scenarios.Group {
	group.Source = strings.Replace(group.Source, `("arena")`, `("`+room+`")`, 1)
	return group
}

type result struct {
	*reports.Report
	t             *testing.T
	text          string
	repeatsPerBot int // ticks that the server may rightly send twice
}

func run(t *testing.T, scenario scenarios.Scenario, env map[string]string) result {
	report, err := botclient.Run(t.Context(), scenario, botclient.Options{Log: t.Output(), Env: env, AllowExec: true})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	_ = report.WriteText(&text, false)
	return result{Report: report, t: t, text: strings.Join(strings.Fields(text.String()), " ")}
}

func load(addr string, group scenarios.Group) scenarios.Scenario {
	scenario := scenarios.Scenario{Addr: addr, Duration: 4 * time.Second, Groups: []scenarios.Group{group}}
	reportsAcks := strings.Contains(group.Source, " ack: ") // a limit on acks would fail a bot that has none
	return sharedmachine.Relax(scenario, reportsAcks)
}

// played checks that the run passed, and that the bot read the ticks and acks rightly.
func (r result) played(bots, rooms int, acks bool) result {
	r.t.Helper()
	if r.Verdict != reports.Pass {
		r.t.Errorf("want a PASS:\n%s", r.text)
	}
	if len(r.Errors) > 0 || r.Bots.Joined != bots || r.Rooms.Count < rooms || r.Generator.Inputs == 0 {
		r.t.Errorf("want %d bots in %d rooms or more, and no errors:\n%s", bots, rooms, r.text)
	}
	// A misread tick stands still, goes back, or is far too fast.
	if rate := r.Rates["tick_rate"].Mean; rate == 0 || rate > 100 || r.Counters["stale_ticks"] > int64(bots*r.repeatsPerBot) {
		r.t.Errorf("%v ticks a second, and %d stale:\n%s", rate, r.Counters["stale_ticks"], r.text)
	}
	if acks && r.Metrics["input_ack"].P50Ms > 1000 || acks != (r.Metrics["input_ack"].Count > 0) {
		r.t.Errorf("want acks to be %v:\n%s", acks, r.text)
	}
	return r
}

func (r result) refused(phrase string) {
	r.t.Helper()
	if r.Verdict != reports.Fail || r.Bots.Joined > 0 || !strings.Contains(r.text, phrase) {
		r.t.Errorf("want a FAIL with %q:\n%s", phrase, r.text)
	}
}

func TestSocketIOPlaysMatchAfterMatch(t *testing.T) {
	t.Parallel()
	addr := serve(t, "socketio/server.js", "--port", "0", "--ticks", "20")
	r := run(t, load(addr, script(t, "socketio/bot.ts")), nil).played(4, 4, true)
	if r.Metrics["wait"].Count < 8 {
		t.Errorf("want a wait before each match:\n%s", r.text)
	}
}

func TestSocketIOWorksWithItsDefaultTransports(t *testing.T) {
	t.Parallel()
	group := script(t, "socketio/bot.ts")
	before, after, found := strings.Cut(group.Source, `transports: ["websocket"], `)
	if !found {
		t.Fatal("the example no longer picks its transport")
	}
	group.Source = before + after
	run(t, load(serve(t, "socketio/server.js", "--port", "0"), group), nil).played(4, 2, true)
}

func TestOneSlowSocketIOMatchFailsTheRun(t *testing.T) {
	t.Parallel()
	scenario := load(serve(t, "socketio/server.js", "--port", "0", "--ticks", "40", "--slow-match", "3"), script(t, "socketio/bot.ts"))
	scenario.Duration = 9 * time.Second
	r := run(t, scenario, nil)
	namesRoom := strings.Contains(r.text, `rooms ("3")`) || strings.Contains(r.text, `(in room "3")`)
	if r.Verdict != reports.Fail || len(r.Errors) > 0 || r.Rates["tick_rate"].Worst > 12 || !namesRoom {
		t.Errorf("want a FAIL for match 3:\n%s", r.text)
	}
}

func TestColyseus(t *testing.T) {
	for version, c := range map[string]struct {
		server        []string
		bot           string
		acks          bool
		repeatsPerBot int
	}{
		// This server's patches have their own timer. A bot that joins between a step and its patch gets that tick twice.
		"0.16": {[]string{"../bench/colyseus/server.js", "0"}, "colyseus/bot-0.16.ts", false, 1},
		"0.18": {[]string{"colyseus/server.js", "--port", "0"}, "colyseus/bot.ts", true, 0},
	} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			addr := serve(t, c.server...)
			play := func(group scenarios.Group) result {
				r := run(t, load(addr, group), nil)
				r.repeatsPerBot = c.repeatsPerBot
				return r
			}
			// A room disconnects a client whose input it cannot read, so no drop means that the inputs are right too.
			play(script(t, c.bot)).played(4, 1, c.acks)
			play(builtIn(t, "arena")).played(25, 2, false)
			play(builtIn(t, "nowhere")).refused(`"nowhere" not defined`)
			play(inRoom(script(t, c.bot), "nowhere")).refused(`"nowhere" not defined`)
		})
	}
}

func TestTheColyseusScenarioGoesToThePublicAddressAndShowsARoomsError(t *testing.T) {
	t.Parallel()
	public, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer public.Close()
	addr := serve(t, "colyseus/server.js", "--port", "0", "--public-address", public.Addr().String())
	var forwarded atomic.Int64
	go func() {
		for client, err := public.Accept(); err == nil; client, err = public.Accept() {
			forwarded.Add(1)
			go forward(client, addr)
		}
	}()
	run(t, load(addr, builtIn(t, "closed")), nil).refused("the room sent an error: this room is closed for repairs")
	if forwarded.Load() != 25 {
		t.Errorf("%d of 25 bots came through the public address", forwarded.Load())
	}
}

func forward(client net.Conn, addr string) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(client, server)
}

func TestProtobufOverTwoSockets(t *testing.T) {
	t.Parallel()
	group := script(t, "protobuf/bot.ts")
	group.Count = 8 // two matches, whose ids would round to the same number
	run(t, load(serve(t, "protobuf/server.js", "--port", "0"), group), nil).played(8, 2, true)
}

func TestNakamasSDK(t *testing.T) {
	t.Parallel()
	scenario := load(serve(t, "nakama/server.js", "--port", "0"), script(t, "nakama/bot.ts"))
	run(t, scenario, nil).played(4, 2, true)
	run(t, scenario, map[string]string{"SERVER_KEY": "not-the-key"}).refused("answered HTTP 401")
}

func TestEachBotIsShortAndTypeScriptAcceptsIt(t *testing.T) {
	t.Parallel()
	bots, _ := filepath.Glob("*/bot*.ts")
	for _, bot := range bots {
		if lines := strings.Count(script(t, bot).Source, "\n"); lines >= 40 {
			t.Errorf("%s has %d lines", bot, lines)
		}
	}
	needPackages(t)
	out, err := exec.CommandContext(t.Context(), "node", "node_modules/typescript/bin/tsc").CombinedOutput()
	if err != nil || len(bots) == 0 {
		t.Errorf("tsc on %v: %v\n%s", bots, err, out)
	}
}

func TestTheGuideShowsTheseBots(t *testing.T) {
	guide, err := os.ReadFile("../docs/your-server.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range []string{"socketio", "colyseus", "nakama", "protobuf"} {
		_, code, found := strings.Cut(script(t, example+"/bot.ts").Source, "import ")
		if !found || !strings.Contains(string(guide), code) {
			t.Errorf("docs/your-server.md has another version of %s/bot.ts", example)
		}
	}
}
