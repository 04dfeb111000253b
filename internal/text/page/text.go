package page

import (
	"bytes"
	"fmt"
	"io"

	"github.com/arena/arena/internal/text/display"
)

// WriteText writes the page for a terminal, where the verdict comes last.
func (p Page) WriteText(w io.Writer, colour bool) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s\n\n", display.Printable(p.Subject))
	for _, s := range p.Sections {
		if s.Detail {
			continue
		}
		if err := s.Table.WriteText(&out, colour); err != nil {
			return err
		}
		if s.Text != "" {
			fmt.Fprintln(&out, display.Printable(s.Text))
		}
		if len(s.Lines) > 0 {
			fmt.Fprintf(&out, "\n%s:\n", display.Printable(s.Title))
			indent(&out, s.Lines...)
		}
	}
	verdict, reasons := colours[p.Tone].Paint(display.Printable(p.Verdict), colour), p.Reasons
	if p.IsFigure {
		fmt.Fprintf(&out, "\n%s. %s\n", verdict, display.Printable(reasons[0]))
		reasons = reasons[1:]
	} else {
		fmt.Fprintf(&out, "\nVerdict: %s\n", verdict)
	}
	indent(&out, reasons...)
	indent(&out, each(p.Points, func(point string) string { return "- " + point })...)
	indent(&out, p.Notes...)
	_, err := out.WriteTo(w)
	return err
}

func indent(out *bytes.Buffer, lines ...string) {
	for _, line := range lines {
		fmt.Fprintf(out, "  %s\n", display.Printable(line))
	}
}

var colours = map[Tone]display.Colour{Good: display.Green, Bad: display.Red, Unsure: display.Yellow}
