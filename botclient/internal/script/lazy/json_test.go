package lazy_test

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"pgregory.net/rapid"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/scan"
)

func init() { _ = flag.Set("rapid.seed", "1") }

//go:embed testdata/operations.js
var operationsSource string

var operations = goja.MustCompile("operations.js", operationsSource, false)

// interpreter runs testdata/operations.js, with a lazy JSON.parse or with goja's own.
type interpreter struct {
	vm       *goja.Runtime
	exercise goja.Callable
}

func newInterpreter(t testing.TB, isLazy bool) interpreter {
	vm := goja.New()
	if isLazy {
		lazy.NewBuilder(vm).ReplaceJSONParse()
	}
	if _, err := vm.RunProgram(operations); err != nil {
		t.Fatal(err)
	}
	exercise, _ := goja.AssertFunction(vm.Get("exercise"))
	return interpreter{vm, exercise}
}

// step is one operation, on the value at the end of a path.
type step struct {
	Operation string `json:"operation"`
	Path      []int  `json:"path"`
	Key       int    `json:"key"`
}

// run returns a line for each step, and a last one for the whole value.
func (in interpreter) run(text string, revive bool, steps []step) []string {
	encoded, _ := json.Marshal(steps)
	result, err := in.exercise(goja.Undefined(), in.vm.ToValue(text), in.vm.ToValue(revive), in.vm.ToValue(string(encoded)))
	if err != nil {
		return []string{"exercise failed: " + err.Error()}
	}
	return strings.Split(result.String(), "\n")
}

var (
	keys = rapid.SampledFrom([]string{
		`"a"`, `"b"`, `"\u0061"`, `"0"`, `"1"`, `"01"`, `"-1"`, `"4294967295"`, `""`, `"__proto__"`, `"length"`, `"constructor"`,
		`"toJSON"`, `"é"`, `"\ud800"`, `"\ufffd"`, `"😀"`, `"a key of over sixteen bytes"`,
	})
	scalars = rapid.OneOf(keys, rapid.SampledFrom([]string{
		"null", "true", "false", "0", "-0", "7", "-1.5", "1e3", "1E+400", "-1e-400", "0.1", "9007199254740993",
		"123456789012345678901234567890",
		`"\"\\\/\b\f\n\r\t\u0000"`, `"\ud83d\ude00 \udc00\ud800"`,
		`"a text of over sixteen bytes, with €"`, "\"\x7f\u2028\"", "{}", "[]",
	}))
	damages = rapid.SampledFrom([]string{"", ",", `"`, `\`, "]", "}", "\n", "0", "e", ".", "-", ":", "\x00", "\ufeff"})
	spaces  = rapid.SampledFrom([]string{"", "", "", " ", "\r\n\t"})
)

// drawJSON makes values on both sides of the size at which they become lazy.
func drawJSON(t *rapid.T, depth int) string {
	kind := rapid.IntRange(0, 1+2*depth).Draw(t, "kind")
	if kind > 1 || depth == 3 {
		return scalars.Draw(t, "scalar")
	}
	members := make([]string, rapid.SampledFrom([]int{9, 2, 26 >> depth}).Draw(t, "members"))
	for i := range members {
		if kind == 0 {
			members[i] = keys.Draw(t, "key") + spaces.Draw(t, "space") + ":"
		}
		members[i] += drawJSON(t, depth+1+i%2*(2-depth)) + spaces.Draw(t, "space")
	}
	return fmt.Sprintf([]string{"{%s}", " [%s]"}[kind], strings.Join(members, ","))
}

func TestLazyJSONBehavesAsGojasOwn(t *testing.T) {
	own, lazily := newInterpreter(t, false), newInterpreter(t, true)
	names := own.vm.Get("operations").ToObject(own.vm).Keys()
	steps := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		return step{
			Operation: rapid.SampledFrom(names).Draw(t, "operation"),
			Path:      rapid.SliceOfN(rapid.IntRange(0, 30), 0, 2).Draw(t, "path"),
			Key:       rapid.IntRange(0, 30).Draw(t, "key"),
		}
	}), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		text := drawJSON(t, 0)
		for range 4 { // a document is dear to draw
			compare(t, own, lazily, text, rapid.IntRange(0, 9).Draw(t, "revive") == 9, steps.Draw(t, "steps"))
		}
		at := rapid.IntRange(0, len(text)-1).Draw(t, "damage at")
		damage := damages.Draw(t, "damage")
		compare(t, own, lazily, strings.ToValidUTF8(text[:at]+damage+text[at+1:], "?"), false, nil)
	})
}

// The first operation is the one that meets the lazy value, so each is tried there.
func TestEveryOperationOnAnUnreadValue(t *testing.T) {
	own, lazily := newInterpreter(t, false), newInterpreter(t, true)
	many := strings.Repeat(`3,{"a":1},"x",[2,[1]],`, 6)
	object := `{"b":1,"1":{},"\ud800":2,"a":[` + many + `0],"__proto__":{"length":1},"0":4,"b":[]}`
	for _, text := range []string{"[" + many + "null]", object} {
		for _, name := range own.vm.Get("operations").ToObject(own.vm).Keys() {
			for key := range int(own.vm.Get("keys").ToObject(own.vm).Get("length").ToInteger()) {
				compare(t, own, lazily, text, false, []step{{Operation: "get", Key: 1}, {Operation: name, Key: key}})
			}
		}
	}
}

func compare(t rapid.TB, own, lazily interpreter, text string, revive bool, steps []step) {
	want, got := own.run(text, revive, steps), lazily.run(text, revive, steps)
	if strings.HasPrefix(want[0], "exercise failed") {
		t.Fatal(want[0])
	}
	for i := range want {
		if i >= len(got) || got[i] != want[i] {
			t.Fatalf("%s\nsteps %+v, line %d:\n got %s\nwant %s", text, steps, i, got[min(i, len(got)-1)], want[i])
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		"", " ", "[1,]", "[,1]", `{"a"}`, `{"a":1,}`, `{,}`, "[1 2]", "01", "-", "1.", "1e", ".5", "+1", "tru", "nulll",
		`"\u12"`, `"\x"`, `"a`, `"\`,
		"\"\n\"", "[}", "{]", "1 2", `{1:2}`, "\ufeff1", `{"a":[1,{"b":"\ud800"}],"a":-0}`, "[" + strings.Repeat("[1.5e3],", 30) + "{}]",
		strings.Repeat("[", 1001) + strings.Repeat("]", 1001),
	} {
		f.Add(seed)
	}
	own, lazily := newInterpreter(f, false), newInterpreter(f, true)
	f.Fuzz(func(t *testing.T, text string) {
		if _, ok := lazy.ScanJSON(text); ok != json.Valid([]byte(text)) {
			t.Errorf("ScanJSON(%q) = %v", text, ok)
		}
		if len(text) <= scan.MaxDepth { // goja's own has no limit on nesting
			compare(t, own, lazily, strings.ToValidUTF8(text, "?"), false, nil)
		}
	})
}

func TestJSONParseLooksAndConvertsAsBefore(t *testing.T) {
	const code = `describe([
		Object.getOwnPropertyDescriptor(JSON, "parse"), JSON.parse.name, JSON.parse.length, String(JSON.parse), Object.keys(JSON),
		attempt(() => JSON.parse()), JSON.parse(null), JSON.parse(5), JSON.parse({toString: () => "[1]"}), JSON.parse('"\ud800"'),
		attempt(() => JSON.parse("1", null)), attempt(() => new JSON.parse("1")), ["1", "[2]"].map(JSON.parse),
	])`
	want, _ := newInterpreter(t, false).vm.RunString(code)
	got, err := newInterpreter(t, true).vm.RunString(code)
	if err != nil || got.String() != want.String() {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func state(players int) string {
	list := make([]string, players)
	for i := range list {
		list[i] = fmt.Sprintf(`{"id":%d,"name":"player-%[1]d","x":500.5,"y":%v,"health":100}`, i, float64(i)*31.25)
	}
	return `{"room":"r1","tick":1234,"ack":1233,"me":7,"players":[` + strings.Join(list, ",") + "]}"
}

var readers = map[string]string{
	"few": `text => { const s = JSON.parse(text); return s.room.length + s.tick + s.ack + s.players[s.me].x; }`,
	"all": `text => { let n = 0; for (const p of JSON.parse(text).players) n += p.id + p.name.length + p.x + p.y + p.health; return n; }`,
	"map": `text => JSON.parse(text).players.map(p => ({...p})).length`,
	"out": `text => JSON.stringify(JSON.parse(text))`,
}

func (in interpreter) reader(t testing.TB, name, text string) func() {
	function, _ := in.vm.RunString(readers[name])
	read, _ := goja.AssertFunction(function)
	argument := in.vm.ToValue(text)
	return func() {
		if _, err := read(goja.Undefined(), argument); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatIsNotReadIsNotBuilt(t *testing.T) {
	own, lazily := newInterpreter(t, false), newInterpreter(t, true)
	allocations := func(in interpreter, name string, players int) float64 {
		return testing.AllocsPerRun(3, in.reader(t, name, state(players)))
	}
	if small, large := allocations(lazily, "few", 20), allocations(lazily, "few", 2000); large > small+2 {
		t.Errorf("reading one player takes %v allocations among 20, and %v among 2,000", small, large)
	}
	for name := range readers {
		if got, before := allocations(lazily, name, 500), allocations(own, name, 500); got > before {
			t.Errorf("%s: %v allocations, and %v with goja's own", name, got, before)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, name := range []string{"few", "all", "map", "out"} {
		for _, isLazy := range []bool{true, false} {
			b.Run(fmt.Sprintf("%s/lazy=%v", name, isLazy), func(b *testing.B) {
				read := newInterpreter(b, isLazy).reader(b, name, state(20))
				b.ReportAllocs()
				for b.Loop() {
					read()
				}
			})
		}
	}
}
