package script

import (
	"fmt"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/bundle"
	"github.com/arena/arena/botclient/internal/script/field"
	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/msgpack"
	"github.com/arena/arena/botclient/internal/script/protobuf"
	"github.com/arena/arena/botclient/internal/script/protoscan"
	"github.com/arena/arena/internal/text/secret"
)

// maxTracedBytes keeps the wording of a decoded message well within the time that a call may take.
const maxTracedBytes = 16 << 10

// imported gives a runtime its own view of a data file, which all runtimes share.
type imported func(*Runtime) goja.Value

func compileData(file string, data bundle.Data) (imported, error) {
	switch {
	case data.Table != nil:
		return func(rt *Runtime) goja.Value {
			missing := rt.notingMissing(func(name string) { rt.hints.missing.noteColumn(file, name, data.Table.Header) })
			return data.Table.Rows(rt.builder, missing, rt.secrets)
		}, nil
	case data.Descriptors != nil:
		schema, err := protoscan.NewSchema(data.Descriptors)
		return func(rt *Runtime) goja.Value { return rt.newSchema(schema) }, err
	default:
		document, _ := lazy.ScanJSON(data.JSON) // the bundler has checked it
		return func(rt *Runtime) goja.Value {
			return document.Reporting(lazy.Fields{Wants: secret.IsSecretField, Read: rt.secrets.AddField}).Value(rt.builder)
		}, nil
	}
}

// newImports returns the host object of a bundle, from which "arena" and the data files get their values.
func (rt *Runtime) newImports() *goja.Object {
	host, codec := rt.vm.NewObject(), msgpack.NewCodec(rt.builder)
	set(host, "msgpack", rt.newCodec(field.MessagePack(), codec.Decode, codec.Encode))
	set(host, "inflate", rt.vm.ToValue(rt.inflate))
	set(host, "env", rt.env)
	set(host, "data", rt.vm.ToValue(func(name string) goja.Value { return rt.data[name](rt) }))
	return host
}

func (rt *Runtime) newSchema(schema *protoscan.Schema) *goja.Object {
	object, codec := rt.vm.NewObject(), protobuf.NewCodec(rt.builder)
	types := map[*protoscan.Type]*goja.Object{} // a script may ask for one in every message
	set(object, "type", rt.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		t, err := schema.Type(rt.text(call.Argument(0), "the name of a message type"))
		if err != nil {
			rt.throw("%s", err)
		}
		if types[t] == nil {
			decode := func(data []byte) (goja.Value, error) { return codec.Decode(t, data) }
			encode := func(value goja.Value) ([]byte, error) { return codec.Encode(t, value) }
			types[t] = rt.newCodec(field.Protobuf(t), decode, encode)
		}
		return types[t]
	}))
	return object
}

// newCodec returns an object with decode and encode, which bot.offload takes for fields.
func (rt *Runtime) newCodec(
	fields field.Codec, decode func([]byte) (goja.Value, error), encode func(goja.Value) ([]byte, error),
) *goja.Object {
	codec, format := rt.vm.NewObject(), fields.Name()
	rt.fieldCodecs.imported[codec] = fields
	set(codec, "decode", rt.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		data := rt.encoded(call.Argument(0), format)
		value, err := decode(data)
		if err != nil {
			rt.throwMalformed(format, err.Error())
		}
		if rt.output.tracing() && rt.actor() != nil && len(data) <= maxTracedBytes {
			rt.output.trace(rt.actor().session, "decoded %s %s", format, rt.secretsOf(rt.actor()).Hide(rt.show(value)))
		}
		return value
	}))
	set(codec, "encode", rt.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		data, err := encode(call.Argument(0))
		if err != nil {
			rt.throw("cannot encode this as %s: %s", format, rt.secretsOf(rt.actor()).HideQuoted(err.Error()))
		}
		return rt.builder.Bytes(data)
	}))
	return codec
}

// encoded reads the argument of decode.
func (rt *Runtime) encoded(v goja.Value, format string) []byte {
	if data, ok := rt.builder.AsBytes(v); ok {
		return data
	}
	if goja.IsString(v) {
		rt.throwMalformed(format, "it is text, not bytes")
	}
	if object, ok := v.(*goja.Object); !ok || !lazy.IsArray(object) {
		rt.throw(`decode takes bytes, not %s: for a WebSocket's messages, set its binaryType to "arraybuffer"`, kind(v))
	}
	return rt.bytes(v, "what decode reads")
}

// malformedError is a message that a codec could not decode. Its text is the same for all bots.
type malformedError struct{ text string }

func (rt *Runtime) throwMalformed(format, why string) {
	malformed := &malformedError{fmt.Sprintf("a message is not valid %s: %s", format, why)}
	thrown := rt.ownError(malformed.text)
	_ = thrown.SetSymbol(rt.networkError, malformed) // cannot fail on a fresh object
	panic(thrown)
}

// violate holds a message that the script could not decode against the server. The bot plays on.
func (b *bot) violate(f *fault) {
	b.runtime.output.trace(b.session, "violation: %s", f.malformed.text)
	b.session.Meter.Violation(f.malformed.text, "decoded at "+f.place, b.moment())
}
