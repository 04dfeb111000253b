package lazy

import "github.com/dop251/goja"

// Kind says what a Token is.
type Kind uint8

// The kinds.
const (
	Scalar Kind = iota // for the format to decode
	Text               // a string that stands in the data as it is
	Array
	Object
)

// Token is one value or key of a Document.
type Token struct {
	Kind Kind
	// A scalar or text is Data[Start:End]. An array or object holds the tokens that follow it,
	// up to the one at End, and Start is the number of its members.
	Start, End uint32
}

// Format decodes the scalars of a Document. They are known to be well formed.
type Format interface {
	Value(b *Builder, scalar string) goja.Value
	Key(scalar string) string
}

// Document is JSON or MessagePack that has been checked, with the place of each value. Runtimes can share one.
type Document struct {
	Data   string
	Tokens []Token
	Format Format
}

// Value returns the whole of the document.
func (d *Document) Value(b *Builder) goja.Value { return d.value(b, 0) }

func (d *Document) value(b *Builder, at uint32) goja.Value {
	switch token := d.Tokens[at]; token.Kind {
	case Scalar:
		return d.Format.Value(b, d.Data[token.Start:token.End])
	case Text:
		return b.String(d.Data[token.Start:token.End])
	case Array:
		return b.Array(d.members(at), int(token.End-at))
	default:
		return b.Object(b.VM.NewObject(), d.members(at), int(token.End-at))
	}
}

// Keys returns the keys of a document that is an object.
func (d *Document) Keys() (keys []string) {
	if d.Tokens[0].Kind != Object {
		return nil
	}
	root := d.members(0)
	for i := range root.Len() {
		keys = append(keys, root.Key(i))
	}
	return keys
}

// members is an array or object of a document.
type members struct {
	document *Document
	values   []uint32 // the token of each; in an object, the one before it is its key
}

func (d *Document) members(container uint32) *members {
	m := &members{document: d, values: make([]uint32, d.Tokens[container].Start)}
	keyed, at := d.Tokens[container].Kind == Object, container+1
	for i := range m.values {
		if keyed {
			at++
		}
		m.values[i] = at
		if token := d.Tokens[at]; token.Kind == Array || token.Kind == Object {
			at = token.End
		} else {
			at++
		}
	}
	return m
}

func (m *members) Len() int { return len(m.values) }

func (m *members) Value(b *Builder, i int) goja.Value { return m.document.value(b, m.values[i]) }

func (m *members) Key(i int) string {
	token := m.document.Tokens[m.values[i]-1]
	key := m.document.Data[token.Start:token.End]
	if token.Kind == Text {
		return key
	}
	return m.document.Format.Key(key)
}
