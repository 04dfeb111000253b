package display

import (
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

// Paint colours a result word such as PASS or FAIL, if colour is on.
func Paint(result string, colour bool) string {
	if !colour {
		return result
	}
	code := "33"
	switch result {
	case "PASS":
		code = "32"
	case "FAIL":
		code = "31"
	}
	return "\x1b[1;" + code + "m" + result + "\x1b[0m"
}
