package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/arena/arena/internal/text/display"
)

// Capacity is the result of a search for the most bots that still pass.
type Capacity struct {
	Bots  int    `json:"bots"` // those that played at once in the largest step that passed
	Limit Limit  `json:"limit"`
	Steps []Step `json:"steps"` // in the order they ran
	// DiedAt is the bots of the step from which the server never recovered, or 0.
	DiedAt int `json:"died_at,omitempty"`
	// What each further bot cost a watched server, over the steps that passed. Each is 0 if the steps cannot show it.
	CoresPerBot float64 `json:"cores_per_bot,omitempty"`
	BytesPerBot float64 `json:"bytes_per_bot,omitempty"`
	// BotsPerCore is given only where CPU use grew in a straight line with the bots.
	BotsPerCore float64 `json:"bots_per_core,omitempty"`
}

// Limit says what ended a search. Unless it is the server, Capacity.Bots is only a lower bound.
type Limit string

// The limits.
const (
	ServerLimit    Limit = "server"    // more bots made the server fail, or brought no more players
	GeneratorLimit Limit = "generator" // more bots made the run INVALID
	SetupLimit     Limit = "setup"     // more bots only made a rate too high, as when a script counts a split state twice
	MaxLimit       Limit = "max"       // no more bots were tried
)

// Step is one run of a search.
type Step struct {
	Bots    int                `json:"bots"`
	Played  int                `json:"played,omitempty"` // the most at once
	Verdict Verdict            `json:"verdict"`
	Reason  string             `json:"reason,omitempty"` // the first check that broke, or why it is INVALID
	P99Ms   map[string]float64 `json:"p99_ms"`           // by timed measure
	Checks  []Check            `json:"checks,omitempty"`
	// The mean CPU use and memory of a watched server, once all the bots were in.
	Cores float64 `json:"cores,omitempty"`
	Bytes float64 `json:"bytes,omitempty"`
}

// hasAnswer reports whether a search ended with a number to plan with. The verdict is that of its report.
func (c *Capacity) hasAnswer(verdict Verdict) bool { return c != nil && verdict == Pass && c.Bots > 0 }

// headline is the answer in a few words.
func (c *Capacity) headline() string {
	if c.isLowerBound() {
		return "Capacity: at least " + display.Plural(c.Bots, "bot")
	}
	return "Capacity: " + display.Plural(c.Bots, "bot")
}

// answer says whose limit the search found, or why it has no answer.
func (c *Capacity) answer(verdict Verdict) string {
	bots := display.Plural(c.Bots, "bot")
	switch {
	case c.hasAnswer(verdict):
		return c.whoseLimit()
	case verdict == running && c.Bots > 0:
		return fmt.Sprintf("The search goes on. So far, %s passed.", bots)
	case verdict == running:
		return "The search goes on."
	case c.DiedAt > 0 && c.Bots > 0:
		return fmt.Sprintf("%s passed, and the server died at %d.", bots, c.DiedAt)
	case c.DiedAt > 0:
		return fmt.Sprintf("The server died at %s.", display.Plural(c.DiedAt, "bot"))
	case c.Bots > 0:
		return fmt.Sprintf("The search ended before it had an answer. So far, %s had passed.", bots)
	default:
		return "No step of the search passed."
	}
}

func (c *Capacity) whoseLimit() string {
	switch {
	case c.Limit == ServerLimit:
		return "The limit is the server's."
	case c.Limit == SetupLimit:
		return "The limit is in how the test is set up, not the server's."
	case c.Limit == GeneratorLimit && len(c.failedAbove()) > 0:
		return fmt.Sprintf("Just above that the generator fell short, but the server failed with %s bots.", list(c.failedAbove()))
	case c.Limit == GeneratorLimit:
		return "The limit is the generator's, not the server's."
	default:
		return "The search stopped at --max, so the server may hold more."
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
	if c.BotsPerCore > 0 {
		parts = append(parts, fmt.Sprintf("%s of a core (%s players to a core)", percent(c.CoresPerBot), display.Number(c.BotsPerCore)))
	} else if c.CoresPerBot > 0 {
		parts = append(parts, percent(c.CoresPerBot)+" of a core")
	}
	if c.BytesPerBot > 0 {
		parts = append(parts, display.Bytes(c.BytesPerBot)+" of memory")
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{"Each further player costs the server about " + list(parts) + "."}
}

// percent keeps the digits of a very small share, such as one player's of a core.
func percent(share float64) string {
	if share < 0.001 {
		return fmt.Sprintf("%.2g%%", 100*share)
	}
	return display.Number(100*share) + "%"
}
