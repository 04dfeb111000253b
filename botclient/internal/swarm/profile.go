package swarm

import (
	"math"
	"time"

	"github.com/arena/arena/scenarios"
)

// profile is a scenario's load profile: how many bots it wants as time passes.
type profile struct {
	stages []scenarios.Stage // the first ramp, the duration, then the scenario's own stages
	stage  int
	since  time.Duration // when the current stage began
	before int           // the count at that moment
}

func newProfile(s scenarios.Scenario) profile {
	total := 0
	for _, group := range s.Groups {
		total += group.Count
	}
	first := []scenarios.Stage{{Duration: s.Ramp, Count: total}, {Duration: s.Duration, Count: total}}
	return profile{stages: append(first, s.Stages...)}
}

// advance calls want with the count for now, and before that with the count at
// the end of each stage that has passed, so that no peak is missed. The second stage
// starts at began, which is 0 while that is still to come.
func (p *profile) advance(now, began time.Duration, want func(bots int)) {
	for !p.over() {
		if p.stage == 1 {
			if began == 0 {
				return
			}
			p.since = began
		}
		stage := p.stages[p.stage]
		elapsed := max(0, now-p.since)
		if elapsed < stage.Duration {
			want(p.before + int(math.Ceil(float64(stage.Count-p.before)*float64(elapsed)/float64(stage.Duration))))
			return
		}
		want(stage.Count)
		p.stage++
		p.since += stage.Duration
		p.before = stage.Count
	}
	want(0)
}

func (p *profile) ramped() bool { return p.stage > 0 }
func (p *profile) over() bool   { return p.stage == len(p.stages) }

// mayGrow reports whether any stage that is not over adds bots.
func (p *profile) mayGrow() bool {
	before := p.before
	for _, stage := range p.stages[p.stage:] {
		if stage.Count > before {
			return true
		}
		before = stage.Count
	}
	return false
}
