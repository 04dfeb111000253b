package script_test

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/tinylib/msgp/msgp"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// wireFormat is one encoding of a game, with the script's side of it.
type wireFormat struct {
	op           ws.OpCode
	state        func(tick, ack uint64) []byte
	input        func(seq uint64) []byte // the only message that the server acks
	rules, write string
}

func protobufMessage(number protowire.Number, payload []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), payload)
}

var jsonFormat = wireFormat{
	op: ws.OpText,
	state: func(tick, ack uint64) []byte {
		return fmt.Appendf(nil, `42["state",{"type":"s","world":{"tick":%d},"ms":1.5,"players":[{"id":3,"ack":0},{"id":7,"ack":%d}]}]`, tick, ack)
	},
	input: func(seq uint64) []byte { return fmt.Appendf(nil, `42["input",{"seq":%d,"dx":1}]`, seq) },
	rules: `state: {prefix: '42["state",', where: {type: "s"}, tick: "world.tick", ack: ["players", {id: 7}, "ack"], tickMs: "ms"}, ` +
		`input: {prefix: '42["input",', seq: "seq"}`,
	write: `"42" + JSON.stringify(["input", {seq, dx: 1}])`,
}

var wireFormats = map[string]wireFormat{
	"JSON": jsonFormat,
	"MessagePack": {
		op: ws.OpBinary,
		state: func(tick, ack uint64) []byte {
			return msgp.AppendUint64(append(msgp.AppendUint64([]byte{9, 0x92}, tick), 0x81, 7), ack)
		},
		input: func(seq uint64) []byte { return append(msgp.AppendUint64([]byte{0x92}, seq), 1) },
		rules: `state: {prefix: [9], codec: msgpack, tick: 0, ack: "1.7"}, input: {codec: msgpack, seq: "0"}`,
		write: `msgpack.encode([seq, 1])`,
	},
	"protobuf": {
		op: ws.OpBinary,
		state: func(tick, ack uint64) []byte {
			entry := protowire.AppendVarint(append(protobufMessage(1, []byte("me")), 0x10), ack)
			return protobufMessage(2, append(protowire.AppendVarint([]byte{0x08}, tick), protobufMessage(2, entry)...))
		},
		input: func(seq uint64) []byte {
			return protobufMessage(1, append(protowire.AppendVarint([]byte{0x08}, seq), 0x10, 1))
		},
		rules: `state: {codec: schema.type("Event"), where: {kind: "state"}, tick: "state.tick", ack: "state.acks.me"}, ` +
			`input: {codec: schema.type("Request"), seq: "input.seq"}`,
		write: `schema.type("Request").encode({input: {seq, dx: 1}})`,
	},
	"bytes": {
		op: ws.OpBinary,
		state: func(tick, ack uint64) []byte {
			return append(binary.BigEndian.AppendUint32([]byte("S"), uint32(tick)), byte(ack))
		},
		input: func(seq uint64) []byte { return []byte{'I', byte(seq), 1} },
		rules: `state: {prefix: "S", codec: "bytes", tick: "u32be@0", ack: "u8@4"}, input: {prefix: "I", codec: "bytes", seq: "u8@0"}`,
		write: `Uint8Array.of(73, seq, 1)`,
	},
}

// game sends a state each 50 ms, and a line of chat each second. It acks inputs that come in order, byte for byte as expected.
type game struct {
	wireFormat
	// before runs before each state, and may send another message in its place.
	before func(tick uint64) (instead []byte)
}

func (g game) serve() server {
	return web(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _, err := ws.UpgradeHTTP(r, w)
		if err != nil {
			return
		}
		defer conn.Close()
		var ack atomic.Uint64
		go func() {
			defer conn.Close()
			for data, op, err := wsutil.ReadClientData(conn); err == nil; data, op, err = wsutil.ReadClientData(conn) {
				if op == g.op && slices.Equal(data, g.input(ack.Load()+1)) {
					ack.Add(1)
				}
			}
		}()
		pause := 25 * time.Millisecond // so that no state races an input
		for tick := uint64(1); err == nil; tick++ {
			time.Sleep(pause)
			pause = 50 * time.Millisecond
			var message []byte
			if g.before != nil {
				message = g.before(tick)
			}
			if message == nil {
				message = g.state(tick, ack.Load())
			}
			if err = wsutil.WriteServerMessage(conn, g.op, message); tick%20 == 0 {
				err = wsutil.WriteServerText(conn, []byte("chat"))
			}
		}
	})
}

// script counts what reaches it. Its rules are on line 4, and more replaces hooks.
func (f wireFormat) script(more string) string {
	return `import { msgpack } from "arena"; import schema from "./testdata/offload.proto";
const hooks = {
  rules(bot) {
    bot.offload({` + f.rules + `, rate: hooks.rate}); },
  async start(bot) { hooks.rules(bot); bot.data.socket = await bot.connect("ws://" + bot.addr); bot.joined("a"); },
  state(bot, data) {},
  input(bot, seq) { bot.data.socket.send(` + f.write + `); },
};
function message(bot, data) { if (data === "chat") chats++; else { states++; hooks.state(bot, data); } }
const parse = (text) => JSON.parse(text.slice(2))[1];
let states = 0, chats = 0, inputs = 0;
export const onStart = (bot) => hooks.start(bot), onMessage = message;
export function onInput(bot, seq) { inputs++; hooks.input(bot, seq); }
export function onStop() { console.log(states, "states,", chats, "chats,", inputs, "inputs"); }
` + more
}

func (f wireFormat) withRule(old, replacement string) wireFormat {
	f.rules = strings.Replace(f.rules, old, replacement, 1)
	return f
}

func (g game) play(t *testing.T, more string) result {
	t.Helper()
	return trial{source: g.script(more), server: g.serve(), duration: 14_800 * time.Millisecond}.run(t)
}

// measuredAll asserts a PASS with a sample for each of the 295 or so states and inputs.
func (r result) measuredAll() result {
	r.t.Helper()
	for _, name := range []string{"arrival", "input_ack"} {
		if count := r.is(reports.Pass).Metrics[name].Count; count < 292 || count > 297 {
			r.t.Errorf("%s has %d samples:\n%s", name, count, r)
		}
	}
	return r
}

func TestOffloadMeasuresEveryStateAndSendsEveryInput(t *testing.T) {
	for name, format := range wireFormats {
		t.Run(name, func(t *testing.T) {
			game{wireFormat: format}.play(t, "").measuredAll().logs("30 states, 14 chats, 30 inputs")
		})
	}
}

const tickedByScript = `hooks.state = (bot, text) => { const s = parse(text); bot.ticked({tick: s.world.tick, ack: s.players[1].ack, tickMs: s.ms}); };`

func TestOffloadRunsTheScriptAtItsRate(t *testing.T) {
	for name, c := range map[string]struct{ script, log string }{
		"never":                      {`hooks.rate = 0`, "0 states, 14 chats, 1 inputs"},
		"every other second":         {`hooks.rate = 0.5`, "8 states, 14 chats, 8 inputs"},
		"faster than the game":       {`hooks.rate = 100`, "296 states, 14 chats, 296 inputs"},
		"with bot.ticked too":        {tickedByScript, "30 states, 14 chats, 30 inputs"},
		"with rules that it repeats": {`hooks.state = hooks.rules`, "30 states, 14 chats, 30 inputs"},
		"until it stops offloading": {
			tickedByScript + `const see = hooks.state; hooks.state = (bot, text) => { see(bot, text); if (states === 11) bot.offload({}); }`,
			"206 states, 14 chats, 206 inputs",
		},
		"joining on a state": {
			`hooks.rate = 0; hooks.state = (bot) => bot.joined("a");
			hooks.start = async (bot) => { hooks.rules(bot); bot.data.socket = await bot.connect("ws://" + bot.addr); }`,
			"1 states, 14 chats, 1 inputs",
		},
		"on an SDK's WebSocket": {
			`hooks.start = (bot) => {
				hooks.rules(bot);
				bot.data.socket = Object.assign(new WebSocket("ws://" + bot.addr), {onopen: () => bot.joined(), onmessage: (e) => message(bot, e.data)});
			}`,
			"30 states, 14 chats, 30 inputs",
		},
	} {
		t.Run(name, func(t *testing.T) { game{wireFormat: jsonFormat}.play(t, c.script).measuredAll().logs(c.log) })
	}
}

func TestOffloadMeasuresTheStateOnWhichTheScriptStopsIt(t *testing.T) {
	game{wireFormat: jsonFormat}.play(t, tickedByScript+`const see = hooks.state;
		hooks.state = (bot, text) => { if (states === 11) bot.offload({}); else see(bot, text); }`).measuredAll()
}

func TestOffloadAsksForEachRoundsFirstInput(t *testing.T) {
	game{wireFormat: jsonFormat}.play(t, `hooks.rate = 0;
		const start = hooks.start;
		hooks.start = async (bot) => { await start(bot); bot.after(5004, () => bot.joined("b")); }`,
	).measuredAll().logs("0 states, 14 chats, 2 inputs")
}

func TestOffloadHidesNoFaultOfTheServer(t *testing.T) {
	freeze := func(tick uint64) []byte {
		if tick == 105 {
			time.Sleep(time.Second)
		}
		return nil
	}
	if r := (game{jsonFormat, freeze}).play(t, "").is(reports.Fail); r.Metrics["arrival"].MaxMs < 1000 {
		t.Errorf("the freeze is not in:\n%s", r)
	}

	// The damage is past the tick and the ack, in a state that is not the script's turn.
	format := wireFormats["protobuf"]
	damage := func(tick uint64) []byte {
		if tick == 105 {
			return append(format.state(tick, 100), 0x0a, 0x05)
		}
		return nil
	}
	game{format, damage}.play(t, `hooks.state = (bot, bytes) => schema.type("Event").decode(bytes)`).is(reports.Fail, "not valid Event")
}

func TestWrongRulesAreTheScriptsMistake(t *testing.T) {
	for name, c := range map[string]struct{ old, wrong, script, says string }{
		"a tick that is another number": {`"world.tick"`, `"players.0.id"`, tickedByScript, `got {"tick":1,"ack":0,"tickMs":1.5}, and the paths gave {"tick":3,"ack":0,"tickMs":1.5}`},
		"another player's ack":          {`id: 7`, `id: 3`, tickedByScript, `"ack":10,"tickMs":1.5}, and the paths gave {"tick":11,"ack":0,"tickMs":1.5}`},
		"an ack without a path":         {`ack: ["players", {id: 7}, "ack"],`, ``, tickedByScript, `and the paths gave {"tick":1,"tickMs":1.5}`},
		"no tick":                       {`"world.tick"`, `"tick"`, "", `none counted as a state. The closest one has no number at "tick"`},
		"a tick that is an object":      {`"world.tick"`, `"world"`, "", `the tick at "world" is an object, and must be a whole number`},
		"a tick with a fraction":        {`"world.tick"`, `"ms"`, "", `the tick at "ms" is 1.5, and must be a whole number`},
		"a time that is text":           {`tickMs: "ms"`, `tickMs: "type"`, "", `the tickMs at "type" is a string`},
		"the state's prefix":            {`["state"`, `["State"`, "", "The closest one does not start with the prefix"},
		"half a prefix":                 {`42["state",`, `42["sta`, "", "The closest one is not valid JSON"},
		"the codec":                     {`where:`, `codec: msgpack, where:`, "", "The closest one is text, and MessagePack needs bytes"},
		"where":                         {`"s"`, `"state"`, "", `does not have the value that where asks for at "type"`},
		"no seq":                        {`seq: "seq"`, `seq: "n"`, "", `none counted as an input. The closest one has no number at "n"`},
		"a seq that is another number":  {`seq: "seq"`, `seq: "dx"`, "", `onInput got seq 11, and its input has 1 at "dx"`},
		"with a violation too":          {`"world.tick"`, `"tick"`, `hooks.state = (bot) => bot.fail("cheating")`, "none counted as a state"},
	} {
		t.Run(name, func(t *testing.T) {
			game{wireFormat: jsonFormat.withRule(c.old, c.wrong)}.play(t, c.script).is(reports.Invalid, "bot.offload", "bot.js:4", c.says)
		})
	}
}

func TestAnAckPathThatLeadsNowhereIsNoPass(t *testing.T) {
	game{wireFormat: jsonFormat.withRule("id: 7", "id: 8")}.play(t, "").is(reports.Invalid, "bot.offload has a path for ack, but it was always empty")
}

func TestAPathGivesNoSecretAway(t *testing.T) {
	for _, rule := range []string{`tick: "a." + bot.token`, `tick: ["a", bot.token]`, `where: {[bot.token]: 1}`, `codec: schema.type("Event"), tick: bot.token`} {
		r := game{wireFormat: jsonFormat}.play(t, `hooks.rules = (bot) => bot.offload({state: {prefix: '42["state",', `+rule+`}})`)
		if strings.Contains(r.is(reports.Invalid, "bot.offload").String(), "s3cret") {
			t.Errorf("the token is in:\n%s", r)
		}
	}
}

func TestOffloadDoesNotBlameAServerThatIsPolled(t *testing.T) {
	trial{
		source: `async function onStart(bot) {
			bot.offload({state: {tick: "tick"}});
			for (bot.joined(); ; ) await bot.fetch("http://" + bot.addr);
		}`,
		server: web(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(50 * time.Millisecond)
			fmt.Fprint(w, `{"tick":1}`)
		}),
	}.run(t).is(reports.Invalid, "came over HTTP")
}

func TestOffloadNotesPathsThatMayBeWrong(t *testing.T) {
	play := func(old, wrong, script string) result {
		return game{wireFormat: jsonFormat.withRule(old, wrong)}.play(t, script)
	}
	play(`"world.tick"`, `"tick"`, tickedByScript).measuredAll().says(`so it saved nothing. The closest one has no number at "tick"`)
	play(`"world.tick"`, `"players.0.id"`, "").says(`the same number at "players.0.id" in every state`)
	play(`tickMs: "ms"`, `tickMs: "time"`, "").says("a path for tickMs, but it was always empty")
}

func TestOffloadRefusesRulesThatCannotWork(t *testing.T) {
	for rules, says := range map[string]string{
		`{states: {}}`:                   `have no "states": did you mean "state"?`,
		`{state: {seq: "a"}}`:            `state rules have no "seq"`,
		`{rate: -1}`:                     "rate must be from 0 to 1000",
		`{state: {codec: JSON}}`:         "For JSON, leave it out",
		`{state: {tick: (s) => s.tick}}`: `state.tick must be a path such as "world.tick"`,
		`{state: {ack: ["players", {id: undefined}, "ack"]}}`:     `the value for "id" in bot.offload's state.ack must be a string, a number`,
		`{state: {ack: ["acks", undefined]}}`:                     "a step of bot.offload's state.ack must be a string, not undefined",
		`{state: {ack: ["players", {}]}}`:                         "a search such as { id: 7 }",
		`{input: {codec: "bytes", seq: "u32@4"}}`:                 `input.seq has the path "u32@4", but it must be a type and an offset`,
		`{state: {codec: Event, tick: "state.tik"}}`:              `State has no field "tik": did you mean "tick"?`,
		`{state: {codec: Event, where: {"chat.text": "a"}}}`:      "chat is not a message, so the path must end there",
		`{state: {codec: Event, ack: ["state", "acks", {a: 1}]}}`: "acks is a map, so the next step must be a key",
	} {
		source := jsonFormat.script(`const Event = schema.type("Event"); hooks.rules = (bot) => bot.offload(` + rules + `)`)
		trial{source: source}.run(t).is(reports.Invalid, says)
	}
	trial{source: `function onStart(bot) { bot.offload({input: {}}); }`}.run(t).is(reports.Invalid, "the script has no onInput")
}

func TestATraceMarksWhatWasOffloaded(t *testing.T) {
	r := trial{source: jsonFormat.script(""), server: game{wireFormat: jsonFormat}.serve(), duration: 2 * time.Second, traced: true}.run(t)
	for _, line := range []string{
		`  -> text 42["input",{"seq":1,`, `  -> (offloaded) text 42["input",{"seq":2,`,
		`  <- text 42["state",{"type":"s","world":{"tick":1}`, `  offload: read {"tick":1,"ack":0,"tickMs":1.5}`,
		`  <- (offloaded) text 42["state",{"type":"s","world":{"tick":2}`, `  offload: read {"tick":2,"ack":1,"tickMs":1.5}`,
		"  offload: no state, as it does not start with the prefix",
	} {
		if !strings.Contains(r.trace, line) {
			t.Errorf("no %s in:\n%s", line, r.trace)
		}
	}
}

// allocationsInOffloadedTicks counts those made so far for a message that did not reach the script, above the socket.
func allocationsInOffloadedTicks() (count int64) {
	runtime.GC() // the profile is as of the last collection
	n, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, n+1000)
	n, _ = runtime.MemProfile(records, true)
	for _, record := range records[:n] {
		frames := runtime.CallersFrames(record.Stack())
		for frame, more := frames.Next(); more; frame, more = frames.Next() {
			name := frame.Function
			if strings.Contains(name, "/net/poll.") || strings.HasSuffix(name, "(*hookConnection).received") {
				break // a socket in memory copies what is written, and chat goes to the script
			}
			if strings.HasSuffix(name, "script.(*connection).Received") || strings.HasSuffix(name, "script.(*bot).Input") {
				count += record.AllocObjects
			}
		}
	}
	return count
}

func TestOffloadedTicksAllocateNothing(t *testing.T) {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	for name, format := range wireFormats {
		var counts []int64
		watch := func(tick uint64) []byte {
			if tick == 1 {
				runtime.MemProfileRate = 1
			}
			if tick == 1 || tick == 140 || tick == 280 {
				counts = append(counts, allocationsInOffloadedTicks())
			}
			return nil
		}
		game{format, watch}.play(t, "hooks.rate = 0").measuredAll()
		if runtime.MemProfileRate = 0; counts[1] == counts[0] || counts[2] != counts[1] {
			t.Errorf("%s: want allocations only at first, got these totals: %v", name, counts)
		}
	}
}

func TestBotsThatJoinTogetherTakeTurnsApart(t *testing.T) {
	r := trial{
		source: jsonFormat.script(`hooks.state = (bot, text) => { if (bot.data.seen) console.log("tick", parse(text).world.tick); bot.data.seen = true; }`),
		server: game{wireFormat: jsonFormat}.serve(), group: scenarios.Group{Count: 20}, duration: time.Second,
	}.run(t)
	for tick := 2; tick <= 11; tick++ {
		if n := strings.Count(r.log, fmt.Sprintf("tick %d\n", tick)); n < 1 || n > 3 {
			t.Fatalf("%d of 20 bots ran at tick %d:\n%s", n, tick, r.log)
		}
	}
}
