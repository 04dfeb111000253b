package page

import (
	"io"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/arena/arena/internal/text/display"
)

// Table is left out if it has no rows.
type Table struct {
	Align  string // a letter for each column: l or r
	Header []string
	Rows   []Row
}

// Row is a line of a table. Its tone colours the last cell, and in HTML marks the whole row.
type Row struct {
	Cells []string
	Tone  Tone
}

// NewTable returns a table without rows.
func NewTable(align string, header ...string) Table { return Table{Align: align, Header: header} }

// Add appends a row.
func (t *Table) Add(tone Tone, cells ...string) { t.Rows = append(t.Rows, Row{cells, tone}) }

// WriteText draws the table for a terminal.
func (t Table) WriteText(w io.Writer, colour bool) error {
	return t.draw(w, renderer.NewBlueprint(), display.Printable, func(tone Tone, cell string) string {
		return colours[tone].Paint(cell, colour)
	})
}

func (t Table) writeMarkdown(w io.Writer) error {
	return t.draw(w, renderer.NewMarkdown(), escape, func(tone Tone, cell string) string { return signs[tone] + cell })
}

// draw passes every cell through escape, and the last of each row through mark too.
func (t Table) draw(w io.Writer, style tw.Renderer, escape func(string) string, mark func(Tone, string) string) error {
	if len(t.Rows) == 0 {
		return nil
	}
	var alignment tw.Alignment
	for _, letter := range t.Align {
		alignment = append(alignment, map[rune]tw.Align{'l': tw.AlignLeft, 'r': tw.AlignRight}[letter])
	}
	table := tablewriter.NewTable(w,
		tablewriter.WithRenderer(style), tablewriter.WithAlignment(alignment), tablewriter.WithHeaderAutoFormat(tw.Off))
	table.Header(each(t.Header, escape))
	for _, row := range t.Rows {
		cells := each(row.Cells, escape)
		cells[len(cells)-1] = mark(row.Tone, cells[len(cells)-1])
		if err := table.Append(cells); err != nil {
			return err
		}
	}
	return table.Render()
}
