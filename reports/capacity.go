package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/arena/arena/internal/text/display"
)

// Capacity is the result of a search for the most bots that still pass.
type Capacity struct {
	Bots  int    `json:"bots"`
	Limit Limit  `json:"limit"`
	Steps []Step `json:"steps"` // in the order they ran
	// DiedAt is the bots of the step from which the server never recovered, or 0.
	DiedAt int `json:"died_at,omitempty"`
	// What each further bot cost a watched server, over the steps that passed. Each is 0 if it is not known.
	CoresPerBot float64 `json:"cores_per_bot,omitempty"`
	BytesPerBot float64 `json:"bytes_per_bot,omitempty"`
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
	Checks  []Check            `json:"checks,omitempty"`
	// The mean CPU use and memory of a watched server, once all the bots were in.
	Cores float64 `json:"cores,omitempty"`
	Bytes float64 `json:"bytes,omitempty"`
}

func (c *Capacity) answer(verdict Verdict) string {
	bots := display.Plural(c.Bots, "bot")
	switch {
	case verdict == running && c.Bots > 0:
		return fmt.Sprintf("The search goes on. So far, %s passed.", bots)
	case verdict == running:
		return "The search goes on."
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

func (c *Capacity) isLowerBound() bool { return c.Limit != ServerLimit && c.DiedAt == 0 }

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

// cost returns a sentence on what a player costs the server, if that is known.
func (c *Capacity) cost() []string {
	if c == nil {
		return nil
	}
	var parts []string
	if c.CoresPerBot > 0 {
		parts = append(parts, fmt.Sprintf("%s of a core (%s players to a core)", percent(c.CoresPerBot), display.Number(1/c.CoresPerBot)))
	}
	if c.BytesPerBot > 0 {
		parts = append(parts, display.Bytes(c.BytesPerBot)+" of memory")
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{"Each further player costs the server about " + list(parts) + "."}
}

func percent(share float64) string { return display.Number(100*share) + "%" }
