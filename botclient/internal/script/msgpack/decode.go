// Package msgpack converts between MessagePack and JavaScript values, as @msgpack/msgpack does.
package msgpack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dop251/goja"
	"github.com/tinylib/msgp/msgp"

	"github.com/arena/arena/botclient/internal/script/lazy"
)

var (
	errTruncated = errors.New("it ends in the middle of a value")
	errTooDeep   = fmt.Errorf("it is nested over %d deep", lazy.MaxDepth)
)

// Codec serves one runtime.
type Codec struct {
	builder   *lazy.Builder
	extension *goja.Object // the prototype of decoded extensions, by which Encode knows them
	tokens    []lazy.Token // reused
}

// NewCodec returns a Codec for the builder's runtime.
func NewCodec(b *lazy.Builder) *Codec { return &Codec{builder: b, extension: b.VM.NewObject()} }

// Decode checks all of data at once, so that no later read of the result can fail. It does not keep data.
func (c *Codec) Decode(data []byte) (goja.Value, error) {
	if uint64(len(data)) > math.MaxUint32 {
		return nil, errors.New("it is over 4 GiB")
	}
	s := scanner{data: data, tokens: c.tokens[:0]}
	rest, err := s.value(data, 0)
	if cap(s.tokens) <= lazy.MaxScratch {
		c.tokens = s.tokens
	}
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 {
		return nil, errors.New("more bytes follow its value")
	}
	document := &lazy.Document{Data: string(data), Tokens: slices.Clone(s.tokens), Format: (*format)(c)}
	return document.Value(c.builder), nil
}

// scanner lists the tokens of data. Each method takes what is left of data, and returns what is left after its value.
type scanner struct {
	data   []byte
	tokens []lazy.Token
}

func (s *scanner) offset(rest []byte) uint32 { return uint32(len(s.data) - len(rest)) }

func (s *scanner) value(data []byte, depth int) ([]byte, error) {
	if len(data) == 0 {
		return nil, errTruncated
	}
	switch msgp.NextType(data) {
	case msgp.ArrayType:
		return s.container(data, depth, lazy.Array)
	case msgp.MapType:
		return s.container(data, depth, lazy.Object)
	case msgp.StrType:
		text, rest, err := msgp.ReadStringZC(data)
		if err != nil {
			return nil, errTruncated
		}
		end := s.offset(rest)
		s.tokens = append(s.tokens, lazy.Token{Kind: lazy.Text, Start: end - uint32(len(text)), End: end})
		return rest, nil
	case msgp.InvalidType:
		return nil, errors.New("it has the type c1, which is never used")
	default:
		return s.scalar(data)
	}
}

func (s *scanner) scalar(data []byte) ([]byte, error) {
	rest, err := msgp.Skip(data)
	if err != nil {
		return nil, errTruncated
	}
	kind, payload, isExtension := splitExtension(data[:len(data)-len(rest)])
	if isExtension && kind == msgp.MsgTimeExtension && !slices.Contains([]int{4, 8, 12}, len(payload)) {
		return nil, errors.New("a timestamp has neither 4, 8 nor 12 bytes")
	}
	s.tokens = append(s.tokens, lazy.Token{Kind: lazy.Scalar, Start: s.offset(data), End: s.offset(rest)})
	return rest, nil
}

func (s *scanner) container(data []byte, depth int, kind lazy.Kind) (rest []byte, err error) {
	if depth == lazy.MaxDepth {
		return nil, errTooDeep
	}
	var count uint32
	if kind == lazy.Array {
		count, rest, err = msgp.ReadArrayHeaderBytes(data)
	} else {
		count, rest, err = msgp.ReadMapHeaderBytes(data)
	}
	if err != nil {
		return nil, errTruncated
	}
	self := len(s.tokens)
	s.tokens = append(s.tokens, lazy.Token{Kind: kind, Start: count})
	for range count {
		if kind == lazy.Object {
			rest, err = s.key(rest, depth)
		}
		if err == nil {
			rest, err = s.value(rest, depth+1)
		}
		if err != nil {
			return nil, err
		}
	}
	s.tokens[self].End = uint32(len(s.tokens))
	return rest, nil
}

func (s *scanner) key(data []byte, depth int) ([]byte, error) {
	switch msgp.NextType(data) {
	case msgp.StrType, msgp.IntType, msgp.UintType, msgp.Float32Type, msgp.Float64Type, msgp.BoolType, msgp.NilType, msgp.InvalidType:
		return s.value(data, depth)
	default:
		return nil, errors.New("a map's key is neither a string nor a number")
	}
}

// splitExtension takes a whole scalar. The library's own readers give some types meanings that the format does not.
func splitExtension(scalar []byte) (kind int8, payload []byte, ok bool) {
	var header int
	switch scalar[0] {
	case 0xd4, 0xd5, 0xd6, 0xd7, 0xd8: // fixext 1 to 16
		header = 2
	case 0xc7: // ext 8
		header = 3
	case 0xc8: // ext 16
		header = 4
	case 0xc9: // ext 32
		header = 6
	default:
		return 0, nil, false
	}
	return int8(scalar[header-1]), scalar[header:], true
}

// format decodes scalars. The scanner has checked them, so the readers cannot fail.
type format Codec

func (f *format) Value(b *lazy.Builder, scalar string) goja.Value {
	data := []byte(scalar)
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
