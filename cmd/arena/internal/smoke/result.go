package smoke

import (
	"fmt"
	"io"

	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/text/page"
)

// Result is how each step of the match went. Its verdicts are those of "arena check".
type Result struct {
	Verdict conformance.Outcome

	subject, answer string
	rows            []row
	serverLog       []string
}

type row struct {
	step, saw string
	outcome   conformance.Outcome
}

var tones = map[conformance.Outcome]page.Tone{conformance.Passed: page.Good, conformance.Failed: page.Bad}

// note adds a row. The first failure settles the verdict.
func (r *Result) note(step, saw string, outcome conformance.Outcome) {
	r.rows = append(r.rows, row{step, saw, outcome})
	switch {
	case outcome == conformance.Failed:
		r.Verdict, r.answer = conformance.Failed, fmt.Sprintf("The step %q failed.", step)
	case outcome == conformance.NotTried && r.Verdict == conformance.Passed:
		r.Verdict, r.answer = conformance.Incomplete, fmt.Sprintf("The step %q could not be tried.", step)
	}
}

// WriteText writes a row for each step, and then the verdict.
func (r *Result) WriteText(w io.Writer, colour bool) error {
	table := page.NewTable("lll", "step", "saw", "result")
	for _, row := range r.rows {
		table.Add(tones[row.outcome], row.step, row.saw, string(row.outcome))
	}
	return page.Page{
		Subject: r.subject, Sections: []page.Section{{Table: table}, {Title: "The end of the server's log", Lines: r.serverLog}},
		Verdict: string(r.Verdict), Tone: tones[r.Verdict], Reasons: []string{r.answer},
	}.WriteText(w, colour)
}
