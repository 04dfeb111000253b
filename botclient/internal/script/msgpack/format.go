package msgpack

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/tinylib/msgp/msgp"

	"github.com/arena/arena/botclient/internal/script/lazy"
)

// format reads a message. The scanner has checked it, so the readers cannot fail.
type format Codec

// readOnly spares a copy for the library's readers, which take bytes and never write to them.
func readOnly(data string) []byte { return unsafe.Slice(unsafe.StringData(data), len(data)) }

func (*format) Next(message string, at uint32) (token lazy.Token, end uint32) {
	data := readOnly(message[at:])
	switch msgp.NextType(data) {
	case msgp.ArrayType:
		return lazy.Token{Kind: lazy.Array}, 0
	case msgp.MapType:
		return lazy.Token{Kind: lazy.Object}, 0
	case msgp.StrType:
		text, rest, _ := msgp.ReadStringZC(data)
		end = uint32(len(message) - len(rest))
		return lazy.Token{Kind: lazy.Text, Start: end - uint32(len(text)), End: end}, end
	default:
		rest, _ := msgp.Skip(data)
		end = uint32(len(message) - len(rest))
		return lazy.Token{Kind: lazy.Scalar, Start: at, End: end}, end
	}
}

func (f *format) Value(b *lazy.Builder, scalar string) goja.Value {
	data := readOnly(scalar)
	switch msgp.NextType(data) {
	case msgp.NilType:
		return goja.Null()
	case msgp.BoolType:
		value, _, _ := msgp.ReadBoolBytes(data)
		return b.VM.ToValue(value)
	case msgp.IntType:
		n, _, _ := msgp.ReadInt64Bytes(data)
		return b.Int(n)
	case msgp.UintType:
		n, _, _ := msgp.ReadUint64Bytes(data)
		return b.Uint(n)
	case msgp.Float32Type, msgp.Float64Type:
		n, _, _ := msgp.ReadFloat64Bytes(data)
		return b.VM.ToValue(n)
	case msgp.BinType:
		payload, _, _ := msgp.ReadBytesZC(data)
		return b.Bytes(slices.Clone(payload))
	default:
		return f.decodeExtension(b, []byte(scalar))
	}
}

func (f *format) decodeExtension(b *lazy.Builder, data []byte) goja.Value {
	kind, payload, _ := splitExtension(data)
	if kind == msgp.MsgTimeExtension {
		return b.Date(timestampMilliseconds(payload))
	}
	extension := b.VM.CreateObject(f.extension)
	_ = extension.Set("type", kind) // a new object takes any property
	_ = extension.Set("data", b.Bytes(payload))
	return extension
}

func timestampMilliseconds(payload []byte) float64 {
	var seconds int64
	var nanoseconds uint32
	switch len(payload) {
	case 4:
		seconds = int64(binary.BigEndian.Uint32(payload))
	case 8:
		both := binary.BigEndian.Uint64(payload)
		seconds, nanoseconds = int64(both&(1<<34-1)), uint32(both>>34)
	default:
		seconds, nanoseconds = int64(binary.BigEndian.Uint64(payload[4:])), binary.BigEndian.Uint32(payload)
	}
	return float64(seconds)*1e3 + float64(nanoseconds/1e6)
}

func (f *format) Key(scalar string) string { return f.Value(f.builder, scalar).String() }
