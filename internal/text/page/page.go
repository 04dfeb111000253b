// Package page lays out a result as text, Markdown or HTML. It knows nothing of
// runs. Every string in a [Page] is plain text, which each format escapes in its own way.
package page

// Page is a verdict and the evidence for it.
type Page struct {
	Title    string // the name of what was run, and when; a terminal does without
	Verdict  string
	IsFigure bool // Verdict is a figure with its own label, as in "Capacity: 82 bots", and the first reason completes it
	Tone     Tone
	Reasons  []string // paragraphs on why; the first is the one to read
	Points   []string // a list of the particulars
	Notes    []string // what is worth knowing, but is no part of the verdict
	Subject  string   // what was run
	Sections []Section
	// Live makes the HTML keep itself up to date from its own URL. assets/live.js says how.
	Live bool
}

// Heading is the verdict with the title.
func (p Page) Heading() string {
	switch {
	case p.Title == "":
		return p.Verdict
	case p.IsFigure:
		return p.Verdict + " (" + p.Title + ")"
	default:
		return p.Verdict + ": " + p.Title
	}
}

// Tone is the colour of a result.
type Tone string

// The tones. Only Good is green.
const (
	Plain  Tone = ""
	Good   Tone = "good"
	Bad    Tone = "bad"
	Unsure Tone = "unsure"
)

// Section is a heading and what stands under it. Only HTML has charts.
type Section struct {
	Title  string
	Note   string // for HTML alone: how to read the charts
	Charts []Chart
	Table  Table
	Text   string   // a sentence under the table
	Lines  []string // shown as they are, such as a log
	Detail bool     // too much for a terminal, and folded in Markdown
}

func (s Section) hasText() bool { return len(s.Table.Rows) > 0 || s.Text != "" || len(s.Lines) > 0 }

func each(texts []string, escape func(string) string) []string {
	escaped := make([]string, len(texts))
	for i, text := range texts {
		escaped[i] = escape(text)
	}
	return escaped
}
