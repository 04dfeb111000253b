package display

import (
	"cmp"
	"io"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
)

// Table writes rows under a header. align has a letter for each column: l or r.
// Cells are written as they are, so foreign text must be Printable already.
func Table(w io.Writer, align string, header []string, rows [][]string) error {
	alignment := make(tw.Alignment, len(align))
	for i, letter := range align {
		alignment[i] = tw.AlignLeft
		if letter == 'r' {
			alignment[i] = tw.AlignRight
		}
	}
	table := tablewriter.NewTable(w, tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithAlignment(alignment))
	table.Header(header)
	if err := table.Bulk(rows); err != nil {
		return err
	}
	return table.Render()
}

// Colour is a terminal's colour code.
type Colour string

// The colours of results.
const (
	Green  Colour = "32"
	Red    Colour = "31"
	Yellow Colour = "33"
)

// Paint gives text the colour c, if there is one and colour is on.
func (c Colour) Paint(text string, on bool) string {
	if !on || c == "" {
		return text
	}
	return "\x1b[1;" + string(c) + "m" + text + "\x1b[0m"
}

// Paint colours a result word such as PASS or FAIL, if colour is on.
func Paint(result string, on bool) string {
	return cmp.Or(map[string]Colour{"PASS": Green, "FAIL": Red}[result], Yellow).Paint(result, on)
}
