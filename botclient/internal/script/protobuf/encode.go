package protobuf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dop251/goja"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/protoscan"
)

// Encode returns an object's own properties as a message. It can run the script's getters, and so panic with their exceptions.
// It converts nothing as JavaScript would: the server would be blamed for how it answers a field that went out wrong.
func (c *Codec) Encode(t *protoscan.Type, value goja.Value) ([]byte, error) {
	return c.appendMessage(make([]byte, 0, 64), t, value, 0)
}

// setField is a field that an object has a value for.
type setField struct {
	field *protoscan.Field
	value goja.Value
}

func (c *Codec) appendMessage(out []byte, t *protoscan.Type, value goja.Value, depth int) ([]byte, error) {
	object, ok := value.(*goja.Object)
	if !ok || lazy.IsArray(object) {
		return nil, fmt.Errorf("a %s must be an object, not %s", t.Name, describe(value))
	}
	if depth > protoscan.MaxDepth {
		return nil, fmt.Errorf("%w: does it hold itself?", protoscan.ErrTooDeep)
	}
	set, err := setFields(t, object)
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
func setFields(t *protoscan.Type, object *goja.Object) ([]setField, error) {
	keys := object.Keys()
	set := make([]setField, 0, len(keys))
	for _, key := range keys {
		f, value := t.ByName[key], object.Get(key)
		switch {
		case absent(value) || (f == nil && t.HasOneof(key)):
			continue
		case f == nil:
			return nil, t.NoField(key)
		}
		if i := slices.IndexFunc(set, func(s setField) bool { return f.Oneof > 0 && s.field.Oneof == f.Oneof }); i >= 0 {
			return nil, fmt.Errorf("%s.%s is a oneof: give either %s or %s", t.Name, t.Oneofs[f.Oneof-1].Name, set[i].field.Name, key)
		}
		set = append(set, setField{f, value})
	}
	for _, f := range t.Required {
		if !slices.ContainsFunc(set, func(s setField) bool { return s.field == f }) {
			return nil, fmt.Errorf("%s.%s is required", t.Name, f.Name)
		}
	}
	slices.SortFunc(set, func(a, b setField) int { return cmp.Compare(a.field.Number, b.field.Number) })
	return set, nil
}

func (c *Codec) appendField(out []byte, f *protoscan.Field, value goja.Value, depth int) ([]byte, error) {
	if !f.Repeated {
		return c.appendSingular(out, f, value, depth)
	}
	object, ok := value.(*goja.Object)
	switch {
	case f.IsMap && ok && !lazy.IsArray(object):
		return c.appendMap(out, f, object, depth)
	case f.IsMap:
		return nil, wants(f, "an object or a Map", value)
	case !ok || (!lazy.IsArray(object) && !c.isTypedArray(object)):
		return nil, wants(f, "an array", value)
	default:
		return c.appendList(out, f, object, depth)
	}
}

func (c *Codec) isTypedArray(object *goja.Object) bool {
	_, isBytes := c.builder.AsBytes(object)
	return isBytes && goja.IsNumber(object.Get("length"))
}

func (c *Codec) appendSingular(out []byte, f *protoscan.Field, value goja.Value, depth int) ([]byte, error) {
	with, err := c.appendRecord(out, f, value, depth)
	if err != nil {
		return nil, err
	}
	// Every default is encoded as zeros, and no other value is.
	isDefault := !slices.ContainsFunc(with[len(out)+protowire.SizeTag(f.Number):], func(b byte) bool { return b != 0 })
	if isDefault && !f.Presence {
		return out, nil
	}
	return with, nil
}

func (c *Codec) appendList(out []byte, f *protoscan.Field, array *goja.Object, depth int) (_ []byte, err error) {
	length := lazy.Length(array)
	if length == 0 || !f.Descriptor.IsPacked() {
		for i := int64(0); i < length && err == nil; i++ {
			out, err = c.appendRecord(out, f, array.GetIdx(i), depth)
		}
		return out, err
	}
	out = protowire.AppendTag(out, f.Number, protowire.BytesType)
	start := len(out)
	for i := range length {
		out, err = c.appendScalar(out, f, array.GetIdx(i))
		if err != nil {
			return nil, err
		}
	}
	return protoscan.PrefixLength(out, start), nil
}

func (c *Codec) appendMap(out []byte, f *protoscan.Field, object *goja.Object, depth int) (_ []byte, err error) {
	keyField, valueField := f.Message.Fields[0], f.Message.Fields[1]
	for _, entry := range lazy.Entries(c.builder.VM, object) {
		out = protowire.AppendTag(out, f.Number, protowire.BytesType)
		start := len(out)
		out, err = c.appendRecord(out, keyField, c.mapKey(keyField, entry.Key), depth)
		if err == nil {
			out, err = c.appendRecord(out, valueField, entry.Value, depth+1)
		}
		if err != nil {
			return nil, err
		}
		out = protoscan.PrefixLength(out, start)
	}
	return out, nil
}

// mapKey undoes an object's turning of a boolean key into a string.
func (c *Codec) mapKey(f *protoscan.Field, key goja.Value) goja.Value {
	if text := key.String(); f.Kind == protoreflect.BoolKind && (text == "true" || text == "false") {
		return c.builder.VM.ToValue(text == "true")
	}
	return key
}

// appendRecord adds a tag and one value.
func (c *Codec) appendRecord(out []byte, f *protoscan.Field, value goja.Value, depth int) ([]byte, error) {
	out = protowire.AppendTag(out, f.Number, f.Wire)
	if f.Message == nil {
		return c.appendScalar(out, f, value)
	}
	start := len(out)
	out, err := c.appendMessage(out, f.Message, value, depth+1)
	switch {
	case err != nil:
		return nil, err
	case len(out) > lazy.MaxEncoded:
		return nil, lazy.ErrTooLarge
	case f.Wire == protowire.StartGroupType:
		return protowire.AppendTag(out, f.Number, protowire.EndGroupType), nil
	default:
		return protoscan.PrefixLength(out, start), nil
	}
}
