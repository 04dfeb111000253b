// Package table draws a table for a terminal.
package table

import (
	"io"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// columns measures text as a terminal shows it: colour codes take no room, and some characters take two columns.
var columns = displaywidth.Options{ControlSequences: true}.String

// Write draws rows under a header. align has a letter for each column: l or r.
// Cells are written as they are, so foreign text must have been through display.Printable.
func Write(w io.Writer, align string, header []string, rows [][]string) error {
	widths := make([]int, len(align))
	for _, row := range slices.Concat([][]string{header}, rows) {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(cell))
		}
	}
	lines := []string{rule(widths, "┌", "┬", "┐"), line(widths, align, header), rule(widths, "├", "┼", "┤")}
	for _, row := range rows {
		lines = append(lines, line(widths, align, row))
	}
	lines = append(lines, rule(widths, "└", "┴", "┘"))
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

func rule(widths []int, left, joint, right string) string {
	parts := make([]string, len(widths))
	for i, width := range widths {
		parts[i] = strings.Repeat("─", width+2)
	}
	return left + strings.Join(parts, joint) + right
}

func line(widths []int, align string, row []string) string {
	cells := make([]string, len(widths))
	copy(cells, row)
	for i, cell := range cells {
		padding := strings.Repeat(" ", widths[i]-columns(cell))
		if align[i] == 'r' {
			cells[i] = padding + cell
		} else {
			cells[i] = cell + padding
		}
	}
	return "│ " + strings.Join(cells, " │ ") + " │"
}
