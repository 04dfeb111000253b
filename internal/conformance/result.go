package conformance

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/arena/arena/internal/text/page"
)

const format = 1

// Outcome is the answer for one rule, or for all of them.
type Outcome string

// The outcomes. Only a whole check can be Incomplete or Interrupted.
const (
	Passed      Outcome = "PASS"
	Failed      Outcome = "FAIL"
	NotTried    Outcome = "NOT TRIED"
	Incomplete  Outcome = "INCOMPLETE" // no rule failed, but not all were tried
	Interrupted Outcome = "INTERRUPTED"
)

// Finding is how the server did on one rule. Saw may hold the server's own text.
type Finding struct {
	Rule     string  `json:"rule"`
	Expected string  `json:"expected"`
	Saw      string  `json:"saw"`
	Outcome  Outcome `json:"result"`
}

// Result is how the server did on every rule.
type Result struct {
	Format   int       `json:"format"`
	Verdict  Outcome   `json:"verdict"`
	Addr     string    `json:"addr"`
	Findings []Finding `json:"rules"`
}

func newResult(addr string, findings []Finding, interrupted bool) *Result {
	r := &Result{Format: format, Verdict: Passed, Addr: addr, Findings: findings}
	switch {
	case interrupted:
		r.Verdict = Interrupted
	case r.count(Failed) > 0:
		r.Verdict = Failed
	case r.count(Passed) < len(findings):
		r.Verdict = Incomplete
	}
	return r
}

func (r *Result) count(outcome Outcome) (n int) {
	for _, f := range r.Findings {
		if f.Outcome == outcome {
			n++
		}
	}
	return n
}

func (o Outcome) tone() page.Tone {
	switch o {
	case Passed:
		return page.Good
	case Failed:
		return page.Bad
	default:
		return page.Unsure
	}
}

// WriteText writes a row for each rule, and then the verdict.
func (r *Result) WriteText(w io.Writer, colour bool) error {
	table := page.NewTable("llll", "rule", "expected", "saw", "result")
	for _, f := range r.Findings {
		table.Add(f.Outcome.tone(), f.Rule, f.Expected, f.Saw, string(f.Outcome))
	}
	answer := fmt.Sprintf("All %d rules hold.", len(r.Findings))
	if r.Verdict != Passed {
		answer = fmt.Sprintf("Of %d rules, %d passed, %d failed and %d could not be tried.",
			len(r.Findings), r.count(Passed), r.count(Failed), r.count(NotTried))
	}
	return page.Page{
		Subject: "The core protocol, at " + r.Addr, Sections: []page.Section{{Table: table}},
		Verdict: string(r.Verdict), Tone: r.Verdict.tone(), Reasons: []string{answer},
	}.WriteText(w, colour)
}

// WriteJSON writes the form that docs/check.md describes.
func (r *Result) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
