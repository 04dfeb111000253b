package protoscan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

var (
	errBroken = errors.New("a field is cut short or badly encoded")
	// ErrTooDeep is the error past MaxDepth.
	ErrTooDeep = fmt.Errorf("it is nested over %d deep", MaxDepth)
)

// record is a tag and the value after it.
type record struct {
	field   *Field // nil if unknown
	payload Span   // without its length, or a group's end
	packed  bool
}

// next reads the record that begins at data[at], and returns where it ends. That is negative for a broken one.
// It is most of the cost of a check, so it reads tags, lengths and numbers of one byte without a call.
func (t *Type) next(data []byte, at int) (r record, end int) {
	tag := uint64(data[at])
	if tag < 0x80 {
		at++
	} else {
		tag, at = varint(data, at)
	}
	number, wire := protowire.DecodeTag(tag)
	if number < protowire.MinValidNumber || number > protowire.MaxValidNumber {
		return r, -1
	}
	if int(number) < len(t.small) {
		r.field = t.small[number]
	} else {
		r.field = t.search(number)
	}
	if r.field != nil && wire != r.field.Wire {
		if r.packed = r.field.packedIn(wire); !r.packed {
			r.field = nil // a known number with another wire type is an unknown field
		}
	}

	var length uint64
	switch wire {
	case protowire.VarintType, protowire.BytesType:
		if at < len(data) && data[at] < 0x80 {
			length, end = uint64(data[at]), at+1
		} else {
			length, end = varint(data, at)
		}
		if wire == protowire.VarintType {
			r.payload = Span{uint32(at), uint32(end)}
			return r, end
		}
		at = end
	case protowire.Fixed32Type:
		length = 4
	case protowire.Fixed64Type:
		length = 8
	case protowire.StartGroupType:
		r.payload, end = group(data, at, number)
		return r, end
	default:
		return r, -1
	}
	if at < 0 || length > uint64(len(data)-at) {
		return r, -1
	}
	r.payload = Span{uint32(at), uint32(at) + uint32(length)}
	return r, at + int(length)
}

// varint reads one that begins at data[at]. If it is broken, it is 0 and its end is negative.
func varint(data []byte, at int) (n uint64, end int) {
	n, size := protowire.ConsumeVarint(data[at:])
	if size < 0 {
		return 0, -1
	}
	return n, at + size
}

// group finds the value that follows a group's tag, and the end of its record, as next does.
func group(data []byte, at int, number protowire.Number) (value Span, end int) {
	fields, size := protowire.ConsumeGroup(number, data[at:])
	if size < 0 {
		return Span{}, -1
	}
	return Span{uint32(at), uint32(at + len(fields))}, at + size
}

// Check goes through all of a message, so that no later read of it can fail.
func (t *Type) Check(data []byte) error {
	if len(data) > math.MaxInt32 {
		return errors.New("it is over 2 GiB")
	}
	return t.check(data, 0)
}

func (t *Type) check(data []byte, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	for at := 0; at < len(data); {
		var r record
		r, at = t.next(data, at)
		switch {
		case at < 0 || (r.packed && !wholeValues(r.payload.Of(data), r.field)):
			return errBroken
		case r.field != nil && r.field.Message != nil:
			if err := r.field.Message.check(r.payload.Of(data), depth+1); err != nil {
				return err
			}
		}
	}
	if len(t.Required) == 0 {
		return nil
	}
	return t.checkRequired(data)
}

func wholeValues(packed []byte, f *Field) bool {
	for len(packed) > 0 {
		size := protowire.ConsumeFieldValue(f.Number, f.Wire, packed)
		if size < 0 {
			return false
		}
		packed = packed[size:]
	}
	return true
}

func (t *Type) checkRequired(data []byte) error {
	missing := append(make([]*Field, 0, 32), t.Required...) // on the stack
	for at := 0; at < len(data) && len(missing) > 0; {
		var r record
		r, at = t.next(data, at)
		if i := slices.Index(missing, r.field); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the required field %s is missing", missing[0].Descriptor.FullName())
	}
	return nil
}

// bits reads a number that check has passed.
func bits(payload []byte, wire protowire.Type) (n uint64) {
	switch wire {
	case protowire.Fixed32Type:
		small, _ := protowire.ConsumeFixed32(payload)
		n = uint64(small)
	case protowire.Fixed64Type:
		n, _ = protowire.ConsumeFixed64(payload)
	default:
		n, _ = protowire.ConsumeVarint(payload)
	}
	return n
}
