// Package protoscan checks Protocol Buffers by a schema that is read at run time, and finds the values in them.
package protoscan

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/arena/arena/botclient/internal/script/scan"
	"github.com/arena/arena/internal/text/suggest"
)

// MaxDepth is the nesting that Google's C++ and Java parsers allow.
const MaxDepth = 100

// Schema is the message types of a .proto file and its imports. Runtimes can share one.
type Schema struct {
	types map[string]*Type
}

// Type is a message type. It holds what the descriptors say in a form that is quick to read.
type Type struct {
	Name     string
	Fields   []*Field // by rising number
	small    []*Field // at their numbers, for those that nearly all fields have
	ByName   map[string]*Field
	Oneofs   []Oneof
	Required []*Field
}

// Oneof is a set of fields of which a message has at most one.
type Oneof struct {
	Name    string
	Members []*Field
}

// Field is a field of a Type.
type Field struct {
	Name       string // in camelCase
	index      int    // in Type.Fields
	Number     protowire.Number
	Kind       protoreflect.Kind
	Wire       protowire.Type // of one value
	Message    *Type          // nil for a scalar; for a map, its entry
	Oneof      int            // from 1; 0 for none
	Repeated   bool
	IsMap      bool
	Presence   bool // unset differs from the default
	Default    scan.Value
	Descriptor protoreflect.FieldDescriptor
}

// NewSchema reads a FileDescriptorSet.
func NewSchema(descriptors []byte) (*Schema, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(descriptors, &set); err != nil {
		return nil, err
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		return nil, err
	}
	s := &Schema{types: map[string]*Type{}}
	for file := range files.RangeFiles {
		s.addAll(file.Messages())
	}
	return s, nil
}

// Type finds a message type by its full name.
func (s *Schema) Type(name string) (*Type, error) {
	if t := s.types[strings.TrimPrefix(name, ".")]; t != nil {
		return t, nil
	}
	names := slices.Sorted(maps.Keys(s.types))
	if len(names) == 0 {
		return nil, fmt.Errorf("the schema has no message %.80q, nor any other", name)
	}
	if i := slices.IndexFunc(names, func(full string) bool { return strings.HasSuffix(full, "."+name) }); i >= 0 {
		names = names[i : i+1]
	}
	return nil, fmt.Errorf("the schema has no message %.80q: %.300s", name, suggest.Among(name, names))
}

func (s *Schema) addAll(messages protoreflect.MessageDescriptors) {
	for i := range messages.Len() {
		s.add(messages.Get(i))
		s.addAll(messages.Get(i).Messages())
	}
}

func (s *Schema) add(message protoreflect.MessageDescriptor) *Type {
	name := string(message.FullName())
	if known := s.types[name]; known != nil {
		return known
	}
	t := &Type{Name: name, ByName: map[string]*Field{}}
	s.types[name] = t // before its fields, which may lead back to it
	for i := range message.Fields().Len() {
		t.Fields = append(t.Fields, s.newField(message.Fields().Get(i)))
	}
	slices.SortFunc(t.Fields, func(a, b *Field) int { return cmp.Compare(a.Number, b.Number) })
	for i, f := range t.Fields {
		f.index = i
		t.index(f)
	}
	return t
}

func (t *Type) index(f *Field) {
	const smallNumbers = 256
	t.ByName[f.Name] = f
	if f.Number < smallNumbers {
		t.small = append(t.small, make([]*Field, int(f.Number)-len(t.small))...)
		t.small = append(t.small, f)
	}
	if f.Descriptor.Cardinality() == protoreflect.Required {
		t.Required = append(t.Required, f)
	}
	if group := f.Descriptor.ContainingOneof(); group != nil && !group.IsSynthetic() {
		name := camelCase(string(group.Name()))
		if !t.HasOneof(name) {
			t.Oneofs = append(t.Oneofs, Oneof{Name: name})
		}
		i := slices.IndexFunc(t.Oneofs, func(o Oneof) bool { return o.Name == name })
		t.Oneofs[i].Members = append(t.Oneofs[i].Members, f)
		f.Oneof = i + 1
	}
}

// NoField is the error for a name that no field of t has.
func (t *Type) NoField(name string) error {
	if len(t.Fields) == 0 {
		return fmt.Errorf("%s has no field %.40q, nor any other", t.Name, name)
	}
	return fmt.Errorf("%s has no field %.40q: %.300s", t.Name, name, suggest.Among(name, slices.Sorted(maps.Keys(t.ByName))))
}

// HasOneof reports whether one of t's oneofs has this name.
func (t *Type) HasOneof(name string) bool {
	return slices.ContainsFunc(t.Oneofs, func(o Oneof) bool { return o.Name == name })
}

func (s *Schema) newField(d protoreflect.FieldDescriptor) *Field {
	f := &Field{
		Name: camelCase(string(d.Name())), Number: d.Number(), Kind: d.Kind(), Wire: wireType(d.Kind()), Descriptor: d,
		Repeated: d.Cardinality() == protoreflect.Repeated, IsMap: d.IsMap(), Presence: d.HasPresence(), Default: defaultOf(d),
	}
	f.Default.Unset = f.Presence && !d.ContainingMessage().IsMapEntry()
	if d.Message() != nil {
		f.Message = s.add(d.Message())
	}
	return f
}

func (t *Type) search(number protowire.Number) *Field {
	i, found := slices.BinarySearchFunc(t.Fields, number, func(f *Field, n protowire.Number) int { return cmp.Compare(f.Number, n) })
	if !found {
		return nil
	}
	return t.Fields[i]
}

// packedIn reports whether a record of this wire type holds several values of f.
func (f *Field) packedIn(wire protowire.Type) bool {
	return wire == protowire.BytesType && f.Repeated && f.Wire != protowire.BytesType && f.Message == nil
}

func wireType(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	default:
		return protowire.VarintType
	}
}

var wordBreak = regexp.MustCompile(`_[a-z]`)

// camelCase names a field as protobufjs does, so that code written for it reads the same names.
func camelCase(name string) string {
	return name[:1] + wordBreak.ReplaceAllStringFunc(name[1:], func(s string) string { return strings.ToUpper(s[1:]) })
}
