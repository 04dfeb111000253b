package codectest

import (
	"encoding/hex"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/arena/arena/botclient/internal/script/field"
	"github.com/arena/arena/botclient/internal/script/msgpack"
)

func newMessagePack(t testing.TB) codec {
	b := newBuilder(t)
	c := msgpack.NewCodec(b)
	return codec{b, c.Decode, c.Encode, field.MessagePack()}
}

var (
	packedScalars = rapid.OneOf(
		texts, blobs, floats, booleans, rapid.SampledFrom([]string{"null", "undefined", "-0"}),
		printed("%d", rapid.Int32()), printed("%d", signed64), printed("%dn", signed64), printed("%dn", unsigned64),
		printed("new Date(%d)", rapid.Int64Range(-8e15, 8e15)), printed("new Date(%d000)", rapid.Uint32Min(1)),
	)
	packedKeys = rapid.SampledFrom([]string{"a", "b", "1", `""`, "é", "length", "constructor"})
)

func drawPacked(t *rapid.T, depth int) string {
	switch rapid.IntRange(0, 2+3*depth).Draw(t, "kind") + 2*(depth/3) {
	case 0:
		return "[" + drawList(t, depth, func() string { return drawPacked(t, depth+1) }) + "]"
	case 1:
		return "{" + drawList(t, depth, func() string { return packedKeys.Draw(t, "key") + ":" + drawPacked(t, depth+1) }) + "}"
	default:
		return packedScalars.Draw(t, "scalar")
	}
}

func TestMessagePackAgreesWithTheJavaScriptLibrary(t *testing.T) {
	peer, own := startNode(t), newMessagePack(t)
	const decode = `show(narrowAll(msgpack.decode(unhex(%q), {useBigInt64: true})))`
	rapid.Check(t, func(t *rapid.T) {
		value := drawPacked(t, 0)
		theirs := peer(t, `hex(msgpack.encode(%s, {useBigInt64: true}))`, value)
		want := peer(t, decode, theirs)
		same(t, "decoding "+value, own.read(t, theirs, "show(v)"), want)
		same(t, "encoding what was decoded", peer(t, decode, own.write(t, "v")), want)
		same(t, "encoding "+value, peer(t, decode, own.write(t, value)), want)
		short := peer(t, `hex(msgpack.encode(%s, {useBigInt64: true, forceFloat32: true}))`, value)
		same(t, "decoding short floats", own.read(t, short, "show(v)"), peer(t, decode, short))
	})
}

func TestMessagePackDecodes(t *testing.T) {
	own := newMessagePack(t)
	for encoded, want := range map[string]string{
		"cf 001fffffffffffff":         "9007199254740991",
		"cf 0020000000000000":         "9007199254740992n",
		"d3 8000000000000000":         "-9223372036854775808n",
		"83 01 02 c3 03 01 04":        "{1:4,true:3}",
		"81 a9 5f5f70726f746f5f5f c0": "{__proto__:null}",
		"a3 61 ff 62":                 "\"a\ufffdb\"",
		"82 c4026964 07 c402ff00 08":  "{ff00:8,id:7}",
		"82 920102 9103 d405aa 9104":  "{920102:[3],d405aa:[4]}",
		"d5 05 0102":                  "{data:<1 2>,type:5}",
		"c7 00 03":                    "{data:<>,type:3}",

		"":            "it ends in the middle of a value",
		"dd ffffffff": "it ends in the middle of a value",
		"db ffffffff": "it ends in the middle of a value",
		"91 c1":       "it has the type c1, which is never used",
		"01 02":       "more bytes follow its value",
		"d4 ff 00":    "a timestamp has neither 4, 8 nor 12 bytes",

		strings.Repeat("91", 10_001) + "00": "it is nested over 10000 deep",
	} {
		same(t, encoded, own.read(t, encoded, "show(v)"), want)
	}
}

func TestMessagePackEncodes(t *testing.T) {
	own := newMessagePack(t)
	own.read(t, "d5 05 0102", "v")
	for value, want := range map[string]string{
		"[127, 128, -32, -33, 2 ** 32, 1n, 0.5]":         "977fcc80e0d0dfcf000000010000000001cb3fe0000000000000",
		"new Map([[1, 'a']])":                            "8101a161",
		"new DataView(new Uint8Array([1, 2]).buffer, 1)": "c40102",
		"new Uint16Array([1]).buffer":                    "c4020100",
		"{byteLength: 1}":                                "81aa627974654c656e67746801",
		"[, v]":                                          "92c0d5050102",
		"2n ** 64n":                                      "MessagePack has no integers of over 64 bits",
		"{f() {}}":                                       "MessagePack has no functions",
		"new Date(NaN)":                                  "a Date in it is invalid",
		"(a => (a[0] = a))([])":                          "it is nested over 10000 deep: does it hold itself?",
		"Array(99).fill(new Uint8Array(1e6))":            "it takes over 16 MiB",
	} {
		same(t, value, own.write(t, value), want)
	}
}

// Whatever decodes can be read whole, and survives being encoded again.
func FuzzMessagePack(f *testing.F) {
	own := newMessagePack(f)
	for _, seed := range []string{
		"{a: [1, -200, 2n ** 60n, 1.5, null, true], b: new Date(1), c: new Uint8Array(3)}", "Array(30).fill({x: 'é'})",
	} {
		data, _ := hex.DecodeString(own.write(f, seed))
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := own.decode(data); err != nil {
			return
		}
		const show = `show(v).replaceAll("-0", "0")` // which is encoded as an integer
		first := own.read(t, hex.EncodeToString(data), show)
		if !strings.Contains(first, "Date(NaN)") {
			same(t, "encoded again", own.read(t, own.write(t, "v"), show), first)
		}
	})
}
