package lazy

import "github.com/arena/arena/botclient/internal/script/scan"

// Fields asks to hear of the strings and numbers that lie, at any depth, under certain keys.
type Fields struct {
	Wants func(key string) bool
	Read  func(key, text string) // is called when a script reads one, so what it never reads costs nothing
}

// Reporting returns the same document, but one that tells fields of what is read from it.
func (d *Document) Reporting(fields Fields) *Document {
	reporting := *d
	reporting.fields = &fields
	return &reporting
}

// inside returns the document as the value of a key sees it.
func (d *Document) inside(key string) *Document {
	if !d.fields.Wants(key) {
		return d
	}
	inner := *d
	inner.under = key
	return &inner
}

func (d *Document) report(token scan.Token) {
	text := d.scanned.Raw(token)
	if value := d.scanned.Value(token); value.Kind == scan.String {
		text = value.Text
	}
	d.fields.Read(d.under, text)
}
