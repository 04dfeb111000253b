// Package table reads a CSV file as spreadsheets save it, and shows it to scripts as an array of objects.
package table

import (
	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/lazy"
)

// Table is the rows of a CSV file. It holds no pointer for a cell, so it costs the garbage collector nothing. Runtimes can share one.
type Table struct {
	Header []string
	Cells  string   // all of them, row by row
	Ends   []uint32 // of each cell
}

// Rows returns the array of a runtime's own, which makes a row's object when that is read.
func (t *Table) Rows(b *lazy.Builder) goja.Value { return b.Array((*rows)(t), (*rows)(t).Len()) }

type rows Table

func (r *rows) Len() int { return len(r.Ends) / len(r.Header) }

func (r *rows) Value(b *lazy.Builder, i int) goja.Value {
	return b.Object(b.ObjectPrototype, row{table: (*Table)(r), first: i * len(r.Header)}, 0)
}

type row struct {
	table *Table
	first int // its first cell
}

func (r row) Len() int              { return len(r.table.Header) }
func (r row) Key(column int) string { return r.table.Header[column] }

func (r row) Value(b *lazy.Builder, column int) goja.Value {
	cell, start := r.first+column, uint32(0)
	if cell > 0 {
		start = r.table.Ends[cell-1]
	}
	return b.VM.ToValue(r.table.Cells[start:r.table.Ends[cell]])
}
