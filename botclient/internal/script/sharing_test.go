package script_test

import (
	"net"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// oneLoop makes all bots of a test share a runtime.
func oneLoop(t *testing.T) {
	before := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestAContinuationBelongsToTheBotThatAwaited(t *testing.T) {
	oneLoop(t)
	trial{server: web(site), group: scenarios.Group{Count: 4}, source: `let config;
		async function onStart(bot) {
			await (config ??= fetch("http://" + bot.addr + "/json").then(() => new Promise(go => setTimeout(go, 500))));
			const socket = new WebSocket("ws://" + bot.addr + "/ticks");
			socket.onopen = () => bot.joined(bot.index);
			socket.onmessage = ({data}) => bot.ticked({tick: Number(data)});
		}`}.run(t).is(reports.Pass)
}

func TestASharedRequestThatFailsEndsEachBotThatAwaitedIt(t *testing.T) {
	oneLoop(t)
	slowRefusal := raw(func(net.Conn) { time.Sleep(time.Second) })
	trial{server: slowRefusal, group: scenarios.Group{Count: 3}, source: `let config;
		async function onStart(bot) { await (config ??= fetch("http://" + bot.addr)); }`}.run(t).is(reports.Fail, "3 × the request to")
}

func TestBotsThatShareASocketAreToldSo(t *testing.T) {
	oneLoop(t)
	trial{server: web(site), group: scenarios.Group{Count: 2}, source: `let socket;
		function onStart(bot) {
			socket ??= new WebSocket("ws://" + bot.addr + "/ticks");
			socket.addEventListener("message", () => { bot.joined(); bot.ticked(); });
		}`}.run(t).is(reports.Invalid, "came to another bot", "a client of its own")
}

func TestTheTopLevelCannotUseTheNetworkEvenIfItCatchesTheError(t *testing.T) {
	for _, code := range []string{`try { new WebSocket("ws://game.test"); } catch {}`, `fetch("http://game.test").catch(() => {});`} {
		scenario := scenarios.Scenario{Groups: []scenarios.Group{{Count: 1, Script: "bot.js", Source: honest + code}}}
		_, err := botclient.Run(t.Context(), scenario, botclient.Options{Dial: noNetwork})
		if err == nil || !strings.HasPrefix(err.Error(), "bot.js:4: ") || !strings.Contains(err.Error(), "create the client in onStart") {
			t.Errorf("%s: got %v", code, err)
		}
	}
	trial{source: honest + `setTimeout(() => fetch("http://game.test"), 100);`}.run(t).is(reports.Invalid, "bot.js:4", "in onStart")
}

func TestWhatABotStartsEndsWithItsSessionAndTheTopLevelsTimersGoOn(t *testing.T) {
	oneLoop(t)
	var open, most atomic.Int64
	counting := web(func(w http.ResponseWriter, r *http.Request) {
		most.Store(max(most.Load(), open.Add(1)))
		defer open.Add(-1)
		site(w, r)
	})
	r := trial{
		server: counting, group: scenarios.Group{Count: 2, Churn: scenarios.Churn{Stay: time.Second, Away: 100 * time.Millisecond}},
		require: []string{"tick_rate off", "state_rate off", "arrival off", "tick off", "input_ack off"},
		source: `let beats = 0;
		setInterval(() => ++beats === 90 && console.log("beats on"), 100);
		function onStart(bot) {
			setInterval(() => bot.data.ended && nope(), 10);
			fetch("http://" + bot.addr + "/never").finally(() => nope());
			Object.assign(new WebSocket("ws://" + bot.addr), {onopen: () => bot.joined(), onclose: () => nope()});
		}
		function onStop(bot) { bot.data.ended = true; setTimeout(() => nope()); }`,
		duration: 12 * time.Second,
	}.run(t).is(reports.Pass, "bot.js: beats on")
	if joins := r.Metrics["join"].Count; joins < 10 || most.Load() > 4 {
		t.Errorf("after %d joins, the server had %d requests open at once", joins, most.Load())
	}
}

func TestAScriptThatEatsMemoryIsInvalid(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100 << 20))
	const joins = "const kept = []; function onStart(bot) { bot.joined(); }\n"
	for name, hook := range map[string]string{
		"bit by bit":      `function onInput() { for (let i = 0; i < 20; i++) kept.push(new ArrayBuffer(1e6)); }`,
		"in large pieces": `function onInput() { kept.push(new Float64Array(4e6)); }`,
		"in one array":    `function onInput() { new Uint8Array(2 ** 40); }`,
		"in one string":   `function onInput() { "x".repeat(2 ** 40); }`,
	} {
		t.Run(name, func(t *testing.T) {
			runtime.GC()
			r := runLive(t, joins+hook, scenarios.Scenario{Require: []string{"state_rate off", "arrival off"}})
			if r.is(reports.Invalid, "MB of memory", "bot.js:2"); r.Bots.Joined != 1 {
				t.Errorf("want the report so far, got:\n%s", r)
			}
		})
	}
}

func TestAGeneratorThatFallsBehindNamesTheHookThatTookTheTime(t *testing.T) {
	oneLoop(t)
	r := runLive(t, `function onStart(bot) { bot.joined(); bot.after(2000, () => bot.refused()); }
		function onInput() { for (const end = performance.now() + 20; performance.now() < end; ); }`,
		scenarios.Scenario{Groups: []scenarios.Group{{Count: 10}}})
	r.says("could not keep up", "went to onInput in bot.js; with bot.offload, arena repeats", "with --exec")
}
