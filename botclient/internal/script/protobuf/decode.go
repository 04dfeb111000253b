// Package protobuf converts between Protocol Buffers and JavaScript values, by a schema that is read at run time.
package protobuf

import (
	"bytes"
	"slices"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/protoscan"
)

// Codec serves one runtime.
type Codec struct {
	builder    *lazy.Builder
	prototypes map[*protoscan.Type]*goja.Object
}

// NewCodec returns a Codec for the builder's runtime.
func NewCodec(b *lazy.Builder) *Codec {
	return &Codec{builder: b, prototypes: map[*protoscan.Type]*goja.Object{}}
}

// Decode checks all of data at once, so that no later read of the result can fail. It does not keep data.
func (c *Codec) Decode(t *protoscan.Type, data []byte) (goja.Value, error) {
	if err := t.Check(data); err != nil {
		return nil, err
	}
	return c.message(t, bytes.Clone(data)), nil
}

// message is the fields that a decoded message has as its own.
type message struct {
	codec  *Codec
	data   []byte
	fields []protoscan.FieldValues
}

func (c *Codec) message(t *protoscan.Type, data []byte) goja.Value {
	m := &message{codec: c, data: data, fields: t.Split(data)}
	m.fields = slices.DeleteFunc(m.fields, func(v protoscan.FieldValues) bool { return v.Field.Presence && len(v.Values) == 0 })
	containers := 0
	for _, v := range m.fields {
		if v.Field.Repeated || v.Field.Message != nil {
			containers++
		}
	}
	return c.builder.Object(c.prototype(t), m, containers)
}

func (m *message) Len() int         { return len(m.fields) }
func (m *message) Key(i int) string { return m.fields[i].Field.Name }

func (m *message) Value(b *lazy.Builder, i int) goja.Value {
	switch v := m.fields[i]; {
	case v.Field.IsMap:
		return b.Object(b.ObjectPrototype, m.codec.entries(v, m.data), nested(v.Field.Message.Fields[1], len(v.Values)))
	case v.Field.Repeated:
		return b.Array(&list{message: m, values: v}, nested(v.Field, len(v.Values)))
	default:
		return m.codec.singular(v, m.data)
	}
}

// nested says how many of so many values of f are objects.
func nested(f *protoscan.Field, values int) int {
	if f.Message == nil {
		return 0
	}
	return values
}

// singular gives a field that is not repeated its one value. Of several on the wire, messages merge, and else the last wins.
func (c *Codec) singular(v protoscan.FieldValues, data []byte) goja.Value {
	switch {
	case v.Field.Message != nil && len(v.Values) != 1:
		var merged []byte
		for _, part := range v.Values {
			merged = append(merged, part.Of(data)...)
		}
		return c.message(v.Field.Message, merged)
	case len(v.Values) == 0:
		return c.builder.Scalar(v.Field.Default)
	default:
		return c.value(v.Field, v.Values[len(v.Values)-1].Of(data))
	}
}

func (c *Codec) value(f *protoscan.Field, payload []byte) goja.Value {
	if f.Message != nil {
		return c.message(f.Message, payload)
	}
	return c.builder.Scalar(f.Value(payload))
}

// list is a repeated field.
type list struct {
	message *message
	values  protoscan.FieldValues
}

func (l *list) Len() int { return len(l.values.Values) }

func (l *list) Value(_ *lazy.Builder, i int) goja.Value {
	return l.message.codec.value(l.values.Field, l.values.Values[i].Of(l.message.data))
}

// entries is a map field.
type entries struct {
	codec *Codec
	all   []entry
}

type entry struct {
	key   string
	value protoscan.FieldValues
	data  []byte
}

func (c *Codec) entries(v protoscan.FieldValues, data []byte) *entries {
	e := &entries{codec: c, all: make([]entry, len(v.Values))}
	for i, place := range v.Values {
		own := place.Of(data)
		pair := v.Field.Message.Split(own)
		e.all[i] = entry{key: c.singular(pair[0], own).String(), value: pair[1], data: own}
	}
	return e
}

func (e *entries) Len() int         { return len(e.all) }
func (e *entries) Key(i int) string { return e.all[i].key }

func (e *entries) Value(_ *lazy.Builder, i int) goja.Value {
	return e.codec.singular(e.all[i].value, e.all[i].data)
}
