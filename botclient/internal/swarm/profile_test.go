package swarm

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/arena/arena/scenarios"
)

func drawScenario(t *rapid.T) scenarios.Scenario {
	s := scenarios.Scenario{
		Ramp: durations(2*time.Second).Draw(t, "ramp"), Duration: time.Millisecond + durations(2*time.Second).Draw(t, "duration"),
		Groups: []scenarios.Group{{Count: rapid.IntRange(1, 50).Draw(t, "count")}},
	}
	for range rapid.IntRange(0, 3).Draw(t, "stages") {
		s.Stages = append(s.Stages, scenarios.Stage{
			Duration: time.Millisecond + durations(2*time.Second).Draw(t, "length"), Count: rapid.IntRange(0, 80).Draw(t, "to"),
		})
	}
	return s
}

// countAt is the straight line through a scenario's corners, for one whose duration begins as its ramp ends.
func countAt(s scenarios.Scenario, at time.Duration) float64 {
	from, total := 0, s.Groups[0].Count
	for _, stage := range append([]scenarios.Stage{{Duration: s.Ramp, Count: total}, {Duration: s.Duration, Count: total}}, s.Stages...) {
		if at < stage.Duration {
			return float64(from) + float64(stage.Count-from)*float64(at)/float64(stage.Duration)
		}
		from, at = stage.Count, at-stage.Duration
	}
	return 0
}

func TestTheProfileFollowsItsLinesAndMissesNoPeakHoweverRarelyItIsAsked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		s.Ramp++ // a duration that began at 0 would be still to come
		p, wanted, most := newProfile(s), 0, 0
		for now := time.Duration(0); !p.over(); now += 1 + durations(time.Second).Draw(t, "step") {
			mayGrow, before := p.mayGrow(), wanted
			p.advance(now, s.Ramp, func(bots int) { wanted, most = bots, max(most, bots) })
			if math.Abs(float64(wanted)-countAt(s, now)) >= 1 || (wanted > before && !mayGrow) {
				t.Fatalf("at %s it wants %d after %d, and the line is at %.2f", now, wanted, before, countAt(s, now))
			}
		}
		if most != s.Peak() || wanted != 0 {
			t.Fatalf("it wanted up to %d of %d, and %d in the end", most, s.Peak(), wanted)
		}
	})
}

func TestTheDurationWaitsForTheFirstRampsBots(t *testing.T) {
	p, wanted := newProfile(scenarios.Scenario{Duration: time.Second, Groups: []scenarios.Group{{Count: 3}}}), 0
	for _, c := range []struct {
		now, began time.Duration
		want       int
	}{{time.Hour, 0, 3}, {time.Hour + 999*time.Millisecond, time.Hour, 3}, {time.Hour + time.Second, time.Hour, 0}} {
		p.advance(c.now, c.began, func(bots int) { wanted = bots })
		if wanted != c.want {
			t.Errorf("at %s it wants %d", c.now, wanted)
		}
	}
}
