package lazy

import (
	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/scan"
)

// Format turns a format's scalars into JavaScript's.
type Format interface {
	Value(b *Builder, scalar scan.Value) goja.Value
	// Key names a key that is no string.
	Key(scalar scan.Value) string
}

// Document is JSON or MessagePack that has been checked. Runtimes can share one.
type Document struct {
	scanned scan.Document
	format  Format
	fields  *Fields // nil unless it is Reporting
	under   string  // the key that fields wants, if this part of the document lies under one
}

// NewDocument takes a copy of scanned, whose data must never change.
func NewDocument(scanned *scan.Document, format Format) *Document {
	return &Document{scanned: scanned.Clone(), format: format}
}

// Value returns the whole of the document.
func (d *Document) Value(b *Builder) goja.Value { return d.value(b, d.scanned.Root()) }

// Keys returns the keys of a document that is an object.
func (d *Document) Keys() (keys []string) {
	root := d.scanned.Root()
	if root.Kind != scan.Object {
		return nil
	}
	m := &members{document: d, of: root}
	for i := range m.Len() {
		keys = append(keys, m.Key(i))
	}
	return keys
}

func (d *Document) value(b *Builder, token scan.Token) goja.Value {
	switch token.Kind {
	case scan.Array:
		return b.Array(&members{document: d, of: token}, d.scanned.Nested(token, eagerWeight))
	case scan.Object:
		return b.Object(b.ObjectPrototype, &members{document: d, of: token}, d.scanned.Nested(token, eagerWeight))
	default:
		if d.under != "" {
			d.report(token)
		}
		return d.format.Value(b, d.scanned.Value(token))
	}
}

// members is an array or object of a document.
type members struct {
	document *Document
	of       scan.Token
	tokens   []scan.Token // read when the first is needed
}

func (m *members) token(i int) scan.Token {
	if m.tokens == nil {
		m.read()
	}
	return m.tokens[i]
}

func (m *members) read() {
	count := m.Len()
	if m.of.Kind == scan.Object {
		count *= 2
	}
	m.tokens = make([]scan.Token, count)
	reader := m.document.scanned.Members(m.of)
	for i := range m.tokens {
		m.tokens[i] = reader.Next()
	}
}

func (m *members) Len() int { return m.document.scanned.Len(m.of) }

func (m *members) Value(b *Builder, i int) goja.Value {
	d := m.document
	if m.of.Kind == scan.Object {
		if d.fields != nil {
			d = d.inside(m.Key(i))
		}
		i = 2*i + 1
	}
	return d.value(b, m.token(i))
}

func (m *members) Key(i int) string {
	d, token := m.document, m.token(2*i)
	if token.Kind == scan.String {
		return d.scanned.Raw(token)
	}
	return d.format.Key(d.scanned.Key(token))
}
