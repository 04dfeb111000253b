package script_test

import (
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// logged returns what a bot logs for some expressions.
func logged(t *testing.T, seed uint64, expressions string) string {
	t.Helper()
	r := trial{seed: seed, server: web(echoWebSocket), source: "async function onStart(bot) { console.log(" + expressions + "); bot.refused(); }"}.run(t)
	return strings.TrimSuffix(strings.TrimPrefix(r.is(reports.Fail).log, "bot 0: "), "\n")
}

func TestGlobals(t *testing.T) {
	for expressions, want := range map[string]string{
		`bot.index, bot.addr, bot.room, bot.token, bot.data`:                                     "0 game.test:1  [token] {}",
		`new TextEncoder().encode("aé😀"), new TextEncoder().encode("\ud800")`:                    "<61 c3 a9 f0 9f 98 80> <ef bf bd>",
		`new TextDecoder("UTF-8").decode(Uint8Array.of(0xef, 0xbb, 0xbf, 97, 255))`:              "a\ufffd",
		`btoa("\xff\x00a"), atob("/wBh") === "\xff\x00a", atob("YQ=="), atob("YQ")`:              "/wBh true a a",
		`Uint8Array.of(255).toBase64(), Uint8Array.fromBase64("/w==")`:                           "/w== <ff>",
		`null, undefined, 1n, [1, "a"], Error("x"), Symbol("s")`:                                 `null undefined 1 [1,"a"] Error: x s`,
		`{id: 2n ** 60n, key: Uint8Array.of(1)}, new ArrayBuffer(1)`:                             `{"id":"1152921504606846976n","key":"<01>"} <00>`,
		`console.assert(1, "a"), console.assert(0, "b"), console.table([1])`:                     "Assertion failed: b\nbot 0: [1]\nbot 0: undefined undefined undefined",
		`[0, [1, [2, [3]]]].flat(2), [[[1]], , 2].flat(Infinity), [[[1]]].flat(), [[1]].flat(0)`: "[0,1,2,[3]] [1,2] [[1]] [[1]]",
		`(o => o.o = o)({})`: "[object Object]",
		`"\x1b[2J\nfake"`:    `\x1b[2J\nfake`,
		`-performance.now() + await new Promise(go => bot.after(100, () => go(performance.now()))) >= 100`: "true",
		`(({random}) => random() < 1)(bot)`: "true",
	} {
		if got := logged(t, 0, expressions); got != want {
			t.Errorf("%s: got %q, want %q", expressions, got, want)
		}
	}
}

func TestRandomNumbersFollowFromTheSeed(t *testing.T) {
	for _, draw := range []string{"bot.random()", "Math.random()"} {
		if a, again, b := logged(t, 1, draw), logged(t, 1, draw), logged(t, 2, draw); a != again || a == b {
			t.Errorf("%s gave %s and %s for one seed, and %s for another", draw, a, again, b)
		}
	}
}

func TestAMethodActsOnItsOwnBot(t *testing.T) {
	const hook = `let first; async function onStart(bot) { first ??= bot;` + connect + `bot.joined(); if (bot !== first) first.refused("ousted"); }
		function onStop(bot) { console.log("stop"); }`
	r := trial{source: honest + hook, group: scenarios.Group{Count: 2}}.run(t).is(reports.Fail, "1 × ousted")
	if r.log != "bot 0: stop\nbot 1: stop\n" {
		t.Errorf("the log is %q", r.log)
	}
}

func TestTheLogIsRateLimited(t *testing.T) {
	r := trial{source: honest + `function onInput(bot, seq) { bot.send("" + seq); for (let i = 0; i < 9; i++) console.log("x".repeat(9000)); }`}.run(t)
	r.is(reports.Pass, "some are left out")
	if lines := strings.Count(r.log, "\n"); lines < 190 || lines > 202 || len(r.log) > lines*4100 {
		t.Errorf("%d lines and %d bytes in 10 s", lines, len(r.log))
	}
}

func TestWithoutOnStartABotSpeaksArenasProtocol(t *testing.T) {
	var server *faultserver.Server
	r := trial{
		source: `const onState = (bot, state) => { bot.data.first ??= state; bot.data.tick = state.tick; };
			function onInput(bot, seq) { if (seq % 2) bot.press({up: seq < 3, right: 1}); }
			function onStop({data: {first, tick}}) { console.log(first.tick < tick - 100, first.players.length, first.me.id === first.players[0].id); }`,
		server: func(l net.Listener) func() {
			server = faultserver.Start(l, faultserver.Config{})
			return server.Close
		},
	}.run(t).is(reports.Pass)
	r.logs("true 1 true")
	want := []proto.Input{{Seq: 1, Keys: proto.Up | proto.Right}, {Seq: 2, Keys: proto.Up | proto.Right}, {Seq: 3, Keys: proto.Right}}
	if got := server.Inputs()["bot-0"][:3]; !slices.Equal(got, want) {
		t.Errorf("the server got %v, want %v", got, want)
	}
}

func TestHooksThatWouldBeIgnoredArePointedOut(t *testing.T) {
	healthy := arena(faultserver.Config{})
	trial{server: healthy, source: `function start() {}`}.run(t).is(reports.Pass, "has none of onStart")
	trial{server: healthy, source: `function onMessage() {}`}.run(t).is(reports.Pass, "onMessage is never called")
	trial{server: healthy, source: `function onState(bot) { bot.send("x"); }`}.run(t).is(reports.Invalid, "bot.send is for a script with onStart")
	trial{server: healthy, source: `function onState(bot) { bot.press({Up: true}); }`}.run(t).is(reports.Invalid, `did you mean "up"?`)
}

func TestTheTraceShowsBothDirections(t *testing.T) {
	r := trial{server: web(echoWebSocket), traced: true, source: `
		async function onStart(bot) { await bot.connect("ws://" + bot.addr + "/p?q"); }
		function onMessage(bot, data) { if (data !== "/p") nope(); bot.joined(7); bot.ticked({tick: 1}); bot.send([0xff, 1]); }`}.run(t)
	got := regexp.MustCompile(`(?m)^ +\d\.\d{3}s bot 0  `).ReplaceAllString(r.trace, "")
	const want = `connect ws://game.test:1/p
connected
<- text /p
joined room "7"
ticked {"tick":1}
-> 2 bytes ff 01
<- 2 bytes ff 01
error bot.js:3: ReferenceError: nope is not defined
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

// declared lists the names that a pattern finds in some of arena.d.ts.
func declared(text, pattern string) (names []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return names
}

func declarations(t *testing.T) string {
	file, err := os.ReadFile("../../../cmd/arena/arena.d.ts")
	if err != nil {
		t.Fatal(err)
	}
	return string(file)
}

func members(t *testing.T, name string) []string {
	body := regexp.MustCompile(`(?s)interface ` + name + `\b(.*?)\n}`).FindStringSubmatch(declarations(t))[1]
	return declared(body, `(?m)^  (?:readonly )?(\w+)`)
}

func TestTheDeclarationsAgreeWithTheAPI(t *testing.T) {
	const keys = `Object.keys(%s).sort().join(" ")`
	standard, _ := goja.New().RunString("JSON.stringify(Object.getOwnPropertyNames(globalThis))")
	added := "[globalThis, Object.getPrototypeOf(globalThis)].flatMap(Object.getOwnPropertyNames)" +
		".filter(name => name !== 'onStart' && !" + standard.String() + ".includes(name)).sort().join(' ')"
	listed := declared(regexp.MustCompile(`(?s)AbortController.*?\n\n`).FindString(declarations(t)), `(\w+)`)
	if got, want := logged(t, 0, added), strings.Join(listed, " "); got != want {
		t.Errorf("the globals are %s, and listed are %s", got, want)
	}
	for name, object := range map[string]string{
		"Bot": "bot", "FetchAnswer": `await bot.fetch("http://" + bot.addr)`, "Connection": `await bot.connect("ws://" + bot.addr)`,
	} {
		if got, want := logged(t, 0, strings.Replace(keys, "%s", object, 1)), strings.Join(members(t, name), " "); got != want {
			t.Errorf("%s has %s, and declares %s", name, got, want)
		}
	}
	withCoin := faultserver.Config{Fault: func(tick *faultserver.Tick) {
		tick.Send = func(_ uint16, state proto.State) []byte {
			state.Coins = []proto.Coin{{}}
			return state.Append(nil)
		}
	}}
	for name, object := range map[string]string{"State": "state", "Player": "state.me", "Coin": "state.coins[0]"} {
		source := "function onState(bot, state) { console.log(" + strings.Replace(keys, "%s", object, 1) + "); bot.refused(); }"
		trial{server: arena(withCoin), source: source}.run(t).logs(strings.Join(members(t, name), " "))
	}
}

func TestTheDeclaredHooksAndOptionsAreTheOnesRead(t *testing.T) {
	for _, hook := range members(t, "Hooks") {
		if hook != "onClose" {
			trial{source: "var " + hook + " = 1;"}.run(t).is(reports.Invalid, hook+" must be a function")
		}
	}
	const spy = `const read = new Set(), spy = new Proxy({}, {get: (_, key) => { read.add(key); }});`
	for name, use := range map[string]string{
		"Ticked":         `bot.ticked(spy)`,
		"FetchOptions":   `bot.fetch("http://" + bot.addr, spy)`,
		"ConnectOptions": `for (const scheme of ["tcp", "ws", "enet"]) try { bot.connect(scheme + "://" + bot.addr, spy); } catch {}`,
	} {
		source := honest + spy + `function onMessage(bot) {` + use + `; console.log([...read].sort().join(" ")); bot.refused(); }`
		trial{source: source}.run(t).logs(strings.Join(members(t, name), " "))
	}
}
