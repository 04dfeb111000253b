package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// Capacity is the result of a search for the most bots that still pass.
type Capacity struct {
	Bots  int    `json:"bots"`
	Limit Limit  `json:"limit"`
	Steps []Step `json:"steps"` // in the order they ran
	// DiedAt is the bots of the step from which the server never recovered, or 0.
	DiedAt int `json:"died_at,omitempty"`
}

// Limit says what ended a search. Unless it is the server, Capacity.Bots is only a lower bound.
type Limit string

// The limits.
const (
	ServerLimit    Limit = "server"    // more bots made the server fail
	GeneratorLimit Limit = "generator" // more bots made the run INVALID
	MaxLimit       Limit = "max"       // no more bots were tried
)

// Step is one run of a search.
type Step struct {
	Bots    int                `json:"bots"`
	Verdict Verdict            `json:"verdict"`
	Reason  string             `json:"reason,omitempty"` // the first check that broke, or why it is INVALID
	P99Ms   map[string]float64 `json:"p99_ms"`           // by timed measure
}

func (c *Capacity) answer(verdict Verdict) string {
	bots := display.Plural(c.Bots, "bot")
	switch {
	case c.DiedAt > 0 && c.Bots > 0:
		return fmt.Sprintf("%s passed, and the server died at %d.", bots, c.DiedAt)
	case c.DiedAt > 0:
		return fmt.Sprintf("The server died at %s.", display.Plural(c.DiedAt, "bot"))
	case verdict != Pass && c.Bots > 0:
		return fmt.Sprintf("The search ended before it had an answer. So far, %s had passed.", bots)
	case c.Bots == 0:
		return "No step of the search passed."
	case c.Limit == ServerLimit:
		return fmt.Sprintf("Capacity: %s. The limit is the server's.", bots)
	case c.Limit == GeneratorLimit && len(c.failedAbove()) > 0:
		return fmt.Sprintf("Capacity: at least %s. Just above that the generator fell short, but the server failed with %s bots.",
			bots, list(c.failedAbove()))
	case c.Limit == GeneratorLimit:
		return fmt.Sprintf("Capacity: at least %s. The limit is the generator's, not the server's.", bots)
	default:
		return fmt.Sprintf("Capacity: at least %s. The limit is --max, not the server's.", bots)
	}
}

// failedAbove returns the numbers of bots, beyond the answer, with which the server failed.
func (c *Capacity) failedAbove() (bots []string) {
	for _, step := range c.byBots() {
		if step.Bots > c.Bots && step.Verdict == Fail {
			bots = append(bots, whole(step.Bots))
		}
	}
	return slices.Compact(bots)
}

func (c *Capacity) byBots() []Step {
	return slices.SortedStableFunc(slices.Values(c.Steps), func(a, b Step) int { return cmp.Compare(a.Bots, b.Bots) })
}

func (r *Report) search() []page.Section {
	if r.Capacity == nil {
		return nil
	}
	steps := r.Capacity.byBots()
	var charts []page.Chart
	for _, m := range chartedMeasures {
		chart := page.Chart{Title: m.title, X: page.Count, Y: page.Milliseconds, Limits: r.limits(m.name + ".p99")}
		line := page.Series{Label: "p99"}
		for _, step := range steps {
			if ms, measured := step.P99Ms[m.name]; measured {
				line.Add(float64(step.Bots), ms)
				chart.Marks = append(chart.Marks, page.Mark{X: page.Value(step.Bots), Y: page.Value(ms), Tone: r.stepTone(step)})
			}
		}
		chart.Series = []page.Series{line}
		charts = append(charts, chart)
	}
	return []page.Section{{
		Title:  "Steps of the search",
		Table:  r.stepTable(),
		Note:   fmt.Sprintf("A dot is one step, in the colour of its verdict. The sections below show the step with %s.", display.Plural(r.Bots.Requested, "bot")),
		Charts: withData(charts),
	}}
}

func (r *Report) stepTable() page.Table {
	t := page.NewTable("rrrll", "bots", "arrival p99", "tick p99", "what broke", "result")
	for _, s := range r.Capacity.Steps {
		p99 := func(name string) string {
			if ms, measured := s.P99Ms[name]; measured {
				return display.Ms(ms)
			}
			return none
		}
		broke, _, _ := strings.Cut(s.Reason, ". ")
		t.Add(r.stepTone(s), whole(s.Bots), p99("arrival"), p99("tick"), broke, string(s.Verdict))
	}
	return t
}

// stepTone keeps green out of a search that has no answer.
func (r *Report) stepTone(s Step) page.Tone {
	if s.Verdict == Pass && r.Verdict != Pass {
		return page.Plain
	}
	return s.Verdict.tone()
}
