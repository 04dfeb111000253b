package script_test

import (
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobwas/ws/wsutil"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// matches gives each connection some matches of 3 s, with a second in a queue before each, and then closes it.
func matches(each int) server {
	var number atomic.Int64
	return web(func(w http.ResponseWriter, r *http.Request) {
		upgraded(w, r, func(conn net.Conn) {
			for range each {
				_ = wsutil.WriteServerText(conn, []byte("queue"))
				time.Sleep(time.Second)
				_ = wsutil.WriteServerText(conn, fmt.Append(nil, "match ", number.Add(1)))
				sendTicks(conn, 1, 60, 50*time.Millisecond)
			}
			closeWebSocket(conn, 4000, "game over")
		})
	})
}

const player = `function hear(bot, text) {
	if (text === "queue") bot.waiting();
	else if (text.startsWith("match")) bot.joined(text);
	else bot.ticked({tick: Number(text)});
}
function onMessage(bot, text) { hear(bot, text); }
function onStart(bot) { return bot.connect("ws://" + bot.addr); }
`

func TestTimeInAQueueIsNoGap(t *testing.T) {
	r := trial{server: matches(9), source: player}.run(t).is(reports.Pass)
	if wait := r.Metrics["wait"]; wait.Count != 3 || wait.MaxMs < 990 || wait.MaxMs > 1010 || r.Rooms.Count != 3 {
		t.Errorf("want 3 waits of a second, and 3 rooms:\n%s", r)
	}
	unannounced := strings.Replace(player, "bot.waiting()", "", 1)
	trial{server: matches(9), source: unannounced}.run(t).is(reports.Fail)
}

func TestACloseIsADropUnlessTheBotFinishesOrConnectsAgain(t *testing.T) {
	const webSocket = `function onStart(bot) {
		Object.assign(new WebSocket("ws://" + bot.addr), {onmessage: (e) => hear(bot, e.data), onclose: () => { %s }});
	}`
	for code, drops := range map[string]bool{`bot.finished();`: false, `bot.waiting(); onStart(bot);`: false, `bot.waiting();`: true} {
		for _, hook := range []string{"function onClose(bot) {" + code + "}", fmt.Sprintf(webSocket, code)} {
			r := trial{server: matches(1), source: player + hook, duration: 18 * time.Second}.run(t)
			if drops {
				r.is(reports.Fail, "1 connection dropped", "4000")
			} else if r.is(reports.Pass); r.Rooms.Count < 4 {
				t.Errorf("%s: want 4 matches or more:\n%s", hook, r)
			}
		}
	}
	trial{server: matches(1), source: player}.run(t).is(reports.Fail, "1 connection dropped", "4000")
}

func TestOnStopFollowsTheHookThatFinishes(t *testing.T) {
	trial{server: matches(1), duration: 5 * time.Second, source: player + `
		async function onStart(bot) { bot.data.socket = await bot.connect("ws://" + bot.addr); }
		function onClose(bot, status, socket) { bot.finished(); bot.refused(); console.log(status, socket === bot.data.socket); }
		function onStop() { console.log("stop"); }`}.run(t).is(reports.Pass).logs(`{"code":4000,"reason":"game over"} true`, "stop", "stop")
	trial{source: honest + `function onInput(bot) { bot.finished(); nope(); }`}.run(t).is(reports.Invalid, "nope")
}

func TestABotHoldsSeveralConnections(t *testing.T) {
	r := trial{server: web(echoWebSocket), traced: true, source: `
		async function onStart(bot) {
			const gateway = Object.assign(await bot.connect("ws://" + bot.addr + "/gateway"), {name: "gateway"});
			const opening = bot.connect("ws://" + bot.addr + "/match");
			bot.send("a");
			(await opening).name = "match";
			bot.send("b");
			bot.after(100, () => { gateway.send("c"); bot.close(); bot.send("d", {channel: "means nothing here"}); });
		}
		function onMessage(bot, text, connection) { (bot.data[connection.name] ??= []).push(text); }
		function onStop({data}) { console.log(data.gateway, data.match); }`}.run(t)
	r.logs(`["/gateway","a","c","d"] ["/match","b"]`)
	if !regexp.MustCompile(`(?s)\[2\] -> text b.*\[1\] -> text c.*\[2\] close`).MatchString(r.trace) {
		t.Errorf("the trace does not tell them apart:\n%s", r.trace)
	}
}

func TestARoomIdMustBeExact(t *testing.T) {
	start := func(room string) string {
		return honest + `async function onStart(bot) {` + connect + `bot.joined(` + room + `); }`
	}
	two := scenarios.Group{Count: 2}
	trial{source: start(`2 ** 53 + bot.index`), group: two}.run(t).is(reports.Invalid, "has rounded", "a string or a BigInt")
	for _, room := range []string{`2n ** 63n + BigInt(bot.index)`, `2 ** 53 - 1 - bot.index`} {
		if r := (trial{source: start(room), group: two}).run(t).is(reports.Pass); r.Rooms.Count != 2 {
			t.Errorf("%s gave %d rooms", room, r.Rooms.Count)
		}
	}
}

func TestATickMayBeALargeBigInt(t *testing.T) {
	r := trial{source: honest + `function onMessage(bot, line) { bot.ticked({tick: 2n ** 60n + BigInt(parseInt(line))}); }`}.run(t)
	if rate := r.is(reports.Pass).Rates["tick_rate"].Mean; rate < 19.9 || rate > 20.1 {
		t.Errorf("%v ticks a second", rate)
	}
}

func TestTheVerdictNamesAFieldThatIsMisspeltOrAlwaysEmpty(t *testing.T) {
	for fields, want := range map[string]string{
		`tickms: 40`:                       `no field "tickms": did you mean "tickMs"?`,
		`tick_ms: 40, tick`:                `no field "tick_ms": did you mean "tickMs"?`,
		`Tick: tick`:                       `no field "Tick": did you mean "tick"?`,
		`tick, acks: ack`:                  `no field "acks": did you mean "ack"?`,
		`tick, tickMs: null`:               "passes tickMs to bot.ticked, but it was always empty",
		`tick, ticks: 1, pack: 2, x: 3`:    "",
		`tick, ack: tick < 5 ? null : ack`: "",
	} {
		hook := `function onMessage(bot, line) { const [tick, ack] = line.split(" ").map(Number); bot.ticked({` + fields + `}); }`
		r := trial{source: honest + hook, group: scenarios.Group{Count: 3}}.run(t).is(reports.Pass, want)
		if (want == "") != (len(r.Notes) == 0) || len(r.Notes) > 1 {
			t.Errorf("%s: the notes are %q", fields, r.Notes)
		}
	}
}

func TestBotsThatNeverCallJoinedAreCounted(t *testing.T) {
	hook := `async function onStart(bot) {` + connect + `if (bot.index < 4) bot.joined(bot.index); }`
	trial{source: honest + hook, group: scenarios.Group{Count: 6}}.run(t).is(reports.Fail, "2 bots are not in the game")
}

func TestABotThatWaitsThroughSeveralSessionsCountsOnce(t *testing.T) {
	hook := `async function onStart(bot) {` + connect + `bot.index ? bot.after(2000, () => bot.finished()) : bot.joined(); }`
	trial{source: honest + hook, group: scenarios.Group{Count: 3}}.run(t).says("2 bots are not in the game")
}

func TestAScriptWithoutOnInputHasNoInputsToBeLate(t *testing.T) {
	if r := (trial{source: honest + `onInput = undefined;`}).run(t).is(reports.Pass); r.Generator.Inputs > 0 {
		t.Errorf("%d inputs", r.Generator.Inputs)
	}
}
