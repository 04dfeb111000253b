package script_test

import (
	"bytes"
	"compress/flate"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/reports"
)

// logging is the rest of a script that logs the given expressions.
func logging(expressions string) string {
	return "\nexport function onStart() { console.log(" + expressions + "); }"
}

func TestDataFilesAreImported(t *testing.T) {
	const importsMap = `import map from "./map.json";`
	importsRows := `import rows from "./A.CSV";` + logging("rows")
	checkProjects(t, map[string]project{
		`0: [{"user":"a","code":"07"}]`: {"bot.js": importsRows, "A.CSV": "\ufeffuser;code\r\na;07\r\n"},
		`0: [{"n":"16"}]`:               {"bot.js": importsRows, "A.CSV": "\xff\xfen\x00\n\x001\x006\x00"},
		`0: {"width":3,"a b":[],"default":1} 3 true`: {
			"bot.ts": `import map, { width } from "./map.json" with { type: "json" }; import same from "./lib/same";` +
				logging("map, width, map === same"),
			"map.json":    "\ufeff" + `{"width": 2, "a b": [], "default": 1, "width": 3}`,
			"lib/same.js": `export { default } from "../map.json" with { type: "json" };`,
		},
		"0: [1,2]": {"bot.ts": `const list = require("./list.json");` + logging("list"), "list.json": "[1, 2]"},

		"game/map.json:3: invalid character '}'":         {"bot.js": importsMap, "map.json": "{\n\"a\": 1,\n}"},
		"game/map.json:1: unexpected end":                {"bot.js": importsMap, "map.json": ""},
		`game/bot.js:1:17: cannot find "./map.json"`:     {"bot.js": importsMap},
		"game/a.csv:2: column 3 has a value but no name": {"bot.js": `import "./a.csv";`, "a.csv": "a,b\n1,2,3"},
	})
}

func TestAProtoFileIsImportedWithItsOwnImports(t *testing.T) {
	const (
		imports = `import schema from "./proto/game/state.proto";`
		head    = "syntax = \"proto3\";\npackage game;\n"
		state   = "proto/game/state.proto"
	)
	checkProjects(t, map[string]project{
		`0: {"at":{"seconds":5,"nanos":0},"myPlace":{"x":1}}`: {
			"bot.js": imports + `const State = schema.type("game.State");` +
				logging("State.decode(State.encode({at: {seconds: 5}, myPlace: {x: 1}}))"),
			state: "\ufeff" + head + `import "google/protobuf/timestamp.proto"; import "game/place.proto"; import "../more.proto";
				message State { google.protobuf.Timestamp at = 1; Place my_place = 2; }`,
			"proto/game/place.proto": head + "message Place { int32 x = 1; }",
			"proto/more.proto":       head + `import "./game/place.proto"; message More { Place place = 1; }`,
		},
		`bot 0  decoded game.State {"tick":7}`: {
			"bot.js": imports + `export function onStart() { schema.type("game.State").decode([8, 7]); }`,
			state:    head + "message State { uint32 tick = 1; }",
		},
		`bot.js:2: TypeError: the schema has no message "State": use one of game.State`: {
			"bot.js": imports + "\nschema.type('State');", state: head + "message State {} message Input {}",
		},
		"game/proto/game/state.proto:3:17: field game.State.a: unknown type": {
			"bot.js": imports, state: head + "message State { Nope a = 1; }",
		},
		"game/proto/game/state.proto:3:9: syntax error":           {"bot.js": imports, state: head + "message {"},
		`game/proto/game/state.proto:3: cannot find "gone.proto"`: {"bot.js": imports, state: head + `import "gone.proto";`},

		"cycle found": {"bot.js": imports, state: head + `import "b.proto";`, "proto/game/b.proto": head + `import "state.proto";`},
	})
}

func TestAProtoFilesImportsAreFoundBesideTheScriptsOtherProtoFiles(t *testing.T) {
	const (
		head    = "syntax = \"proto3\";\n"
		imports = `import schema from "./battle/state.proto"; import "./a/shared/other.proto";`
		point   = head + "message Point { int32 x = 1; }"
	)
	state := func(path string) string { return head + `import "` + path + `"; message State { Point at = 1; }` }
	logs := func(word string) string { return logging(`"` + word + `", schema.type("State").decode([10, 2, 8, 7])`) }
	checkProjects(t, map[string]project{
		`0: beside {"at":{"x":7}}`: {
			"bot.ts": imports + logs("beside"), "battle/state.proto": state("point.proto"), "a/shared/other.proto": head, "a/shared/point.proto": point,
		},
		`0: above {"at":{"x":7}}`: {
			"bot.js": imports + logs("above"), "battle/state.proto": state("shared/other.proto"), "a/shared/other.proto": point,
		},
		`game/battle/state.proto:2: "point.proto" may be game/a/shared/point.proto or game/b/point.proto`: {
			"bot.js": imports + `import "./b/point.proto";`, "battle/state.proto": state("point.proto"),
			"a/shared/other.proto": head, "a/shared/point.proto": point, "b/point.proto": point,
		},
	})
}

func TestEdition2023IsReadAndALaterOneIsRefusedByName(t *testing.T) {
	script := `import schema from "./a.proto"; const A = schema.type("A");` + logging("A.encode({n: 0, list: [1, 2]})")
	checkProjects(t, map[string]project{
		"0: <08 00 12 02 01 02>": {"bot.js": script, "a.proto": `edition = "2023"; message A { int32 n = 1; repeated int32 list = 2; }`},
		"game/a.proto is of edition 2024, and arena reads proto2, proto3 and edition 2023": {
			"bot.js": script, "a.proto": "// new\nedition = '2024';\nexport message A {}",
		},
	})
}

func TestInflate(t *testing.T) {
	// These are "hello", from Node's gzipSync, deflateSync and deflateRawSync.
	const start = `import { inflate } from "arena";
		const raw = "cb48cdc9c90700", packed = ["1f8b0800000000000003" + raw + "86a6103605000000", "789c" + raw + "062c0215", raw];
		const open = (hex) => new TextDecoder().decode(inflate(Uint8Array.fromHex(hex)));`
	trial{source: start + logging("...packed.map(open), ...packed.map(open)")}.run(t).logs("hello hello hello hello hello hello")

	const plays = `export async function onStart(bot) { await bot.connect("tcp://" + bot.addr, {framing: "u16be"}); bot.joined(); }
		export function onMessage(bot, data) { bot.ticked(); %s; }`
	var bomb bytes.Buffer
	w, _ := flate.NewWriter(&bomb, flate.BestSpeed)
	_, _ = w.Write(make([]byte, 16<<20+1))
	_ = w.Close()
	run := func(code string) result {
		return trial{source: start + fmt.Sprintf(plays, code), server: packing, duration: time.Second}.run(t)
	}
	run(`open(packed[1].slice(0, -4))`).is(reports.Fail, "not valid gzip, zlib or raw deflate: it ends in the middle")
	run(`open(packed[1].replace(/15$/, "16"))`).is(reports.Fail, "it is corrupt")
	run(fmt.Sprintf(`open("%x")`, bomb.Bytes())).is(reports.Invalid, "over arena's limit of 16 MiB")
}

// packing sends ticks as MessagePack in lines, and garbage before the fortieth.
var packing = raw(func(conn net.Conn) {
	for tick := 1; ; tick++ {
		time.Sleep(50 * time.Millisecond)
		if tick == 40 {
			fmt.Fprint(conn, "\x00\x02\x92\x01")
		}
		if _, err := conn.Write([]byte{0, 3, 0xcd, byte(tick >> 8), byte(tick)}); err != nil {
			return
		}
	}
})

func TestMalformedBytesAreTheServersViolation(t *testing.T) {
	const start = `import { msgpack } from "arena";
		export async function onStart(bot) { await bot.connect("tcp://" + bot.addr, {framing: "u16be"}); bot.joined(); }
	`
	for _, hook := range []string{"function", "async function"} {
		source := start + hook + ` onMessage(bot, data) { bot.ticked({tick: msgpack.decode(data)}); }`
		r := trial{source: source, server: packing}.run(t)
		r.is(reports.Fail, "not valid MessagePack: it ends in the middle", "decoded at bot.js:3")
		if r.Bots.Dropped > 0 || len(r.Errors) != 1 || r.Errors[0].Kind != "violation" {
			t.Errorf("want one violation, and a bot that plays on, got %+v", r.Errors)
		}
	}
	caught := start + `function onMessage(bot, data) { try { bot.ticked({tick: msgpack.decode(data)}); } catch {} }`
	trial{source: caught, server: packing}.run(t).is(reports.Pass)

	for code, want := range map[string]string{
		"msgpack.decode(new Uint8Array(2))": "not valid MessagePack",
		"msgpack.decode({})":                "decode takes bytes, not an object",
		"msgpack.encode(Symbol())":          "cannot encode this as MessagePack",
	} {
		own, _, _ := strings.Cut(start, "\n")
		trial{source: own + "function onStart() {" + code + "}"}.run(t).is(reports.Invalid, "bot.js:1", want)
	}
}

func TestALazyArrayIsSentAsBytes(t *testing.T) {
	source := honest + `function onStop(bot) { bot.send(JSON.parse("[" + Array(30).fill(49) + "]")); }`
	if r := (trial{source: source, traced: true, duration: time.Second}).run(t); !strings.Contains(r.trace, "-> 30 bytes 31 31") {
		t.Errorf("got:\n%s", r.trace)
	}
}
