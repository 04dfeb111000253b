package protoscan

import (
	"iter"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/arena/arena/botclient/internal/script/scan"
)

// The functions here read messages that Check has passed.

// FieldValues is one field of a message, and where its values are in the message's data.
type FieldValues struct {
	Field  *Field
	Values []Span
}

// Span is a part of a message's data.
type Span struct{ Start, End uint32 }

// Of returns that part.
func (s Span) Of(data []byte) []byte { return data[s.Start:s.End] }

// Split sorts a message's values by field. It returns every field of t, in order.
func (t *Type) Split(data []byte) []FieldValues {
	fields := make([]FieldValues, len(t.Fields))
	firsts := make([]Span, len(t.Fields)) // most fields have one value, and share this allocation
	for i, f := range t.Fields {
		fields[i] = FieldValues{Field: f, Values: firsts[i : i : i+1]}
	}
	for r := range t.records(data, []Span{{End: uint32(len(data))}}) {
		if r.field.Oneof > 0 {
			clearOthers(fields, t.Oneofs[r.field.Oneof-1], r.field)
		}
		own := &fields[r.field.index]
		own.Values = appendValues(own.Values, r, data)
	}
	return fields
}

// AppendValues adds the values of one field, as Split finds them. The message is made of parts, which merge.
func (t *Type) AppendValues(values []Span, data []byte, parts []Span, f *Field) []Span {
	kept := len(values)
	for r := range t.records(data, parts) {
		if r.field == f {
			values = appendValues(values, r, data)
		} else if f.Oneof > 0 && r.field.Oneof == f.Oneof {
			values = values[:kept]
		}
	}
	return values
}

// Chosen names the member of o that is set in a message.
func (t *Type) Chosen(data []byte, parts []Span, o *Oneof) (name scan.Value) {
	for r := range t.records(data, parts) {
		if slices.Contains(o.Members, r.field) {
			name = scan.Text(r.field.Name)
		}
	}
	return name
}

// records lists those of known fields.
func (t *Type) records(data []byte, parts []Span) iter.Seq[record] {
	return func(yield func(record) bool) {
		for _, part := range parts {
			for at := int(part.Start); at < int(part.End); {
				var r record
				if r, at = t.next(data, at); r.field != nil && !yield(r) {
					return
				}
			}
		}
	}
}

func clearOthers(fields []FieldValues, o Oneof, chosen *Field) {
	for _, member := range o.Members {
		if member != chosen {
			fields[member.index].Values = nil
		}
	}
}

func appendValues(values []Span, r record, data []byte) []Span {
	const usualCount = 32 // spares a list its first five copies
	if r.field.Repeated && len(values) == 1 {
		values = slices.Grow(values, usualCount-1)
	}
	if !r.packed {
		return append(values, r.payload)
	}
	for at := r.payload.Start; at < r.payload.End; {
		end := at + uint32(protowire.ConsumeFieldValue(r.field.Number, r.field.Wire, data[at:]))
		values, at = append(values, Span{at, end}), end
	}
	return values
}

// Value decodes one of f's values. Of a message it gives only the kind.
func (f *Field) Value(payload []byte) scan.Value {
	switch f.Kind {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return scan.Value{Kind: scan.Object}
	case protoreflect.StringKind:
		return scan.Text(scan.View(payload))
	case protoreflect.BytesKind:
		return scan.Value{Kind: scan.Binary, Text: scan.View(payload)}
	default:
		return number(f.Kind, bits(payload, f.Wire))
	}
}

func number(kind protoreflect.Kind, n uint64) scan.Value {
	switch kind {
	case protoreflect.BoolKind:
		return scan.Truth(n != 0)
	case protoreflect.FloatKind:
		return scan.Float(float64(math.Float32frombits(uint32(n))))
	case protoreflect.DoubleKind:
		return scan.Float(math.Float64frombits(n))
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind, protoreflect.EnumKind:
		return scan.Int(int64(int32(n)))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return scan.Int(int64(uint32(n)))
	case protoreflect.Sint32Kind:
		return scan.Int(protowire.DecodeZigZag(n & math.MaxUint32))
	case protoreflect.Sint64Kind:
		return scan.Int(protowire.DecodeZigZag(n))
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		return scan.Int(int64(n))
	default:
		return scan.Uint(n)
	}
}

// defaultOf returns what a field reads as while it is unset. That is absent for a message.
func defaultOf(d protoreflect.FieldDescriptor) scan.Value {
	switch value := d.Default().Interface().(type) {
	case bool:
		return scan.Truth(value)
	case int32, int64:
		return scan.Int(d.Default().Int())
	case uint32, uint64:
		return scan.Uint(d.Default().Uint())
	case float32, float64:
		return scan.Float(d.Default().Float())
	case protoreflect.EnumNumber:
		return scan.Int(int64(value))
	case string:
		return scan.Text(value)
	case []byte:
		return scan.Value{Kind: scan.Binary, Text: string(value)}
	default:
		return scan.Value{}
	}
}
