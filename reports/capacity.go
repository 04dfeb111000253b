package reports

import (
	"fmt"
	"strings"

	"github.com/arena/arena/internal/display"
	"github.com/arena/arena/internal/page"
)

// Capacity is the result of a search for the most bots that still pass.
type Capacity struct {
	Bots  int    `json:"bots"`
	Limit Limit  `json:"limit"`
	Steps []Step `json:"steps"` // in the order they ran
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
	case verdict != Pass && c.Bots > 0:
		return fmt.Sprintf("The search ended before it had an answer. So far, %s had passed.", bots)
	case c.Bots == 0:
		return "No step of the search passed."
	case c.Limit == ServerLimit:
		return fmt.Sprintf("Capacity: %s. The limit is the server's.", bots)
	case c.Limit == GeneratorLimit:
		return fmt.Sprintf("Capacity: at least %s. The limit is the generator's, not the server's.", bots)
	default:
		return fmt.Sprintf("Capacity: at least %s. The limit is --max, not the server's.", bots)
	}
}

func (r *Report) stepTable() page.Table {
	t := page.NewTable("rrrll", "bots", "arrival p99", "tick p99", "what broke", "result")
	if r.Capacity == nil {
		return t
	}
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
