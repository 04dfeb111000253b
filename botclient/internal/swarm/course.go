package swarm

import (
	"math"
	"time"

	"github.com/arena/arena/scenarios"
)

// course says how many bots a scenario wants as time passes.
type course struct {
	legs   []scenarios.Stage // the first ramp, the duration, then the stages
	leg    int
	since  time.Duration // when the current leg began
	before int           // the count at that moment
}

func newCourse(s scenarios.Scenario) course {
	total := 0
	for _, group := range s.Groups {
		total += group.Count
	}
	return course{legs: append([]scenarios.Stage{{Duration: s.Ramp, Count: total}, {Duration: s.Duration, Count: total}}, s.Stages...)}
}

// advance calls want with the count for now, and before that with the count at
// the end of each leg that has passed, so that no peak is missed. The second leg
// starts at began, which is 0 while that is still to come.
func (c *course) advance(now, began time.Duration, want func(bots int)) {
	for !c.over() {
		if c.leg == 1 {
			if began == 0 {
				return
			}
			c.since = began
		}
		leg := c.legs[c.leg]
		if elapsed := now - c.since; elapsed < leg.Duration {
			want(c.before + int(math.Ceil(float64(leg.Count-c.before)*float64(elapsed)/float64(leg.Duration))))
			return
		}
		want(leg.Count)
		c.leg, c.since, c.before = c.leg+1, c.since+leg.Duration, leg.Count
	}
	want(0)
}

func (c *course) ramped() bool { return c.leg > 0 }
func (c *course) over() bool   { return c.leg == len(c.legs) }

// mayGrow reports whether any leg that is not over adds bots.
func (c *course) mayGrow() bool {
	before := c.before
	for _, leg := range c.legs[c.leg:] {
		if leg.Count > before {
			return true
		}
		before = leg.Count
	}
	return false
}
