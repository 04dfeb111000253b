package protobuf

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

var (
	errBroken  = errors.New("a field is cut short or badly encoded")
	errTooDeep = fmt.Errorf("it is nested over %d deep", maxDepth)
)

// record is a tag and the value after it.
type record struct {
	field   *field // nil if unknown
	payload []byte // without its length, or a group's end
	packed  bool
}

// next reads the first record of data into r, and returns its size, which is negative for a broken one.
func (t *Type) next(data []byte, r *record) int {
	number, wire, tagSize := protowire.ConsumeTag(data)
	if tagSize < 0 || number > protowire.MaxValidNumber {
		return -1
	}
	data = data[tagSize:]
	var size int
	switch wire {
	case protowire.BytesType:
		r.payload, size = protowire.ConsumeBytes(data)
	case protowire.StartGroupType:
		r.payload, size = protowire.ConsumeGroup(number, data)
	default:
		size = protowire.ConsumeFieldValue(number, wire, data)
		r.payload = data[:max(0, size)]
	}
	if size < 0 {
		return size
	}
	r.field = t.find(number, wire)
	r.packed = r.field != nil && r.field.packedIn(wire)
	return tagSize + size
}

// check goes through all of a message, so that no later read of it can fail.
func (t *Type) check(data []byte, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	var r record
	for rest := data; len(rest) > 0; {
		size := t.next(rest, &r)
		if size < 0 {
			return errBroken
		}
		rest = rest[size:]
		switch {
		case r.packed && !wholeValues(r.payload, r.field):
			return errBroken
		case r.field != nil && r.field.message != nil:
			if err := r.field.message.check(r.payload, depth+1); err != nil {
				return err
			}
		}
	}
	return t.checkRequired(data)
}

func wholeValues(packed []byte, f *field) bool {
	for len(packed) > 0 {
		size := protowire.ConsumeFieldValue(f.number, f.wire, packed)
		if size < 0 {
			return false
		}
		packed = packed[size:]
	}
	return true
}

func (t *Type) checkRequired(data []byte) error {
	if len(t.required) == 0 {
		return nil
	}
	seen := make([]bool, len(t.fields))
	var r record
	for len(data) > 0 {
		data = data[t.next(data, &r):]
		if r.field != nil {
			seen[r.field.index] = true
		}
	}
	for _, f := range t.required {
		if !seen[f.index] {
			return fmt.Errorf("the required field %s is missing", f.descriptor.FullName())
		}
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
