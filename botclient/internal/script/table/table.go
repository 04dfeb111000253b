// Package table reads a CSV file as spreadsheets save it, and shows it to scripts as an array of objects.
package table

import (
	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/internal/text/secret"
)

// Table is the rows of a CSV file. It holds no pointer for a cell, so it costs the garbage collector nothing. Runtimes can share one.
type Table struct {
	Header []string
	Cells  string   // all of them, row by row
	Ends   []uint32 // of each cell
}

// Rows returns the array of a runtime's own, which makes a row's object when that is read.
// Passwords go into secrets as they are read, so the rows that no bot uses cost nothing.
func (t *Table) Rows(b *lazy.Builder, prototype *goja.Object, secrets secret.Mask) goja.Value {
	r := &rows{Table: t, prototype: prototype, secrets: secrets}
	for _, name := range t.Header {
		r.isSecret = append(r.isSecret, secret.IsSecretField(name))
	}
	return b.Array(r, r.Len())
}

type rows struct {
	*Table
	prototype *goja.Object // of each row
	secrets   secret.Mask
	isSecret  []bool // by column
}

func (r *rows) Len() int { return len(r.Ends) / len(r.Header) }

func (r *rows) Value(b *lazy.Builder, i int) goja.Value {
	return b.Object(r.prototype, row{table: r, first: i * len(r.Header)}, 0)
}

type row struct {
	table *rows
	first int // its first cell
}

func (r row) Len() int              { return len(r.table.Header) }
func (r row) Key(column int) string { return r.table.Header[column] }

func (r row) Value(b *lazy.Builder, column int) goja.Value {
	cell, start := r.first+column, uint32(0)
	if cell > 0 {
		start = r.table.Ends[cell-1]
	}
	text := r.table.Cells[start:r.table.Ends[cell]]
	if r.table.isSecret[column] {
		r.table.secrets.AddField(r.Key(column), text)
	}
	return b.VM.ToValue(text)
}
