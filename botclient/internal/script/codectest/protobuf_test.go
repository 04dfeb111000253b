package codectest

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"pgregory.net/rapid"

	"github.com/arena/arena/botclient/internal/script/bundle"
	"github.com/arena/arena/botclient/internal/script/field"
	"github.com/arena/arena/botclient/internal/script/protobuf"
	"github.com/arena/arena/botclient/internal/script/protoscan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newProtobuf returns the codec of a type in one of testdata's files.
func newProtobuf(t testing.TB, file string, name protoreflect.FullName) (codec, protoreflect.MessageDescriptor) {
	var descriptors []byte
	for _, data := range must(bundle.Build("testdata/bot.js", fmt.Sprintf("import './%s'", file), nil)).Data {
		descriptors = data.Descriptors
	}
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(descriptors, &set); err != nil {
		t.Fatal(err)
	}
	b := newBuilder(t)
	c, messageType := protobuf.NewCodec(b), must(must(protoscan.NewSchema(descriptors)).Type(string(name)))
	decode := func(data []byte) (goja.Value, error) { return c.Decode(messageType, data) }
	encode := func(value goja.Value) ([]byte, error) { return c.Encode(messageType, value) }
	return codec{b, decode, encode, field.Protobuf(messageType)}, must(must(protodesc.NewFiles(&set)).FindDescriptorByName(name)).(protoreflect.MessageDescriptor)
}

func drawMessage(t *rapid.T, message protoreflect.MessageDescriptor, depth int) string {
	var properties []string
	chosen := false
	for i := range message.Fields().Len() {
		f := message.Fields().Get(i)
		inOneof := f.ContainingOneof() != nil && !f.ContainingOneof().IsSynthetic()
		if depth > 2 || (inOneof && chosen) || !rapid.Bool().Draw(t, "set") {
			continue
		}
		chosen = chosen || inOneof
		name := strings.Replace(f.JSONName(), "2d", "_2d", 1)
		properties = append(properties, name+":"+drawField(t, f, depth))
	}
	return "{" + strings.Join(properties, ",") + "}"
}

func drawField(t *rapid.T, f protoreflect.FieldDescriptor, depth int) string {
	switch {
	case f.IsMap():
		entry := func() string { return "[" + drawValue(t, f.MapKey(), depth) + "]:" + drawValue(t, f.MapValue(), depth) }
		return "{" + drawList(t, depth+1, entry) + "}"
	case f.IsList():
		return "[" + drawList(t, depth, func() string { return drawValue(t, f, depth) }) + "]"
	default:
		return drawValue(t, f, depth)
	}
}

var protobufScalars = map[string]*rapid.Generator[string]{
	"string": texts, "bytes": blobs, "bool": booleans, "float": floats, "double": floats,
	"enum":  rapid.SampledFrom([]string{"0", "1", "-1", `"RED"`, `"LOST"`}),
	"int32": printed("%d", rapid.Int32()), "uint32": printed("%d", rapid.Uint32()),
	"int64": printed("%dn", signed64), "uint64": printed(`"%d"`, unsigned64),
}

// rangeOf gives each kind of integer the name of the plain one with its range.
var rangeOf = strings.NewReplacer("sint", "int", "sfixed", "int", "fixed", "uint")

func drawValue(t *rapid.T, f protoreflect.FieldDescriptor, depth int) string {
	if f.Message() != nil {
		return drawMessage(t, f.Message(), depth+1)
	}
	return protobufScalars[rangeOf.Replace(f.Kind().String())].Draw(t, "scalar")
}

func TestProtobufAgreesWithProtobufjs(t *testing.T) {
	peer := startNode(t)
	own, descriptor := newProtobuf(t, "everything.proto", "test.Everything")
	const (
		encode = `hex(Everything.encode(Everything.fromObject(%s)).finish())`
		decode = `show(plain(Everything, Everything.decode(unhex(%q))))`
	)
	rapid.Check(t, func(t *rapid.T) {
		value := drawMessage(t, descriptor, 0)
		theirs := peer(t, encode, value)
		want := peer(t, decode, theirs)
		same(t, "decoding "+value, own.read(t, theirs, "show(v)"), want)
		same(t, "encoding what was decoded", peer(t, decode, own.write(t, "v")), want)
		same(t, "encoding "+value, peer(t, decode, own.write(t, value)), want)

		// Two messages in a row are one, merged.
		agreeWithGo(t, own, descriptor, must(hex.DecodeString(theirs+peer(t, encode, drawMessage(t, descriptor, 1)))))
	})
}

// agreeWithGo holds the codec to Go's own: both take the same bytes, and read the same values from them.
func agreeWithGo(t failer, own codec, descriptor protoreflect.MessageDescriptor, data []byte) {
	message := dynamicpb.NewMessage(descriptor)
	_, err := own.decode(data)
	if err == nil {
		own.read(t, hex.EncodeToString(data), "show(v)")
	}
	theirError := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, message)
	if strings.Contains(fmt.Sprint(theirError), "UTF-8") || strings.Contains(fmt.Sprint(err), "nested") {
		return // arena takes bad text, as JavaScript's and C#'s clients do, and has the depth limit of C++
	}
	if (err == nil) != (theirError == nil) {
		t.Fatalf("%x: got %v, and Go's protobuf %v", data, err, theirError)
	}
	if err == nil {
		given, rewritten := hex.EncodeToString(data), hex.EncodeToString(must(proto.Marshal(message)))
		same(t, given, own.read(t, given, "show(v)"), own.read(t, rewritten, "show(v)"))
	}
}

func FuzzProtobuf(f *testing.F) {
	own, descriptor := newProtobuf(f, "everything.proto", "test.Everything")
	for _, seed := range []string{
		`{scalars: {aFloat: 1, anInt64: -1, text_2d: "é", team: 1}, next: {chosenText: ""}, maybeNumber: 0}`,
		`{manyMessages: Array(9).fill({aSint32: -1}), packedNumbers: [1, -1], looseNumbers: [2], byName: {a: {}}, byTruth: {true: 1}}`,
	} {
		f.Add(must(hex.DecodeString(own.write(f, seed))))
	}
	f.Fuzz(func(t *testing.T, data []byte) { agreeWithGo(t, own, descriptor, data) })
}

func TestProtobufFieldsThatAreUnset(t *testing.T) {
	current, _ := newProtobuf(t, "everything.proto", "test.Everything")
	old, _ := newProtobuf(t, "old.proto", "test.Old")
	for _, c := range []struct {
		codec
		encoded, expression, want string
	}{
		{current, "", "[v.scalars, v.texts, v.byName, v.maybeNumber, v.chosenText, v.choiceMade]", `[undefined,[],{},0,"",undefined]`},
		{current, "0a00", "[v.scalars.anInt64, v.scalars.isOK, v.scalars.blob, v.scalars.team]", "[0,false,<>,0]"},
		{current, "0a00", "Object.getPrototypeOf(v.scalars) === Object.prototype && v instanceof Object", "true"},
		{current, "2000", "[Object.hasOwn(v, 'maybeNumber'), Object.hasOwn(v, 'maybeText')]", "[true,false]"},
		{current, "3002 3a0161", "[v.choiceMade, v.chosenNumber, v.chosenText]", `["chosenText",0,"a"]`},
		{current, "e21200", "[Object.keys(v.byName), v.byName[''].aFloat]", `[[""],0]`},
		{old, "0801", "[v.name, v.big, v.part]", `["anon",18446744073709551615n,undefined]`},
		{old, "0801 22020102 2003 2b30072c", "v", "{id:1,loose:[1,2,3],part:{n:7}}"},
	} {
		same(t, c.expression, c.read(t, c.encoded, "show("+c.expression+")"), c.want)
	}
	same(t, "proto2", old.write(t, "{id: 0, loose: [1, 2], part: {n: 7}}"), "0800200120022b30072c")
	same(t, "defaults", current.write(t, "{scalars: {anInt32: 0, text_2d: ''}, maybeNumber: 0, next: null}"), "0a002000")
	same(t, "required", old.read(t, "", "v"), "the required field test.Old.id is missing")
	same(t, "required", old.write(t, "{}"), "test.Old.id is required")
}

func TestProtobufRefusesWhatItCannotReadOrWrite(t *testing.T) {
	own, _ := newProtobuf(t, "everything.proto", "test.Everything")
	for _, encoded := range []string{"00", "0a05", "0a01 08", "0f", "0c", "5a03 000000", "20 ffffffffffffffffffff01"} {
		same(t, encoded, own.read(t, encoded, "v"), "a field is cut short or badly encoded")
	}
	var deep []byte
	for range 101 {
		deep = protowire.AppendBytes([]byte{0x12}, slices.Clone(deep))
	}
	same(t, "deep", own.read(t, hex.EncodeToString(deep), "v"), "it is nested over 100 deep")

	for value, want := range map[string]string{
		"{maybe_number: 1}":                     `test.Everything has no field "maybe_number": did you mean "maybeNumber"?`,
		"{maybeNumber: 1.5}":                    "test.Everything.maybeNumber must be a whole number that fits its type, int32, not 1.5",
		"{scalars: {aUint32: -1}}":              "test.Scalars.aUint32 must be a whole number that fits its type, uint32, not -1",
		"{maybeText: 1}":                        "test.Everything.maybeText must be a string, not 1",
		"{texts: 'secret'}":                     "test.Everything.texts must be an array, not a string",
		"{texts: [, 'a']}":                      "test.Everything.texts must be a string, not undefined",
		"{teams: ['BLUE']}":                     `test.Scalars.Team has no value "BLUE": use one of NONE, RED, LOST`,
		"{chosenNumber: 1, chosenText: 'a'}":    "test.Everything.choiceMade is a oneof: give either chosenNumber or chosenText",
		"undefined":                             "a test.Everything must be an object, not undefined",
		"(m => (m.next = m))({})":               "it is nested over 100 deep: does it hold itself?",
		"{packedFloats: new Float32Array([1])}": "5a040000803f",
	} {
		same(t, value, own.write(t, value), want)
	}
}
