package script_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func TestAScriptThatCannotRunIsRefusedWithItsLine(t *testing.T) {
	for source, want := range map[string]string{
		"\nfunction onStart(bot {}":               "bot.js:2:22: SyntaxError",
		"let a;\r\n\r\nlet a;":                    "bot.js:3:",
		"\nimport x from 'x';":                    `bot.js:2:15: cannot find the package "x"`,
		"\nconst x = require('fs');":              "bot.js:2: ReferenceError: require is not defined; use import",
		"module.exports = {};":                    "use import and export",
		"setImmediate(() => {});":                 "bot.js:1: ReferenceError: setImmediate is not defined; use setTimeout",
		"function onStart(b) { await b.fetch() }": "inside an async function",
		"// caf\xe9":                              "save the script as UTF-8",
		"l\x00e\x00t\x00":                         "save the script as UTF-8",
		"":                                        "bot.js is empty",
	} {
		scenario := scenarios.Scenario{Groups: []scenarios.Group{{Count: 1, Script: "bot.js", Source: source}}}
		if _, err := botclient.Run(t.Context(), scenario, botclient.Options{Dial: noNetwork}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestAScriptThatThrowsIsNamedAndTheServerIsNotBlamed(t *testing.T) {
	for code, want := range map[string]string{
		`null.x;`:                  "bot.js:4: TypeError",
		`var onStop = 5;`:          "bot.js: onStop must be a function",
		`Promise.reject(Error(1))`: "bot.js:4: Error: 1",
		`async function onStart(bot) {` + connect + "\nJSON.parse('<'); }":                       "bot.js:5: SyntaxError",
		`async function onStart(bot) { throw "no login"; }`:                                      "bot.js:4, in onStart: no login",
		`function onMessage(bot) { throw {code: 7}; }`:                                           `bot.js:4: {"code":7}`,
		`function onMessage(bot) { throw {toJSON() { throw 1; }, toString() { throw 2; }}; }`:    "bot.js:4: it threw a value that cannot be shown",
		`async function onMessage(bot) { await 0; nope(); }`:                                     "bot.js:4: ReferenceError: nope",
		`function onInput(bot, seq) { bot.send("" + seq); if (seq > 90 && bot.index) nope(); }`:  "bot.js:4: ReferenceError: nope",
		"function onInput(bot) { bot.after(9, () => {\nnope(); }); }":                            "bot.js:5: ReferenceError: nope",
		`function onInput(bot) { Promise.resolve().then(() => nope()); }`:                        "bot.js:4: ReferenceError: nope",
		`function onInput(bot) { try { onInput(bot); } catch {} }`:                               "bot.js:4: calls are nested",
		`async function onInput(bot) { await 0; (function f() { f(); })(); }`:                    "bot.js:4: calls are nested",
		`function onInput(bot) { const a = []; a.push(a); a.flat(Infinity); }`:                   "bot.js:4: calls are nested",
		`function onInput(bot) { const e = Error(); e.message = e; String(e); }`:                 "bot.js:4: calls are nested",
		`function onInput(bot) { JSON.parse("[".repeat(4e6)); }`:                                 "bot.js:4: TypeError: the JSON is nested over",
		`function onInput(bot) { setTimeout(5, () => {}); }`:                                     "a function and then the milliseconds",
		`function onStop(bot) { nope(); }`:                                                       "bot.js:4: ReferenceError: nope",
		`function onInput(bot) { bot.send({}); }`:                                                "use JSON.stringify",
		`function onInput(bot) { bot.send([256]); }`:                                             "from 0 to 255",
		`function onInput(bot) { bot.send(new Uint8Array(2 ** 20 + 1)); }`:                       "at most 1048576",
		`function onInput(bot) { bot.press({up: true}); }`:                                       "use bot.send",
		`function onInput(bot) { bot.after(() => {}, 5); }`:                                      "the milliseconds and then a function",
		`function onInput(bot) { for (let i = 0; i < 2000; i++) bot.after(1, () => {}); }`:       "1000 calls of bot.after",
		`function onInput(bot) { for (let i = 0; i < 99; i++) bot.count("n" + i); }`:             "limit of 32",
		`function onInput(bot) { for (;;) bot.connect("ws://" + bot.addr); }`:                    "can hold 64 connections",
		`function onStart(bot) { bot.connect("ws://" + bot.addr); bot.send("hi"); }`:             "await bot.connect",
		`function onStart(bot) { bot.connect(bot.addr); }`:                                       "must be ws:// or wss:// or tcp:// or",
		`function onStart(bot) { bot.fetch("http://ws://" + bot.addr); }`:                        "two schemes, http://ws://",
		`function onStart(bot) { bot.connect("udp://game.test"); }`:                              "needs a port",
		`function onStart(bot) { bot.connect("tcp://" + bot.addr, {framing: "u8"}); }`:           "needs a framing",
		`function onStart(bot) { bot.connect("ws://" + bot.addr, {protocol: "a"}); }`:            `did you mean "protocols"`,
		`function onStart(bot) { bot.connect("ws://" + bot.addr, {headers: {A: "1\r\nB: 2"}}) }`: "HTTP forbids",
		`function onStart(bot) { return fetch("http://ws://" + bot.addr); }`:                     "two schemes, http://ws://",
		`function onStart(bot) { bot.connect("ws://game:70000"); }`:                              "a port from 1 to 65535",
		`function onStart(bot) { bot.fetch("file:///no-such-file"); }`:                           "must be http:// or https://",
		`function onStart(bot) { bot.fetch("http://" + bot.addr, {method: "a b"}); }`:            "no HTTP method",
	} {
		t.Run(want, func(t *testing.T) {
			r := trial{source: honest + code, group: scenarios.Group{Count: 3}}.run(t).is(reports.Invalid, "1 × bot.js", want)
			if r.Bots.Dropped > 0 || len(r.Errors) != 1 {
				t.Errorf("want the script's error alone, got %+v", r.Errors)
			}
		})
	}
}

func TestARejectionThatIsHandledLaterInTheCallIsNoFault(t *testing.T) {
	trial{source: honest + `async function onStop() { const p = Promise.reject(1); await 0; await p.catch(() => {}); }`}.run(t).is(reports.Pass)
}

func TestAScriptThatOverrunsIsStopped(t *testing.T) {
	const joins = "function onStart(bot) { bot.joined(); }\n"
	for name, source := range map[string]string{
		"at the top level":   "\nfor (let i = 0; ; i++) {}",
		"for ever":           joins + "function onInput() { for (;;) try { for (;;) {} } catch {} }",
		"for a second":       joins + "function onInput() { for (const end = Date.now() + 1000; Date.now() < end; ) {} }",
		"in promises":        joins + "async function onInput() { for (;;) await 0; }",
		"when it is thrown":  joins + "function onInput() { throw {toJSON() { for (;;) {} }}; }",
		"while it logs":      joins + "function onInput() { for (;;) console.log(1); }",
		"after it has ended": "function onStart(bot) { bot.joined(); console.log('done'); }\nfunction onStop() { for (;;) {} }",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := runLive(t, source, scenarios.Scenario{Groups: []scenarios.Group{{Count: 30}}}).says("1 × bot.js:2", "was stopped: look for an endless loop")
			if r.Verdict != reports.Invalid && !strings.Contains(source, "done") {
				t.Errorf("want INVALID, got:\n%s", r)
			}
		})
	}
}

func TestASourceMapIsNotRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bot.js.map")
	if err := os.WriteFile(path, []byte("no source map, so reading it is a syntax error"), 0o600); err != nil {
		t.Fatal(err)
	}
	comment := "//# sourceMappingURL=" + filepath.ToSlash(path)
	trial{source: honest + "eval('1;\\n" + comment + "');\n" + comment}.run(t).is(reports.Pass)
}
