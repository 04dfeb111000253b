package measure

import (
	"math"
	"time"
)

// A rate holds within this share of its target, or this many events where that is more.
const (
	RateTolerance   = 0.01
	toleratedEvents = 2
)

// Rate is a number of ticks or states over the time in which they were watched.
// For a room, both are sums over its bots.
//
// The time runs from one arrival to another, so that a short round has no rounding error.
// Silence before the first state of a round, or after its last, adds to it once that is no usual gap.
type Rate struct {
	Events float64
	Time   time.Duration
	// Uncertainty is how far Time may be off, because the generator stalled just as
	// the watch began or ended. A stall in between loses no event.
	Uncertainty time.Duration
	From, To    time.Duration
}

func (r *Rate) merge(other Rate) {
	if other == (Rate{}) {
		return
	}
	if *r == (Rate{}) {
		r.From = other.From
	}
	r.Events += other.Events
	r.Time += other.Time
	r.Uncertainty += other.Uncertainty
	r.From = min(r.From, other.From)
	r.To = max(r.To, other.To)
}

// PerSecond is the rate, or 0 if nothing was watched.
func (r Rate) PerSecond() float64 {
	if r.Time == 0 {
		return 0
	}
	return r.Events / r.Time.Seconds()
}

// Pace is the rate of one bot or one room, over some stretch of the run.
type Pace struct {
	Rate
	// Tolerance is how many events a second the rate may be off. It counts in a pace's
	// favour in a ranking, so that the jitter of a short round cannot hide a long one that is really off.
	Tolerance float64
	Bot       int // or WholeRoom
	Room      string
}

// WholeRoom stands in for a bot's number.
const WholeRoom = -1

// toleranceOf returns how far a rate may be off when so many events of error are spread over span.
func toleranceOf(target, events float64, span time.Duration) float64 {
	return max(RateTolerance*target, events/span.Seconds())
}

// Watched reports whether there is a figure at all.
func (p Pace) Watched() bool { return p.Time > 0 }

// Miss is the distance from target in tolerances: the pace holds up to 1.
func (p Pace) Miss(target float64) float64 { return math.Abs(p.PerSecond()-target) / p.Tolerance }

// Under reports whether the pace is below floor by more than its tolerance.
func (p Pace) Under(floor float64) bool { return p.Watched() && p.PerSecond() < floor-p.Tolerance }

// Toward gives the pace the whole benefit of its Uncertainty, in the direction of goal.
func (p Pace) Toward(goal float64) Pace {
	ideal := time.Duration(p.Events / goal * float64(time.Second))
	p.Time = max(p.Time-p.Uncertainty, min(ideal, p.Time+p.Uncertainty))
	return p
}

// KeepSlowest replaces p with other, if that is slower.
func (p *Pace) KeepSlowest(other Pace) {
	if other.Watched() && (!p.Watched() || other.PerSecond()+other.Tolerance < p.PerSecond()+p.Tolerance) {
		*p = other
	}
}

// KeepFastest replaces p with other, if that is faster.
func (p *Pace) KeepFastest(other Pace) {
	if other.Watched() && (!p.Watched() || other.PerSecond()-other.Tolerance > p.PerSecond()-p.Tolerance) {
		*p = other
	}
}

// Paces holds the worst of the bots' paces, for ticks or for states.
type Paces struct {
	Slowest, Fastest Pace // in one round; for states only, as ticks are judged by room
	Overall          Pace // the slowest over all its rounds
	Slump            Slump
}

func (p *Paces) merge(other Paces) {
	p.Slowest.KeepSlowest(other.Slowest)
	p.Fastest.KeepFastest(other.Fastest)
	p.Overall.KeepSlowest(other.Overall)
	p.Slump.merge(other.Slump)
}
