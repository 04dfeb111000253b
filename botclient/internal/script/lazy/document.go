package lazy

import (
	"slices"

	"github.com/dop251/goja"
)

// MaxDepth bounds the nesting of a Document, and so the stack of whatever reads it.
const MaxDepth = 10_000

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
	// A scalar or text is data[Start:End]. For an array or object, a Document keeps its place among the containers in Start.
	Start, End uint32
}

// Format reads data that is known to be well formed.
type Format interface {
	// Next returns the first token from at on, and where it ends. Of an array or object it gives only the kind.
	Next(data string, at uint32) (token Token, end uint32)
	Value(b *Builder, scalar string) goja.Value
	Key(scalar string) string
}

// container is an array or object. Knowing where each ends, a reader can step over it at once.
type container struct {
	first, end uint32 // the offsets of its first member, and of what follows it
	members    uint32
	next       uint32 // the place of the first container that is not inside it
}

// Index collects the containers of some data while a format checks it. It can be used again and again.
type Index struct {
	containers []container
	tooDeep    bool // the check stopped at MaxDepth
}

// Open adds a container whose members begin at first, and returns its place.
func (x *Index) Open(first int) (place int) {
	x.containers = append(x.containers, container{first: uint32(first)})
	return len(x.containers) - 1
}

// Close ends the container that Open gave place for.
func (x *Index) Close(place, members, end int) {
	c := &x.containers[place]
	c.members, c.end, c.next = uint32(members), uint32(end), uint32(len(x.containers))
}

// Reset empties x. It lets go of the room that a huge message took.
func (x *Index) Reset() {
	const mostKept = 1 << 16
	x.containers, x.tooDeep = x.containers[:0], false
	if cap(x.containers) > mostKept {
		x.containers = nil
	}
}

// Document returns the data that x now describes, which must be under 4 GiB.
func (x *Index) Document(data string, format Format) *Document {
	return &Document{data: data, containers: slices.Clone(x.containers), format: format}
}

// Document is JSON or MessagePack that has been checked. Runtimes can share one.
type Document struct {
	data       string
	containers []container // in the order in which they begin
	format     Format
}

// Value returns the whole of the document.
func (d *Document) Value(b *Builder) goja.Value {
	root, _ := d.format.Next(d.data, 0)
	return d.value(b, root)
}

// Keys returns the keys of a document that is an object.
func (d *Document) Keys() (keys []string) {
	root, _ := d.format.Next(d.data, 0)
	if root.Kind != Object {
		return nil
	}
	m := d.members(root)
	for i := range m.Len() {
		keys = append(keys, m.Key(i))
	}
	return keys
}

func (d *Document) value(b *Builder, token Token) goja.Value {
	switch token.Kind {
	case Scalar:
		return d.format.Value(b, d.data[token.Start:token.End])
	case Text:
		return b.String(d.data[token.Start:token.End])
	case Array:
		return b.Array(d.members(token), d.nested(token.Start))
	default:
		return b.Object(b.ObjectPrototype, d.members(token), d.nested(token.Start))
	}
}

// nested counts the containers directly in one, as far as the count matters.
func (d *Document) nested(place uint32) (count int) {
	for inner := place + 1; inner < d.containers[place].next && count < eagerWeight; inner = d.containers[inner].next {
		count++
	}
	return count
}

// members is an array or object of a document.
type members struct {
	document *Document
	place    uint32
	stride   uint32  // the tokens of a member: its value, after its key if it has one
	tokens   []Token // read when the first is needed
}

func (d *Document) members(of Token) *members {
	m := &members{document: d, place: of.Start, stride: 1}
	if of.Kind == Object {
		m.stride = 2
	}
	return m
}

func (m *members) token(i int) Token {
	if m.tokens == nil {
		m.read()
	}
	return m.tokens[i]
}

func (m *members) read() {
	d := m.document
	m.tokens = make([]Token, d.containers[m.place].members*m.stride)
	at, inner := d.containers[m.place].first, m.place+1
	for i := range m.tokens {
		token := &m.tokens[i]
		*token, at = d.format.Next(d.data, at)
		if token.Kind == Array || token.Kind == Object {
			token.Start = inner
			at, inner = d.containers[inner].end, d.containers[inner].next
		}
	}
}

func (m *members) Len() int { return int(m.document.containers[m.place].members) }

func (m *members) Value(b *Builder, i int) goja.Value {
	return m.document.value(b, m.token((i+1)*int(m.stride)-1))
}

func (m *members) Key(i int) string {
	token := m.token(2 * i)
	key := m.document.data[token.Start:token.End]
	if token.Kind == Text {
		return key
	}
	return m.document.format.Key(key)
}
