// Package scan checks JSON and MessagePack, and finds the values in them without building any.
//
// One pass checks a whole message, and notes where each array and object ends. A reader can then step over them at once.
package scan

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// MaxDepth bounds the nesting of a Document, and so the stack of whatever reads it.
const MaxDepth = 10_000

// ErrTooDeep is a scan's error past MaxDepth.
var ErrTooDeep = fmt.Errorf("it is nested over %d deep", MaxDepth)

var errTooLong = errors.New("it is over 4 GiB")

// Token is one value or key of a Document.
type Token struct {
	// Kind is Array, Object, String for text that stands in the data as it is, or else Encoded.
	Kind Kind
	// The token is data[Start:End]. That leaves out a String's quotes or header.
	Start, End uint32
	place      uint32 // of an array or object, among the containers
}

// container is an array or object.
type container struct {
	first, end uint32 // the offsets of its first member, and of what follows it
	members    uint32
	next       uint32 // the place of the first container that is not inside it
}

// Document is a message that has been checked. Each scan replaces what it held, and reuses its memory.
type Document struct {
	data       string
	containers []container // in the order in which they begin
	isJSON     bool
	tooDeep    bool // the scan of JSON stopped at MaxDepth
}

// reset lets go of the room that a huge message took.
func (d *Document) reset(data string, isJSON bool) {
	const mostKept = 1 << 16
	if cap(d.containers) > mostKept {
		d.containers = nil
	}
	d.data, d.containers, d.isJSON, d.tooDeep = data, d.containers[:0], isJSON, false
}

// open adds a container whose members begin at first, and returns its place.
func (d *Document) open(first int) (place int) {
	d.containers = append(d.containers, container{first: uint32(first)})
	return len(d.containers) - 1
}

// close ends the container that open gave place for.
func (d *Document) close(place, members, end int) {
	c := &d.containers[place]
	c.members, c.end, c.next = uint32(members), uint32(end), uint32(len(d.containers))
}

// Clone returns a copy that later scans leave alone. Runtimes can share one.
func (d *Document) Clone() Document {
	return Document{data: d.data, containers: slices.Clone(d.containers), isJSON: d.isJSON}
}

// Root returns the outermost value.
func (d *Document) Root() Token { return (&Members{document: d}).Next() }

// Raw returns a token as it stands in the data.
func (d *Document) Raw(token Token) string { return d.data[token.Start:token.End] }

// Value decodes a token. Of an array or object it gives only the kind.
func (d *Document) Value(token Token) Value {
	switch {
	case token.Kind == String:
		return Text(d.Raw(token))
	case token.Kind != Encoded:
		return Value{Kind: token.Kind}
	case d.isJSON:
		return jsonValue(d.Raw(token))
	default:
		return messagePackValue(Bytes(d.Raw(token)))
	}
}

// Key decodes an object's key. In MessagePack that may be a number, a boolean or null too.
func (d *Document) Key(token Token) Value {
	key := d.Value(token)
	if key.Kind == Binary || key.Kind == Extension || key.Kind == Array || key.Kind == Object {
		return Text(messagePackKey(key, d.Raw(token)))
	}
	return key
}

// Len counts the elements of an array, or the properties of an object.
func (d *Document) Len(of Token) int { return int(d.containers[of.place].members) }

// Nested counts the arrays and objects directly in one, up to a limit.
func (d *Document) Nested(of Token, limit int) (count int) {
	for inner := of.place + 1; inner < d.containers[of.place].next && count < limit; inner = d.containers[inner].next {
		count++
	}
	return count
}

// Members reads the tokens in an array or object.
type Members struct {
	document  *Document
	at, inner uint32 // the offset of the next token, and the place of the next container
}

// Members returns a reader of an array's Len elements, or of an object's keys and values in turn.
func (d *Document) Members(of Token) Members {
	return Members{document: d, at: d.containers[of.place].first, inner: of.place + 1}
}

// Next must not be called past the last token.
func (m *Members) Next() (token Token) {
	d := m.document
	if d.isJSON {
		token, m.at = nextJSON(d.data, m.at)
	} else {
		token, m.at = nextMessagePack(d.data, m.at)
	}
	if token.Kind == Array || token.Kind == Object {
		c := &d.containers[m.inner]
		token.place, token.End = m.inner, c.end
		m.at, m.inner = c.end, c.next
	}
	return token
}

// Bytes views text as bytes without a copy. They must not be written to.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// View views data as text without a copy. The text is valid until data changes.
func View(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
