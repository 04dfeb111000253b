package field

import (
	"fmt"
	"math"
	"slices"

	"github.com/arena/arena/botclient/internal/script/protoscan"
	"github.com/arena/arena/botclient/internal/script/scan"
)

// Protobuf returns the Codec of a message type. Paths name fields as the script's decoder does, in camelCase.
func Protobuf(t *protoscan.Type) Codec { return &protobufCodec{root: t} }

type protobufCodec struct {
	root    *protoscan.Type
	message []byte
	spans   []protoscan.Span // holds the values of each place that a path has passed
}

// resolvedField is what a step names in a message type. It is empty for a step into a list or a map.
type resolvedField struct {
	field *protoscan.Field
	oneof *protoscan.Oneof
}

// place is how far a path has got. The zero place is one that the message lacks.
type place struct {
	field *protoscan.Field
	// A list or a map has a value for each element. Of other fields' values the last counts, except that messages merge.
	values     []protoscan.Span
	whole      bool       // it is a list or a map, and not one of its elements
	isMapValue bool       // it is there even with no values
	chosen     scan.Value // the name of a oneof's member, which is in no field
}

func (c *protobufCodec) Name() string { return c.root.Name }

func (c *protobufCodec) Resolve(path Path) error { return resolve(c.root, c.root.Name, path) }

// resolve follows a path through t, which is nil for a scalar. name is where the path begins.
func resolve(t *protoscan.Type, name string, path Path) error {
	if len(path) == 0 {
		return nil
	}
	step, rest := &path[0], path[1:]
	switch {
	case t == nil:
		return fmt.Errorf("%s is not a message, so the path must end there", name)
	case step.where != nil:
		return fmt.Errorf("%s is not a list, so it cannot be searched", name)
	}
	if i := slices.IndexFunc(t.Oneofs, func(o protoscan.Oneof) bool { return o.Name == step.key }); i >= 0 {
		step.resolved.oneof = &t.Oneofs[i]
		return resolve(nil, "the oneof "+step.key, rest)
	}
	f := t.ByName[step.key]
	step.resolved.field = f
	switch {
	case f == nil:
		return t.NoField(step.key)
	case !f.Repeated || len(rest) == 0:
		return resolve(f.Message, f.Name, rest)
	case f.IsMap && rest[0].where != nil:
		return fmt.Errorf("%s is a map, so the next step must be a key", f.Name)
	case f.IsMap:
		return resolve(f.Message.Fields[1].Message, "a value of "+f.Name, rest[1:])
	}
	if _, ok := rest[0].position(math.MaxInt32); !ok && rest[0].where == nil {
		return fmt.Errorf("%s is a list, so the next step must be a position such as 0, or a search such as { id: 7 }", f.Name)
	}
	for _, condition := range rest[0].where {
		if err := resolve(f.Message, "an element of "+f.Name, condition.Path); err != nil {
			return err
		}
	}
	return resolve(f.Message, "an element of "+f.Name, rest[1:])
}

func (c *protobufCodec) Read(message []byte) error {
	c.message = message
	return c.root.Check(message)
}

func (c *protobufCodec) Get(path Path) scan.Value { return c.value(c.findFromRoot(path)) }

// Set lets n wrap in a field that is too small for it.
func (c *protobufCodec) Set(out []byte, path Path, n int64) ([]byte, bool) {
	at := c.findFromRoot(path)
	if len(at.values) == 0 || c.value(at).Kind != scan.Number {
		return out, false
	}
	return c.root.ReplaceNumber(out, c.message, at.values[len(at.values)-1], n), true
}

func (c *protobufCodec) findFromRoot(path Path) place {
	c.spans = append(c.spans[:0], protoscan.Span{End: uint32(len(c.message))})
	return c.find(c.root, place{values: c.spans}, path)
}

// find follows a path from a place that holds a message of type t.
func (c *protobufCodec) find(t *protoscan.Type, at place, path Path) place {
	for i := range path {
		switch step := &path[i]; {
		case len(at.values) == 0 && !at.isMapValue:
			return place{}
		case at.whole && at.field.IsMap:
			at = c.entry(at, step)
		case at.whole:
			at = c.element(at, step)
		case step.resolved.oneof != nil:
			return place{chosen: t.Chosen(c.message, at.values, step.resolved.oneof)}
		default:
			at = c.field(t, at.values, step.resolved.field)
		}
		if at.field != nil {
			t = at.field.Message
		}
	}
	return at
}

func (c *protobufCodec) field(t *protoscan.Type, parts []protoscan.Span, f *protoscan.Field) place {
	start := len(c.spans)
	c.spans = t.AppendValues(c.spans, c.message, parts, f)
	return place{field: f, values: c.spans[start:], whole: f.Repeated}
}

func (c *protobufCodec) element(list place, step *Step) place {
	if i, ok := step.position(len(list.values)); ok {
		return place{field: list.field, values: list.values[i : i+1]}
	}
	for i := 0; i < len(list.values) && step.where != nil; i++ {
		if element := (place{field: list.field, values: list.values[i : i+1]}); c.meets(element, step.where) {
			return element
		}
	}
	return place{}
}

func (c *protobufCodec) meets(element place, where []Condition) bool {
	for i := range where {
		kept := len(c.spans)
		found := c.value(c.find(element.field.Message, element, where[i].Path))
		if c.spans = c.spans[:kept]; !where[i].Accepts(found) {
			return false
		}
	}
	return true
}

// entry takes the last of two with the same key, as the decoders do.
func (c *protobufCodec) entry(entries place, step *Step) place {
	pair := entries.field.Message
	for i := range slices.Backward(entries.values) {
		entry, kept := entries.values[i:i+1], len(c.spans)
		key := c.value(c.field(pair, entry, pair.Fields[0]))
		if c.spans = c.spans[:kept]; step.names(key) {
			found := c.field(pair, entry, pair.Fields[1])
			found.isMapValue = true
			return found
		}
	}
	return place{}
}

func (c *protobufCodec) value(at place) scan.Value {
	switch {
	case at.field == nil:
		return at.chosen
	case at.whole && !at.field.IsMap:
		return scan.Value{Kind: scan.Array}
	case at.whole || (at.isMapValue && at.field.Message != nil):
		return scan.Value{Kind: scan.Object}
	case len(at.values) == 0:
		return at.field.Default
	default:
		return at.field.Value(at.values[len(at.values)-1].Of(c.message))
	}
}
