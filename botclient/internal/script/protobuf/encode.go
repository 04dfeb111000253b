package protobuf

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/dop251/goja"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/internal/text/suggest"
)

// Encode returns an object's own properties as a message. It can run the script's getters, and so panic with their exceptions.
// It converts nothing as JavaScript would: the server would be blamed for how it answers a field that went out wrong.
func (c *Codec) Encode(t *Type, value goja.Value) ([]byte, error) {
	return c.appendMessage(make([]byte, 0, 64), t, value, 0)
}

// setField is a field that an object has a value for.
type setField struct {
	field *field
	value goja.Value
}

func (c *Codec) appendMessage(out []byte, t *Type, value goja.Value, depth int) ([]byte, error) {
	object, ok := value.(*goja.Object)
	if !ok || lazy.IsArray(object) {
		return nil, fmt.Errorf("a %s must be an object, not %s", t.Name, describe(value))
	}
	if depth > maxDepth {
		return nil, fmt.Errorf("%w: does it hold itself?", errTooDeep)
	}
	set, err := t.setFields(object)
	if err != nil {
		return nil, err
	}
	for _, s := range set {
		out, err = c.appendField(out, s.field, s.value, depth)
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// setFields lists an object's fields by their numbers, if they make a valid message.
func (t *Type) setFields(object *goja.Object) ([]setField, error) {
	keys := object.Keys()
	set := make([]setField, 0, len(keys))
	for _, key := range keys {
		f, value := t.byName[key], object.Get(key)
		switch {
		case absent(value) || (f == nil && t.hasOneof(key)):
			continue
		case f == nil:
			return nil, t.unknownField(key)
		}
		if i := slices.IndexFunc(set, func(s setField) bool { return f.oneof > 0 && s.field.oneof == f.oneof }); i >= 0 {
			return nil, fmt.Errorf("%s.%s is a oneof: give either %s or %s", t.Name, t.oneofs[f.oneof-1].name, set[i].field.name, key)
		}
		set = append(set, setField{f, value})
	}
	for _, f := range t.required {
		if !slices.ContainsFunc(set, func(s setField) bool { return s.field == f }) {
			return nil, fmt.Errorf("%s.%s is required", t.Name, f.name)
		}
	}
	slices.SortFunc(set, func(a, b setField) int { return cmp.Compare(a.field.number, b.field.number) })
	return set, nil
}

func (t *Type) unknownField(key string) error {
	if len(t.fields) == 0 {
		return fmt.Errorf("%s has no field %.40q, nor any other", t.Name, key)
	}
	return fmt.Errorf("%s has no field %.40q: %.300s", t.Name, key, suggest.Among(key, slices.Sorted(maps.Keys(t.byName))))
}

func (c *Codec) appendField(out []byte, f *field, value goja.Value, depth int) ([]byte, error) {
	if !f.repeated {
		return c.appendSingular(out, f, value, depth)
	}
	object, ok := value.(*goja.Object)
	switch {
	case f.isMap && ok && !lazy.IsArray(object):
		return c.appendMap(out, f, object, depth)
	case f.isMap:
		return nil, f.wants("an object or a Map", value)
	case !ok || (!lazy.IsArray(object) && !c.isTypedArray(object)):
		return nil, f.wants("an array", value)
	default:
		return c.appendList(out, f, object, depth)
	}
}

func (c *Codec) isTypedArray(object *goja.Object) bool {
	_, isBytes := c.builder.AsBytes(object)
	return isBytes && goja.IsNumber(object.Get("length"))
}

func (c *Codec) appendSingular(out []byte, f *field, value goja.Value, depth int) ([]byte, error) {
	with, err := c.appendRecord(out, f, value, depth)
	if err != nil {
		return nil, err
	}
	// Every default is encoded as zeros, and no other value is.
	isDefault := !slices.ContainsFunc(with[len(out)+protowire.SizeTag(f.number):], func(b byte) bool { return b != 0 })
	if isDefault && !f.presence {
		return out, nil
	}
	return with, nil
}

func (c *Codec) appendList(out []byte, f *field, array *goja.Object, depth int) (_ []byte, err error) {
	length := lazy.Length(array)
	if length == 0 || !f.descriptor.IsPacked() {
		for i := int64(0); i < length && err == nil; i++ {
			out, err = c.appendRecord(out, f, array.GetIdx(i), depth)
		}
		return out, err
	}
	out = protowire.AppendTag(out, f.number, protowire.BytesType)
	start := len(out)
	for i := range length {
		out, err = c.appendScalar(out, f, array.GetIdx(i))
		if err != nil {
			return nil, err
		}
	}
	return prefixLength(out, start), nil
}

func (c *Codec) appendMap(out []byte, f *field, object *goja.Object, depth int) (_ []byte, err error) {
	keyField, valueField := f.message.fields[0], f.message.fields[1]
	for _, entry := range lazy.Entries(c.builder.VM, object) {
		out = protowire.AppendTag(out, f.number, protowire.BytesType)
		start := len(out)
		out, err = c.appendRecord(out, keyField, c.mapKey(keyField, entry.Key), depth)
		if err == nil {
			out, err = c.appendRecord(out, valueField, entry.Value, depth+1)
		}
		if err != nil {
			return nil, err
		}
		out = prefixLength(out, start)
	}
	return out, nil
}

// mapKey undoes an object's turning of a boolean key into a string.
func (c *Codec) mapKey(f *field, key goja.Value) goja.Value {
	if text := key.String(); f.kind == protoreflect.BoolKind && (text == "true" || text == "false") {
		return c.builder.VM.ToValue(text == "true")
	}
	return key
}

// appendRecord adds a tag and one value.
func (c *Codec) appendRecord(out []byte, f *field, value goja.Value, depth int) ([]byte, error) {
	out = protowire.AppendTag(out, f.number, f.wire)
	if f.message == nil {
		return c.appendScalar(out, f, value)
	}
	start := len(out)
	out, err := c.appendMessage(out, f.message, value, depth+1)
	switch {
	case err != nil:
		return nil, err
	case len(out) > lazy.MaxEncoded:
		return nil, lazy.ErrTooLarge
	case f.wire == protowire.StartGroupType:
		return protowire.AppendTag(out, f.number, protowire.EndGroupType), nil
	default:
		return prefixLength(out, start), nil
	}
}

// prefixLength puts the length of out[start:] before it.
func prefixLength(out []byte, start int) []byte {
	var room [binary.MaxVarintLen64]byte
	return slices.Insert(out, start, protowire.AppendVarint(room[:0], uint64(len(out)-start))...)
}
