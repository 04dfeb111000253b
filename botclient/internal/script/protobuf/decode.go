package protobuf

import (
	"bytes"
	"math"
	"slices"

	"github.com/dop251/goja"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/arena/arena/botclient/internal/script/lazy"
)

// bytesPerValue turns a size into the weight that lazy wants.
const bytesPerValue = 4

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
	if err := t.check(data, 0); err != nil {
		return nil, err
	}
	return c.message(t, bytes.Clone(data)), nil
}

// message is the fields that a decoded message has as its own.
type message struct {
	codec  *Codec
	fields []fieldData
}

// fieldData is one field of a message, and its values on the wire.
type fieldData struct {
	field  *field
	values [][]byte
}

func (c *Codec) message(t *Type, data []byte) goja.Value {
	m := &message{codec: c, fields: t.split(data)}
	m.fields = slices.DeleteFunc(m.fields, func(d fieldData) bool { return d.field.presence && len(d.values) == 0 })
	return c.builder.Object(c.builder.VM.CreateObject(c.prototype(t)), m, len(m.fields)+len(data)/bytesPerValue)
}

// split sorts a message's values by field. It returns every field of t, in order.
func (t *Type) split(data []byte) []fieldData {
	fields := make([]fieldData, len(t.fields))
	firsts := make([][]byte, len(t.fields)) // most fields have one value, and share this allocation
	for i, f := range t.fields {
		fields[i] = fieldData{field: f, values: firsts[i : i : i+1]}
	}
	var r record
	for len(data) > 0 {
		data = data[t.next(data, &r):]
		if r.field == nil {
			continue
		}
		if r.field.oneof > 0 {
			clearOthers(fields, t.oneofs[r.field.oneof-1], r.field)
		}
		own := &fields[r.field.index]
		own.values = appendValues(own.values, r)
	}
	return fields
}

func clearOthers(fields []fieldData, o oneof, chosen *field) {
	for _, member := range o.members {
		if member != chosen {
			fields[member.index].values = nil
		}
	}
}

func appendValues(values [][]byte, r record) [][]byte {
	if !r.packed {
		return append(values, r.payload)
	}
	for rest := r.payload; len(rest) > 0; {
		size := protowire.ConsumeFieldValue(r.field.number, r.field.wire, rest)
		values, rest = append(values, rest[:size]), rest[size:]
	}
	return values
}

func (m *message) Len() int         { return len(m.fields) }
func (m *message) Key(i int) string { return m.fields[i].field.name }

func (m *message) Value(b *lazy.Builder, i int) goja.Value {
	switch d := m.fields[i]; {
	case d.field.isMap:
		return b.Object(b.VM.NewObject(), m.codec.entries(d), d.weight())
	case d.field.repeated:
		return b.Array(&list{codec: m.codec, fieldData: d}, d.weight())
	default:
		return m.codec.singular(d)
	}
}

func (d fieldData) weight() int {
	if d.field.message == nil {
		return len(d.values)
	}
	return len(d.values) * (1 + len(d.field.message.fields))
}

// singular gives a field that is not repeated its one value. Of several on the wire, messages merge, and else the last wins.
func (c *Codec) singular(d fieldData) goja.Value {
	switch {
	case d.field.message != nil && len(d.values) != 1:
		return c.message(d.field.message, slices.Concat(d.values...))
	case len(d.values) == 0:
		return c.defaultValue(d.field)
	default:
		return c.value(d.field, d.values[len(d.values)-1])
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
	codec *Codec
	fieldData
}

func (l *list) Len() int                                { return len(l.values) }
func (l *list) Value(_ *lazy.Builder, i int) goja.Value { return l.codec.value(l.field, l.values[i]) }

// entries is a map field.
type entries struct {
	codec  *Codec
	keys   []string
	values []fieldData
}

func (c *Codec) entries(d fieldData) *entries {
	e := &entries{codec: c, keys: make([]string, len(d.values)), values: make([]fieldData, len(d.values))}
	for i, entry := range d.values {
		pair := d.field.message.split(entry)
		e.keys[i], e.values[i] = c.singular(pair[0]).String(), pair[1]
	}
	return e
}

func (e *entries) Len() int                                { return len(e.keys) }
func (e *entries) Key(i int) string                        { return e.keys[i] }
func (e *entries) Value(_ *lazy.Builder, i int) goja.Value { return e.codec.singular(e.values[i]) }
