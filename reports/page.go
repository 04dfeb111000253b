package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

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
	failed, others := r.failedFirst()
	p := r.page()
	p.Sections = slices.Concat(
		r.search(),
		[]page.Section{{Title: r.failedTitle(), Charts: failed}},
		r.mainTables(true),
		[]page.Section{overTime(others)},
		percentileCharts(view{Report: r}),
		r.detailTables(),
	)
	return p.WriteHTML(w)
}

func (r *Report) page() page.Page {
	word, tone := r.headline()
	reasons, points := r.explanation()
	return page.Page{
		Title:    r.Run.title(),
		Verdict:  word,
		IsFigure: r.Capacity.hasAnswer(r.Verdict),
		Tone:     tone,
		Reasons:  reasons,
		Points:   points,
		Notes:    r.notes(),
		Subject:  r.subject(),
		Sections: slices.Concat(r.mainTables(false), r.detailTables(), r.search()),
		Live:     r.Verdict == running,
	}
}

// mainTables ends with the checks for a terminal, which is read from its end, and starts with them for a page.
func (r *Report) mainTables(checksFirst bool) []page.Section {
	checks := []page.Section{{Title: "Checks", Table: r.checkTable(), Text: r.paceNote()}}
	if !r.Unknown.isNotable() {
		checks[0].Text = strings.TrimSpace(checks[0].Text + " " + r.Unknown.sentence())
	}
	figures := slices.Concat([]page.Section{{Title: r.measuresTitle(), Table: r.measureTable()}}, r.networkTables())
	figures = append(figures, r.trafficSection())
	if checksFirst {
		return slices.Concat(checks, figures)
	}
	return slices.Concat(figures, checks)
}

func (r *Report) detailTables() []page.Section {
	return []page.Section{
		{Title: "Workers", Table: r.workerTable()},
		{Title: "The server's last log lines", Lines: r.ServerLog},
		{Title: "Worst rooms", Table: r.roomTable(), Detail: true},
		{Title: "Errors by cause", Table: r.errorTable(), Detail: true},
		{Title: "To repeat this run", Table: r.runTable(), Lines: lines(r.Run.Scenario), Detail: true},
	}
}

func (r *Report) failedTitle() string {
	switch {
	case len(r.checksThatAre(missed, missedAsFelt)) == 0:
		return "What is in doubt"
	case r.Verdict == Fail:
		return "What failed"
	case r.Verdict == running:
		return "What is failing"
	default:
		return "What fell short"
	}
}

func (r Run) title() string {
	name := cmp.Or(r.Name, "run")
	if r.Started.IsZero() {
		return name
	}
	return name + ", " + r.Started.UTC().Format("2 January 2006, 15:04 UTC")
}

func (v Verdict) tone() page.Tone {
	switch v {
	case Pass:
		return page.Good
	case Fail:
		return page.Bad
	case running:
		return page.Plain
	default:
		return page.Unsure
	}
}

// conclusive reports whether the run's checks say anything about the server.
func (v Verdict) conclusive() bool { return v == Pass || v == Fail }

func (r *Report) subject() string {
	if r.Verdict == running && r.Bots.Requested == 0 {
		return "The bots are starting."
	}
	bots := display.Plural(r.Bots.Requested, "bot")
	if r.Rooms.Count > 0 {
		bots += " in " + display.Plural(r.Rooms.Count, "room")
	}
	subject := fmt.Sprintf("%s on %s for %s", bots, r.Run.Addr, seconds(r.Run.DurationS))
	if r.isOff("tick_rate") {
		return subject
	}
	return subject + ", against " + display.Number(r.Run.TickRate) + " ticks a second"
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
