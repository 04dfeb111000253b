package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// WriteText writes the main tables and then the verdict, with ANSI colours if colour is set.
func (r *Report) WriteText(w io.Writer, colour bool) error {
	return r.page().WriteText(w, colour)
}

// WriteMarkdown writes the verdict and the tables, for a CI job's summary.
func (r *Report) WriteMarkdown(w io.Writer) error { return r.page().WriteMarkdown(w) }

// WriteHTML writes the verdict, the charts and the tables as one file that works offline.
func (r *Report) WriteHTML(w io.Writer) error {
	p := r.page()
	p.Sections = slices.Concat(r.search(), timeCharts(view{Report: r}), percentileCharts(view{Report: r}), r.tables())
	return p.WriteHTML(w)
}

func (r *Report) page() page.Page {
	return page.Page{
		Verdict:  string(r.Verdict),
		Tone:     r.Verdict.tone(),
		Answer:   r.answer(),
		Reasons:  r.Diagnosis,
		Points:   r.Findings,
		Subject:  r.subject(),
		Sections: slices.Concat(r.tables(), r.search()),
	}
}

func (r *Report) tables() []page.Section {
	return []page.Section{
		{Title: "Measures", Table: r.measureTable()},
		{Title: "Checks", Table: r.checkTable()},
		{Title: "Workers", Table: r.workerTable()},
		{Title: "The server's last log lines", Lines: r.ServerLog},
		{Title: "Worst rooms", Table: r.roomTable(), Detail: true},
		{Title: "Errors by cause", Table: r.errorTable(), Detail: true},
		{Title: "To repeat this run", Table: r.runTable(), Lines: lines(r.Run.Scenario), Detail: true},
	}
}

func (v Verdict) tone() page.Tone {
	switch v {
	case Pass:
		return page.Good
	case Fail:
		return page.Bad
	default:
		return page.Unsure
	}
}

// conclusive reports whether the run's checks say anything about the server.
func (v Verdict) conclusive() bool { return v == Pass || v == Fail }

func (r *Report) subject() string {
	return fmt.Sprintf("%s in %s on %s for %s, against %s ticks a second",
		display.Plural(r.Bots.Requested, "bot"), display.Plural(r.Rooms.Count, "room"), r.Run.Addr,
		seconds(r.Run.DurationS), display.Number(r.Run.TickRate))
}

func (r *Report) answer() string {
	if r.Capacity != nil {
		return r.Capacity.answer(r.Verdict)
	}
	var held, failed []string
	for _, c := range r.Checks {
		// With nobody in, the checks without samples would bury the one that says why.
		followsFromJoins := r.Bots.Joined == 0 && c.Value == measure.NoSamples
		if c.OK {
			held = append(held, c.title())
		} else if c.blamesServer() && !followsFromJoins {
			failed = append(failed, c.title())
		}
	}
	switch {
	case !r.Verdict.conclusive():
		return "This run neither passes nor fails the server."
	case len(failed) > 0:
		return "The server missed " + strings.Join(failed, ", ") + "."
	case r.Verdict == Fail:
		return ""
	case len(held) < len(r.Checks):
		return fmt.Sprintf("%s held; %d could not be judged.", display.Plural(len(held), "check"), len(r.Checks)-len(held))
	default:
		return display.Plural(len(held), "check") + " held."
	}
}

func (c Check) title() string {
	if c.Group == "" {
		return c.Name
	}
	return c.Name + " (" + c.Group + ")"
}

// byWeight orders measures: the built-in ones first, by their weight in a verdict.
func byWeight(a, b string) int {
	rank := map[string]int{"arrival": -5, "tick": -4, "input_ack": -3, "join": -2, "generator_lag": -1}
	return cmp.Or(cmp.Compare(rank[a], rank[b]), cmp.Compare(a, b))
}

func seconds(s float64) string { return display.Ms(s * 1000) }

// list joins words as a sentence does.
func list(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}
