package script_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/scenarios"
)

// project is a script's folder, by path. Its script is the file whose name starts with "bot".
type project map[string]string

// run writes the project, and runs one bot of it from outside its folder.
// It returns the log and the report's errors and notes, or why the run did not start.
func (p project) run(t *testing.T, options botclient.Options) string {
	t.Helper()
	t.Chdir(t.TempDir())
	group := scenarios.Group{Count: 1}
	for name, text := range p {
		path := filepath.Join("game", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if strings.HasPrefix(name, "bot") {
			group.Script, group.Source = path, text
		}
	}
	var output strings.Builder
	synctest.Test(t, func(t *testing.T) {
		listener := pipenet.Listen()
		defer time.Sleep(time.Minute) // for handlers that are asleep
		defer ticking(50 * time.Millisecond)(listener)()
		options.Dial, options.Log, options.Trace = listener.Dial, &output, &output
		scenario := scenarios.Scenario{Addr: "game.test:1", Duration: 200 * time.Millisecond, Groups: []scenarios.Group{group}}
		report, err := botclient.Run(t.Context(), scenario, options)
		if err != nil {
			output.WriteString("refused: " + err.Error())
			return
		}
		for _, cause := range report.Errors {
			output.WriteString(cause.Kind + ": " + cause.Cause + " in room " + cause.Room + "\n")
		}
		output.WriteString(strings.Join(report.Notes, "\n"))
	})
	return filepath.ToSlash(output.String())
}

func checkProjects(t *testing.T, cases map[string]project) {
	t.Helper()
	for want, p := range cases {
		t.Run(want, func(t *testing.T) {
			if got := p.run(t, botclient.Options{}); !strings.Contains(got, want) {
				t.Errorf("got:\n%s", got)
			}
		})
	}
}

func TestHooksAreExportsOrTopLevelFunctions(t *testing.T) {
	const lib = `export function start(bot) { console.log("from", "lib"); bot.joined(); } function onInput() { throw "private"; }`
	checkProjects(t, map[string]project{
		"0: typed 3":    {"bot.ts": `enum E { A = 3 } function onStart(bot: object): void { console.log("typed", E.A); }`},
		"0: exported":   {"bot.mjs": `export const onStart = () => console.log("exported");`},
		"0: by default": {"bot.js": `export default { onStart() { console.log("by default"); } };`},
		"0: from lib":   {"bot.js": `export { start as onStart } from "./lib";`, "lib.ts": lib},
		"0: own input": {
			"bot.js": `export { start as onStart } from "./lib"; function onInput() { console.log("own input"); }`, "lib.ts": lib,
		},
		"0: plain function": {
			"bot.js": `/* no import */ function onStart() { console.log("plain", typeof globalThis.other); } function other() {}`,
		},
		"0: hashbang": {"bot.ts": "#!/usr/bin/env arena\nexport function onStart() { console.log('hashbang'); } // no line end"},
		"0: common 1": {
			"bot.cjs": `const { n } = require("./lib"); module.exports = { onStart() { console.log("common", n); } };`, "lib.js": `exports.n = 1;`,
		},
		"0: named": {"bot.js": `export default function onStart() { console.log("named"); }`},
		`refused: game/bot.js: arena never calls a default export: write "export async function onStart(bot)"`: {
			"bot.js": `export default async function (bot) {} export function onInput() {}`,
		},
		"has none of": {"bot.ts": `type OnlyTypes = number;`},
	})
}

func TestAMisspeltHookIsRefused(t *testing.T) {
	const start = `function onStart() { console.log("played"); }` + "\n"
	checkProjects(t, map[string]project{
		"refused: game/bot.js:1: nothing calls onstart: rename it to onStart, or delete it": {"bot.js": `function onstart() {}`},
		"refused: game/bot.js:2: nothing calls onstop: rename it to onStop":                 {"bot.js": start + `function onstop() {}`},
		"refused: game/bot.ts:2: nothing calls on_input: rename it to onInput":              {"bot.ts": start + `export const on_input = () => {};`},
		"0: a helper": {"bot.js": `function onStart() { onmessage(); }` + "\n" + `function onmessage() { console.log("a helper"); }`},
		"0: played":   {"bot.js": start + "function onInput() {}\nfunction oninput() {}"},
	})
}

func TestImportsResolveAsForABrowser(t *testing.T) {
	const logs = "\nexport function onStart() { console.log(value); }"
	checkProjects(t, map[string]project{
		"0: for browsers production": {
			"bot.ts":                        `import value from "sdk";` + logs,
			"node_modules/sdk/package.json": `{"main": "node.js", "browser": "web.js"}`,
			"node_modules/sdk/node.js":      `require("fs");`,
			"node_modules/sdk/web.js":       `module.exports = "for browsers " + process.env.NODE_ENV;`,
		},
		"0: by tsconfig": {
			"bot.ts":        `import { value } from "@shared/value";` + logs,
			"tsconfig.json": `{"compilerOptions": {"paths": {"@shared/*": ["./src/*"]}}}`,
			"src/value.ts":  `export const value = "by tsconfig";`,
		},
		"0: 16": {
			"bot.js":  `import value from "./wide.js";` + logs,
			"wide.js": "\xff\xfe" + strings.Join(strings.Split("export default 16", ""), "\x00") + "\x00",
		},
		"0: newer syntax 1 2 18446744073709551615": {"bot.ts": `
			class A { static #n = 1; static n; static { A.n ??= A.#n; } }
			async function* two() { yield 2; }
			export async function onStart() {
				const { big } = await import("./big");
				for await (const n of two()) console.log("newer syntax", A?.n, n, big);
			}`, "big.ts": `export const big = 2n ** 64n - 1n;`},
	})
}

func TestErrorsNameTheOriginalFileAndLine(t *testing.T) {
	const calls = "import { f } from \"./my lib/f\";\n\nexport function onStart(bot: object) {\n  f();\n}"
	const usesSDK = "import f from 'sdk';\nexport function onStart() {\n  f();\n}"
	checkProjects(t, map[string]project{
		"generator: game/my lib/f.ts:4: Error: no": {
			"bot.ts": calls, "my lib/f.ts": "type A = 1;\n\nexport function f() {\n  throw Error('no');\n}",
		},
		"refused: game/my lib/f.ts:2:11: Unexpected": {"bot.ts": calls, "my lib/f.ts": "\nconst f = ;"},
		"game/my lib/f.ts is neither UTF-8":          {"bot.ts": calls, "my lib/f.ts": "// caf\xe9"},
		`game/bot.ts:1:19: cannot find "./my lib/f"`: {"bot.ts": calls},
		"generator: game/bot #1 é%41.ts:3: TypeError": {
			"bot #1 é%41.ts": "interface A {}\nconst é = '€€€€€€€€';\nnull.x;",
		},
		"generator: game/bot.ts:2, in onStart: no login": {"bot.ts": "\nexport async function onStart() { throw 'no login'; }"},
		"game/bot.ts:1:21: Unexpected end of file":       {"bot.ts": "function onStart() {"},
		"game/bot.ts:2:1: await works only inside":       {"bot.ts": "export {};\nawait 1;"},

		"game/bot.js:3, in game/node_modules/sdk/index.js:2: Error": {
			"bot.js": usesSDK, "node_modules/sdk/index.js": "\nmodule.exports = () => { throw Error() };",
		},
		`refused: game/bot.js: the import "sdk" needs Node's "net", at game/node_modules/@deep/er/index.js:1:9, and scripts run as in a browser: ` +
			"import a build for browsers or only the network code, or run the whole client on Node with --exec": {
			"bot.js": usesSDK, "node_modules/sdk/index.js": `require("./lib");`, "node_modules/sdk/lib.js": `require("@deep/er");`,
			"node_modules/@deep/er/index.js": `require("net"); require("sdk");`,
		},
		`refused: game/bot.js: the import "sdk" brings in over 48 MiB of files, which is arena's limit, most of them from maps`: {
			"bot.js": usesSDK, "node_modules/sdk/index.js": `require("maps/all.json");`, "node_modules/maps/all.json": strings.Repeat(" ", 49<<20),
		},
		`cannot find the package "sdk": run "npm install"`: {"bot.js": usesSDK},

		`"fs" is part of Node, and scripts run as in a browser: a script cannot read files`: {"bot.js": `import fs from "fs";`},
		`"node:https" is part of Node, and scripts run as in a browser: use fetch`:          {"bot.js": `import "node:https";`},
		"this kind of file cannot be imported": {
			"bot.js": `import "./a.png";`, "a.png": "",
		},
	})
}

func TestEnvReachesTheScriptAndNoErrorOrTrace(t *testing.T) {
	got := project{"bot.js": `async function onStart(bot) {
		console.log(Object.keys(bot.env), bot.env.SHARD, bot.env.PASSWORD.length, bot.env.PASSWORD);
		await bot.connect("tcp://" + bot.addr, {framing: "line"});
		bot.joined(bot.env.PASSWORD);
		bot.send(JSON.stringify(bot.env));
		bot.send(new TextEncoder().encode(bot.env.PASSWORD));
		throw Error("wrong: " + bot.env.PASSWORD);
	}`}.run(t, botclient.Options{Env: map[string]string{"SHARD": "1", "PASSWORD": `hunter"2`}})
	const fault = "generator: game/bot.js:7: Error: wrong: [env.PASSWORD]"
	for _, want := range []string{`["PASSWORD","SHARD"] 1 8 [env.PASSWORD]`, "8 bytes [env.PASSWORD]", fault} {
		if !strings.Contains(got, want) || strings.Contains(got, "hunter") {
			t.Errorf("want %q and no secret, got:\n%s", want, got)
		}
	}
}

func TestAPasswordFromACSVFileIsInNoErrorTraceOrLog(t *testing.T) {
	got := project{
		"a.csv": "user,Password,api_key,room_key\nanna,hunter 2,hunter3,blue\n",
		"bot.js": `import rows from "./a.csv";
			export async function onStart(bot) {
				await bot.connect("tcp://" + bot.addr, {framing: "line"});
				console.log(rows[0]);
				bot.send(new TextEncoder().encode(rows[0].Password));
				bot.joined(rows[0].room_key);
				bot.refused("no " + new URLSearchParams(rows[0]));
			}`,
	}.run(t, botclient.Options{})
	const refusal = "drop: no user=anna&Password=[Password]&api_key=[api_key]&room_key=[room_key] in room blue"
	for _, want := range []string{`{"user":"anna","Password":"[Password]"`, "8 bytes [Password]", refusal} {
		if !strings.Contains(got, want) || strings.Contains(got, "hunter") {
			t.Errorf("want %q and no secret, got:\n%s", want, got)
		}
	}
}

func TestAForgottenEnvIsNamedIfTheBotDoesNotGetIn(t *testing.T) {
	const reads = `export function onStart(bot) { console.log(bot.env, "" + bot.env, bot.env.KEY, bot.env.KEY, import.meta.env.SHARD);`
	options := botclient.Options{Env: map[string]string{"SHARD": "1"}}
	got := project{"bot.js": reads + `bot.refused(); }`}.run(t, options)
	if !strings.Contains(got, `{"SHARD":"1"} [object Object] undefined undefined 1`) || !strings.Contains(got, "no --env gave: KEY.") {
		t.Errorf("got:\n%s", got)
	}
	if got := (project{"bot.js": reads + `bot.joined(); }`}).run(t, options); strings.Contains(got, "--env") {
		t.Errorf("for a bot that got in, got:\n%s", got)
	}
}

func TestAnUnsetEnvIsNotBlamedForAServerThatIsGone(t *testing.T) {
	const source = `function onStart(bot) { bot.env.REGION; return bot.connect("tcp://" + bot.addr, {framing: "line"}); }`
	synctest.Test(t, func(t *testing.T) {
		refuse := func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		}
		scenario := scenarios.Scenario{Addr: "game.test:1", Groups: []scenarios.Group{{Count: 2, Source: source}}}
		report, err := botclient.Run(t.Context(), scenario, botclient.Options{Dial: refuse})
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Diagnosis) != 1 || !strings.HasPrefix(report.Diagnosis[0], "No bot could connect to game.test:1") || len(report.Notes) > 0 {
			t.Errorf("got %q and the notes %q", report.Diagnosis, report.Notes)
		}
	})
}

func TestAColumnThatTheFileLacksIsNamed(t *testing.T) {
	for code, want := range map[string]string{
		`row.user; row.roomName; bot.refused()`: `reads "user" and "roomName" from`,
		`row.user; bot.joined()`:                `because the file's first line has "User"`,
		`row.email; bot.refused()`:              `read the column "email", which`,
		`row.email; bot.joined()`:               "",
		`JSON.stringify(await row); row.User; row.hasOwnProperty("a"); bot.refused()`: "",
	} {
		got := project{
			"a.csv":  "User,Room name\namy,red\n",
			"bot.js": `import rows from "./a.csv"; export async function onStart(bot) { const row = rows[0]; ` + code + ` }`,
		}.run(t, botclient.Options{})
		if !strings.Contains(got, want) || (want == "") == strings.Contains(got, "a.csv") {
			t.Errorf("%s: want %q, got:\n%s", code, want, got)
		}
	}
}
