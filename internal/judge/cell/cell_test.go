package cell

import (
	"math"
	"testing"
	"time"
)

var (
	twenty = Band{Target: 20, Least: 20, Most: 20, PerState: 1}
	limits = Limits{twenty, twenty}
)

// states returns a cell in which so many states came, of which a time is unknown.
func states(came float64, length, unknown time.Duration) Cell {
	c := Cell{Span: Span{To: length}}
	c.Rates[States] = Rate{Came: came, Time: length}
	c.Rates[States].Settle(twenty, unknown)
	return c
}

func TestTheRuleForTheWhole(t *testing.T) {
	for name, c := range map[string]struct {
		cell       Cell
		slow, fast Grade
	}{
		"1% slow":                   {states(1980, 100*time.Second, 0), Held, Held},
		"more than that":            {states(1979, 100*time.Second, 0), Missed, Held},
		"as much too fast":          {states(2021, 100*time.Second, 0), Held, Missed},
		"two states in two seconds": {states(38, 2*time.Second, 0), Held, Held},
		"three":                     {states(37, 2*time.Second, 0), Missed, Held},
		"half a second":             {states(8, time.Second/2, 0), TooShort, TooShort},
		"missing in unknown time":   {states(180, 10*time.Second, time.Second), Doubtful, Held},
		"more than that explains":   {states(170, 10*time.Second, time.Second), Missed, Held},
	} {
		found := limits.JudgeWhole(&c.cell, Whole{})
		if slow, fast := found[Slow(States)].Grade, found[Fast(States)].Grade; slow != c.slow || fast != c.fast {
			t.Errorf("%s: too slow is %d, and too fast %d", name, slow, fast)
		}
	}
}

func TestAUsersLimitIsExactOnlyOverAStretchThatIsLongEnough(t *testing.T) {
	own := Limits{States: {Target: 20, Least: 19.9, Most: math.Inf(1), PerState: 1, Own: true}}
	for length, want := range map[time.Duration]Grade{2 * time.Second: Held, 5 * time.Second: Missed} {
		c := states(19.8*length.Seconds(), length, 0)
		if got := own.JudgeWhole(&c, Whole{RunLength: time.Minute})[Slow(States)].Grade; got != want {
			t.Errorf("over %s: %d", length, got)
		}
	}
}

func TestLateSamplesInAShortStretchCountAsInFiveSeconds(t *testing.T) {
	for over, want := range map[float64]Grade{5: Held, 6: Missed} {
		c := states(20, time.Second, 0)
		c.Late[Gaps] = Late{Count: 20, Over: over, KnownOver: over}
		if got := limits.JudgeWhole(&c, Whole{})[TooLate(Gaps)].Grade; got != want {
			t.Errorf("%v of 20: %d", over, got)
		}
	}
}

func TestAWindowFindsTheWorstFiveSeconds(t *testing.T) {
	steady, frozen, burst := states(20, time.Second, 0), states(1, time.Second, 0), states(39, time.Second, 0)
	for name, c := range map[string]struct {
		cells      []Cell
		slow, fast bool
	}{
		"steady":                      {[]Cell{steady, steady, steady, steady, steady, steady}, false, false},
		"a freeze in the last moment": {[]Cell{steady, steady, steady, steady, steady, states(1, 700*time.Millisecond, 0)}, true, false},
		"a gap of a minute":           {[]Cell{steady, states(1, time.Minute, 0)}, true, false},
		"a burst":                     {[]Cell{steady, steady, steady, steady, burst}, false, true},
		"that only catches up":        {[]Cell{frozen, burst, steady, steady, steady, steady, steady}, true, false},
	} {
		var window Window
		var soFar Cell
		var all Findings
		subject := Subject{Bot: 7}
		judge := func(latest *Cell) { subject.Report(limits.JudgeWindow(latest, &soFar), "a", &all) }
		for _, second := range append([]Cell{steady, steady, steady, steady}, c.cells...) {
			soFar.Add(&second)
			window.Add(second, judge)
		}
		window.End(judge)
		if slow, fast := all[Slow(States)], all[Fast(States)]; slow.Missed() != c.slow || fast.Missed() != c.fast || slow.Bots > 1 {
			t.Errorf("%s: %+v and %+v", name, slow, fast)
		}
	}
}
