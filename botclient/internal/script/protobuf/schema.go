// Package protobuf converts between Protocol Buffers and JavaScript values, by a schema that is read at run time.
package protobuf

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

	"github.com/arena/arena/internal/text/suggest"
)

// maxDepth is the nesting that Google's C++ and Java parsers allow.
const maxDepth = 100

// Schema is the message types of a .proto file and its imports. Runtimes can share one.
type Schema struct {
	types map[string]*Type
}

// Type is a message type. It holds what the descriptors say in a form that is quick to read.
type Type struct {
	Name     string
	fields   []*field // by rising number
	small    []*field // at their numbers, for those that nearly all fields have
	byName   map[string]*field
	oneofs   []oneof
	required []*field
}

type oneof struct {
	name    string
	members []*field
}

type field struct {
	name       string // in camelCase
	index      int    // in Type.fields
	number     protowire.Number
	kind       protoreflect.Kind
	wire       protowire.Type // of one value
	message    *Type          // nil for a scalar; for a map, its entry
	oneof      int            // from 1; 0 for none
	repeated   bool
	isMap      bool
	presence   bool // unset differs from the default
	descriptor protoreflect.FieldDescriptor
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
	t := &Type{Name: name, byName: map[string]*field{}}
	s.types[name] = t // before its fields, which may lead back to it
	for i := range message.Fields().Len() {
		t.fields = append(t.fields, s.newField(message.Fields().Get(i)))
	}
	slices.SortFunc(t.fields, func(a, b *field) int { return cmp.Compare(a.number, b.number) })
	for i, f := range t.fields {
		f.index = i
		t.index(f)
	}
	return t
}

func (t *Type) index(f *field) {
	const smallNumbers = 256
	t.byName[f.name] = f
	if f.number < smallNumbers {
		t.small = append(t.small, make([]*field, int(f.number)-len(t.small))...)
		t.small = append(t.small, f)
	}
	if f.descriptor.Cardinality() == protoreflect.Required {
		t.required = append(t.required, f)
	}
	if group := f.descriptor.ContainingOneof(); group != nil && !group.IsSynthetic() {
		name := camelCase(string(group.Name()))
		if !t.hasOneof(name) {
			t.oneofs = append(t.oneofs, oneof{name: name})
		}
		i := slices.IndexFunc(t.oneofs, func(o oneof) bool { return o.name == name })
		t.oneofs[i].members = append(t.oneofs[i].members, f)
		f.oneof = i + 1
	}
}

func (t *Type) hasOneof(name string) bool {
	return slices.ContainsFunc(t.oneofs, func(o oneof) bool { return o.name == name })
}

func (s *Schema) newField(d protoreflect.FieldDescriptor) *field {
	f := &field{
		name: camelCase(string(d.Name())), number: d.Number(), kind: d.Kind(), wire: wireType(d.Kind()), descriptor: d,
		repeated: d.Cardinality() == protoreflect.Repeated, isMap: d.IsMap(), presence: d.HasPresence(),
	}
	if d.Message() != nil {
		f.message = s.add(d.Message())
	}
	return f
}

// find returns the field that a tag stands for, or nil. A known number with another wire type is an unknown field.
func (t *Type) find(number protowire.Number, wire protowire.Type) (f *field) {
	if int(number) < len(t.small) {
		f = t.small[number]
	} else {
		f = t.search(number)
	}
	if f == nil || (wire != f.wire && !f.packedIn(wire)) {
		return nil
	}
	return f
}

func (t *Type) search(number protowire.Number) *field {
	i, found := slices.BinarySearchFunc(t.fields, number, func(f *field, n protowire.Number) int { return cmp.Compare(f.number, n) })
	if !found {
		return nil
	}
	return t.fields[i]
}

// packedIn reports whether a record of this wire type holds several values of f.
func (f *field) packedIn(wire protowire.Type) bool {
	return wire == protowire.BytesType && f.repeated && f.wire != protowire.BytesType && f.message == nil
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
