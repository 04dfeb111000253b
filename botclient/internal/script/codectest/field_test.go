package codectest

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dop251/goja"
	"pgregory.net/rapid"

	"github.com/arena/arena/botclient/internal/script/field"
	"github.com/arena/arena/botclient/internal/script/scan"
)

// newJSON decodes with goja's own JSON.parse, which shares no code with arena's.
func newJSON(t testing.TB) codec {
	b := newBuilder(t)
	parse, _ := goja.AssertFunction(b.VM.Get("JSON").ToObject(b.VM).Get("parse"))
	decode := func(data []byte) (goja.Value, error) {
		if !utf8.Valid(data) || len(data) > scan.MaxDepth { // goja's has no limit on nesting
			return nil, errors.ErrUnsupported
		}
		return parse(goja.Undefined(), b.VM.ToValue(string(data)))
	}
	return codec{Builder: b, decode: decode, fields: field.JSON()}
}

func withPaths(c codec) codec {
	must(c.VM.RunString(string(must(os.ReadFile("testdata/paths.js")))))
	return c
}

// agreeOnAField holds Get and Set to the full decoder, on a path that the choices pick.
func agreeOnAField(t failer, own codec, data, choices []byte, n int64) {
	t.Helper()
	decoded, err := own.decode(data)
	readErr := own.fields.Read(data)
	if err != nil {
		if readErr == nil && !beginsWithAValue(own, data) && !errors.Is(err, errors.ErrUnsupported) {
			t.Fatalf("%q was read, and the decoder says: %v", data, err)
		}
		return
	}
	if readErr != nil {
		t.Fatalf("%q was decoded, but not read: %v", data, readErr)
	}
	_, _ = own.VM.Set("v", decoded), own.VM.Set("choices", own.Bytes(choices))
	path := toPath(own, own.evaluate(t, "path = choosePath(v, choices)"))
	what := fmt.Sprintf("%s in %q", own.evaluate(t, "JSON.stringify(path)"), data)
	want := own.evaluate(t, "showAt(v, path)").String()
	if err := own.fields.Resolve(path); err != nil {
		same(t, what+", which "+err.Error(), "undefined", want)
		return
	}
	got := own.fields.Get(path)
	same(t, what, showField(t, own, got), want)

	rewritten, ok := own.fields.Set([]byte("prefix"), path, n)
	switch {
	case ok:
		rewritten = rewritten[len("prefix"):]
		want := own.evaluate(t, fmt.Sprintf("showWith(v, path, %d)", n)).String()
		same(t, "setting "+what, own.read(t, hex.EncodeToString(rewritten), "show(v)"), want)
	case got.Kind == scan.Number && got.Float != 0 && !got.Unset: // protobuf leaves a default out
		t.Fatalf("cannot set %s", what)
	}
}

// beginsWithAValue is for JSON and MessagePack, where what follows the value is left alone.
func beginsWithAValue(own codec, data []byte) bool {
	for end := 1; end < len(data) && !strings.HasPrefix(own.fields.Name(), "test."); end++ {
		if _, err := own.decode(data[:end]); err == nil {
			return true
		}
	}
	return false
}

func toPath(own codec, steps goja.Value) (path field.Path) {
	own.VM.ForOf(steps, func(step goja.Value) bool {
		search, isSearch := step.(*goja.Object)
		if !isSearch {
			path = append(path, field.Key(step.String()))
			return true
		}
		c := field.Condition{Path: field.Path{field.Key(search.Get("key").String())}}
		switch want := search.Get("want"); {
		case goja.IsString(want):
			c.Want = scan.Text(want.String())
		case goja.IsNumber(want):
			c.Want = scan.Float(want.ToFloat())
		default:
			c.Want = scan.Truth(want.ToBoolean())
		}
		path = append(path, field.Search([]field.Condition{c}))
		return true
	})
	return path
}

func showField(t failer, own codec, v scan.Value) string {
	kinds := map[scan.Kind]string{scan.Absent: "undefined", scan.Array: "array", scan.Object: "object", scan.Extension: "extension"}
	if kind, ok := kinds[v.Kind]; ok {
		return kind
	}
	v.Exact = v.Exact && own.fields.Name() != "JSON" // JSON.parse rounds
	_ = own.VM.Set("got", own.Scalar(v))
	return own.evaluate(t, "show(got)").String()
}

// checkFields tries several paths in each message, and the message cut short. A seq fits every kind of number.
func checkFields(t *testing.T, own codec, draw func(*rapid.T) []byte) {
	own = withPaths(own)
	choices, seqs := rapid.SliceOfN(rapid.Byte(), 1, 6), rapid.Int64Range(1, 1<<24)
	rapid.Check(t, func(t *rapid.T) {
		data := draw(t)
		for range 8 {
			agreeOnAField(t, own, data, choices.Draw(t, "choices"), seqs.Draw(t, "seq"))
		}
		agreeOnAField(t, own, data[:rapid.IntRange(0, min(len(data), 200)).Draw(t, "cut")], choices.Draw(t, "choices"), 1)
	})
}

func drawJSON(t *rapid.T, depth int) string {
	space := rapid.SampledFrom([]string{"", "", " ", "\n\t"}).Draw(t, "space")
	switch rapid.IntRange(0, 1+2*depth).Draw(t, "kind") + 2*(depth/3) {
	case 0:
		return space + "[" + drawList(t, depth, func() string { return drawJSON(t, depth+1) }) + space + "]"
	case 1:
		keys := rapid.SampledFrom([]string{"a", `\u0061`, "b", "1", "01", "", "é", `\u00e9`, `\"`, "length", "a.b"})
		member := func() string { return space + `"` + keys.Draw(t, "key") + `"` + space + ":" + drawJSON(t, depth+1) }
		return "{" + drawList(t, depth, member) + "}" + space
	default:
		odd := rapid.SampledFrom([]string{"null", "-0", "1.0", "2E+2", "18446744073709551616", "-9223372036854775809", `"]}\\"`})
		scalars := rapid.OneOf(printed("%d", signed64), printed("%d", unsigned64), printed("%g", rapid.Float64()), texts, booleans, odd)
		return space + scalars.Draw(t, "scalar") + space
	}
}

func TestFieldsOfJSONAgreeWithTheDecoder(t *testing.T) {
	checkFields(t, newJSON(t), func(t *rapid.T) []byte { return []byte(drawJSON(t, 0)) })
}

func TestFieldsOfMessagePackAgreeWithTheDecoder(t *testing.T) {
	own := newMessagePack(t)
	checkFields(t, own, func(t *rapid.T) []byte {
		value := drawPacked(t, 0)
		if rapid.Bool().Draw(t, "with keys that are no strings") {
			value = fmt.Sprintf("new Map([[7, 1], [-1, 2], [true, 3], ['7', 4], [[1], 5], [Uint8Array.of(97), %s], [7, %[1]s]])", value)
		}
		return must(hex.DecodeString(own.write(t, value)))
	})
}

func TestFieldsOfProtobufAgreeWithTheDecoder(t *testing.T) {
	own, descriptor := newProtobuf(t, "everything.proto", "test.Everything")
	checkFields(t, own, func(t *rapid.T) []byte {
		// Two messages in a row are one, merged.
		return must(hex.DecodeString(own.write(t, drawMessage(t, descriptor, 0)) + own.write(t, drawMessage(t, descriptor, 1))))
	})
	old, _ := newProtobuf(t, "old.proto", "test.Old")
	checkFields(t, old, func(*rapid.T) []byte { return must(hex.DecodeString("08012202010220032b30072c")) })
}

func TestFieldsOfBytesAgreeWithDataView(t *testing.T) {
	own := codec{Builder: newBuilder(t), fields: field.Bytes()}
	types := map[string]string{
		"u8": "Uint8", "i8": "Int8", "u16": "Uint16", "i16": "Int16", "u32": "Uint32", "i32": "Int32",
		"u64": "BigUint64", "i64": "BigInt64", "f32": "Float32", "f64": "Float64",
	}
	for short, long := range types {
		rapid.Check(t, func(t *rapid.T) {
			data, offset := rapid.SliceOfN(rapid.Byte(), 1, 20).Draw(t, "data"), rapid.IntRange(0, 12).Draw(t, "offset")
			order, n := "", rapid.Int64Range(0, 1<<40).Draw(t, "seq")
			if len(short) > 2 {
				order = rapid.SampledFrom([]string{"le", "be"}).Draw(t, "order")
			}
			path := field.Split(fmt.Sprint(short, order, "@", offset))
			if err := errors.Join(own.fields.Resolve(path), own.fields.Read(data)); err != nil {
				t.Fatal(err)
			}
			got := own.fields.Get(path)
			rewritten, ok := own.fields.Set(nil, path, n)

			_ = own.VM.Set("v", own.Bytes(data))
			read := fmt.Sprintf("new DataView(v.buffer).get%s(%d, %t)", long, offset, order == "le")
			if _, err := own.VM.RunString(read); err != nil {
				same(t, "past the end", fmt.Sprint(got.Kind, ok), fmt.Sprint(scan.Absent, false))
				return
			}
			same(t, read, own.Scalar(got).String(), own.evaluate(t, read).String())
			seq := map[bool]string{true: "%dn", false: "%d"}[strings.HasPrefix(long, "Big")]
			own.evaluate(t, fmt.Sprintf("new DataView(v.buffer).set%s(%d, "+seq+", %t)", long, offset, n, order == "le"))
			same(t, "setting", hex.EncodeToString(rewritten), hex.EncodeToString(data))
		})
	}
}

func fuzzFields(f *testing.F, own codec, seeds ...[]byte) {
	own = withPaths(own)
	for _, seed := range seeds {
		f.Add(seed, uint64(0x0100030101))
	}
	f.Fuzz(func(t *testing.T, data []byte, choices uint64) {
		if len(data) < 2000 {
			agreeOnAField(t, own, data, binary.LittleEndian.AppendUint64(nil, choices), 300)
		}
	})
}

func FuzzFieldsOfJSON(f *testing.F) {
	fuzzFields(f, newJSON(f), []byte(`{"tick":5,"players":[{"id":7,"ack":1.5e1},{"id":"\u0061","ack":null}], "tick":6}`), []byte("[1]]"))
}

func FuzzFieldsOfMessagePack(f *testing.F) {
	own := newMessagePack(f)
	seed := "{tick: 300, players: [{id: 7, ack: 0.5}, {id: 'a', ack: 2n ** 60n}], acks: new Map([[1, 2]]), at: new Date(1)}"
	fuzzFields(f, own, must(hex.DecodeString(own.write(f, seed))))
}

func FuzzFieldsOfProtobuf(f *testing.F) {
	own, _ := newProtobuf(f, "everything.proto", "test.Everything")
	seed := "{next: {chosenNumber: 1}, manyMessages: [{aSint32: -1}, {aFloat: 1}], packedNumbers: [1, -1], byName: {a: {aUint32: 1}}}"
	fuzzFields(f, own, must(hex.DecodeString(own.write(f, seed))))
}
