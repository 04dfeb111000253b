package protobuf

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/dop251/goja"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/arena/arena/botclient/internal/script/lazy"
)

// Codec serves one runtime.
type Codec struct {
	builder    *lazy.Builder
	prototypes map[*Type]*goja.Object
}

// NewCodec returns a Codec for the builder's runtime.
func NewCodec(b *lazy.Builder) *Codec {
	return &Codec{builder: b, prototypes: map[*Type]*goja.Object{}}
}

// Decode checks all of data at once, so that no later read of the result can fail. It does not keep data.
func (c *Codec) Decode(t *Type, data []byte) (goja.Value, error) {
	if len(data) > math.MaxInt32 {
		return nil, errors.New("it is over 2 GiB")
	}
	if err := t.check(data, 0); err != nil {
		return nil, err
	}
	return c.message(t, bytes.Clone(data)), nil
}

// message is the fields that a decoded message has as its own.
type message struct {
	codec  *Codec
	data   []byte
	fields []fieldValues
}

// fieldValues is one field of a message, and where its values are in the message's data.
type fieldValues struct {
	field  *field
	values []span
}

type span struct{ start, end uint32 }

func (s span) of(data []byte) []byte { return data[s.start:s.end] }

func (c *Codec) message(t *Type, data []byte) goja.Value {
	m := &message{codec: c, data: data, fields: t.split(data)}
	m.fields = slices.DeleteFunc(m.fields, func(v fieldValues) bool { return v.field.presence && len(v.values) == 0 })
	nested := 0
	for _, v := range m.fields {
		if v.field.repeated || v.field.message != nil {
			nested++
		}
	}
	return c.builder.Object(c.prototype(t), m, nested)
}

// split sorts a message's values by field. It returns every field of t, in order.
func (t *Type) split(data []byte) []fieldValues {
	fields := make([]fieldValues, len(t.fields))
	firsts := make([]span, len(t.fields)) // most fields have one value, and share this allocation
	for i, f := range t.fields {
		fields[i] = fieldValues{field: f, values: firsts[i : i : i+1]}
	}
	for at := 0; at < len(data); {
		var r record
		r, at = t.next(data, at)
		if r.field == nil {
			continue
		}
		if r.field.oneof > 0 {
			clearOthers(fields, t.oneofs[r.field.oneof-1], r.field)
		}
		own := &fields[r.field.index]
		own.values = appendValues(own.values, r, data)
	}
	return fields
}

func clearOthers(fields []fieldValues, o oneof, chosen *field) {
	for _, member := range o.members {
		if member != chosen {
			fields[member.index].values = nil
		}
	}
}

func appendValues(values []span, r record, data []byte) []span {
	const usualCount = 32 // spares a list its first five copies
	if r.field.repeated && len(values) == 1 {
		values = slices.Grow(values, usualCount-1)
	}
	if !r.packed {
		return append(values, r.payload)
	}
	for at := r.payload.start; at < r.payload.end; {
		end := at + uint32(protowire.ConsumeFieldValue(r.field.number, r.field.wire, data[at:]))
		values, at = append(values, span{at, end}), end
	}
	return values
}

func (m *message) Len() int         { return len(m.fields) }
func (m *message) Key(i int) string { return m.fields[i].field.name }

func (m *message) Value(b *lazy.Builder, i int) goja.Value {
	switch v := m.fields[i]; {
	case v.field.isMap:
		return b.Object(b.ObjectPrototype, m.codec.entries(v, m.data), v.field.message.fields[1].nested(len(v.values)))
	case v.field.repeated:
		return b.Array(&list{message: m, fieldValues: v}, v.field.nested(len(v.values)))
	default:
		return m.codec.singular(v, m.data)
	}
}

// nested says how many of so many values of f are objects.
func (f *field) nested(values int) int {
	if f.message == nil {
		return 0
	}
	return values
}

// singular gives a field that is not repeated its one value. Of several on the wire, messages merge, and else the last wins.
func (c *Codec) singular(v fieldValues, data []byte) goja.Value {
	switch {
	case v.field.message != nil && len(v.values) != 1:
		var merged []byte
		for _, part := range v.values {
			merged = append(merged, part.of(data)...)
		}
		return c.message(v.field.message, merged)
	case len(v.values) == 0:
		return c.defaultValue(v.field)
	default:
		return c.value(v.field, v.values[len(v.values)-1].of(data))
	}
}

func (c *Codec) value(f *field, payload []byte) goja.Value {
	b := c.builder
	switch f.kind {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return c.message(f.message, payload)
	case protoreflect.StringKind:
		return b.String(string(payload))
	case protoreflect.BytesKind:
		return b.Bytes(bytes.Clone(payload))
	default:
		return number(b, f.kind, bits(payload, f.wire))
	}
}

func number(b *lazy.Builder, kind protoreflect.Kind, n uint64) goja.Value {
	switch kind {
	case protoreflect.BoolKind:
		return b.VM.ToValue(n != 0)
	case protoreflect.FloatKind:
		return b.VM.ToValue(math.Float32frombits(uint32(n)))
	case protoreflect.DoubleKind:
		return b.VM.ToValue(math.Float64frombits(n))
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind, protoreflect.EnumKind:
		return b.Int(int64(int32(n)))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return b.Int(int64(uint32(n)))
	case protoreflect.Sint32Kind:
		return b.Int(protowire.DecodeZigZag(n & math.MaxUint32))
	case protoreflect.Sint64Kind:
		return b.Int(protowire.DecodeZigZag(n))
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		return b.Int(int64(n))
	default:
		return b.Uint(n)
	}
}

func (c *Codec) defaultValue(f *field) goja.Value {
	b := c.builder
	switch value := f.descriptor.Default().Interface().(type) {
	case int64:
		return b.Int(value)
	case uint64:
		return b.Uint(value)
	case []byte:
		return b.Bytes(bytes.Clone(value))
	case protoreflect.EnumNumber:
		return b.Int(int64(value))
	default:
		return b.VM.ToValue(value)
	}
}

// list is a repeated field.
type list struct {
	message *message
	fieldValues
}

func (l *list) Len() int { return len(l.values) }

func (l *list) Value(_ *lazy.Builder, i int) goja.Value {
	return l.message.codec.value(l.field, l.values[i].of(l.message.data))
}

// entries is a map field.
type entries struct {
	codec *Codec
	all   []entry
}

type entry struct {
	key   string
	value fieldValues
	data  []byte
}

func (c *Codec) entries(v fieldValues, data []byte) *entries {
	e := &entries{codec: c, all: make([]entry, len(v.values))}
	for i, place := range v.values {
		own := place.of(data)
		pair := v.field.message.split(own)
		e.all[i] = entry{key: c.singular(pair[0], own).String(), value: pair[1], data: own}
	}
	return e
}

func (e *entries) Len() int         { return len(e.all) }
func (e *entries) Key(i int) string { return e.all[i].key }

func (e *entries) Value(_ *lazy.Builder, i int) goja.Value {
	return e.codec.singular(e.all[i].value, e.all[i].data)
}
