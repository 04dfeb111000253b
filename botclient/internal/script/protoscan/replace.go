package protoscan

import (
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// ReplaceNumber appends a checked message to out, with n in place of the number at old. The lengths around it are adjusted.
func (t *Type) ReplaceNumber(out, data []byte, old Span, n int64) []byte {
	return t.replace(out, data, Span{End: uint32(len(data))}, old, n)
}

func (t *Type) replace(out, data []byte, message, old Span, n int64) []byte {
	var r record
	start, end := 0, int(message.Start)
	for r.payload.End < old.End {
		start = end
		r, end = t.next(data, start)
	}
	tag, afterTag := varint(data, start)
	out = append(out, data[message.Start:afterTag]...)
	payload := len(out)
	if r.field.Message != nil {
		out = r.field.Message.replace(out, data, r.payload, old, n)
	} else {
		out = append(out, data[r.payload.Start:old.Start]...) // the numbers that are packed with it
		out = r.field.AppendBits(out, r.field.bitsOf(n))
		out = append(out, data[old.End:r.payload.End]...)
	}
	if _, wire := protowire.DecodeTag(tag); wire == protowire.BytesType {
		out = PrefixLength(out, payload)
	}
	return append(out, data[r.payload.End:message.End]...)
}

// bitsOf encodes n for f, within f's range.
func (f *Field) bitsOf(n int64) uint64 {
	switch f.Kind {
	case protoreflect.FloatKind:
		return uint64(math.Float32bits(float32(n)))
	case protoreflect.DoubleKind:
		return math.Float64bits(float64(n))
	case protoreflect.Sint32Kind:
		return protowire.EncodeZigZag(int64(int32(n)))
	case protoreflect.Sint64Kind:
		return protowire.EncodeZigZag(n)
	case protoreflect.Int32Kind, protoreflect.EnumKind:
		return uint64(int32(n))
	case protoreflect.Uint32Kind:
		return uint64(uint32(n))
	default:
		return uint64(n)
	}
}

// AppendBits adds one of f's numbers, without a tag.
func (f *Field) AppendBits(out []byte, bits uint64) []byte {
	switch f.Wire {
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(out, uint32(bits))
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(out, bits)
	default:
		return protowire.AppendVarint(out, bits)
	}
}

// PrefixLength puts the length of out[start:] before it.
func PrefixLength(out []byte, start int) []byte {
	var room [binary.MaxVarintLen64]byte
	return slices.Insert(out, start, protowire.AppendVarint(room[:0], uint64(len(out)-start))...)
}
