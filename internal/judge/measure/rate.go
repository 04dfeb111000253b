package measure

import (
	"math"
	"time"
)

// A rate holds within this share of its target, or this many events where that is more.
const (
	RateTolerance  = 0.01
	toleratedTicks = 2
)

// Rate is a number of ticks or states over the time in which they were watched.
// For a room, both are sums over its bots.
type Rate struct {
	Events int64
	Time   time.Duration
	// Doubt is how far Time may be off, because the generator stalled just as
	// the watch began or ended. A stall in between loses no event.
	Doubt time.Duration
	// Span is the room's or bot's own time in the run, which sets the tolerance.
	Span     time.Duration
	From, To time.Duration
}

func (r *Rate) merge(other Rate) {
	if other.Time == 0 {
		return
	}
	if r.Time == 0 {
		r.From = other.From
	}
	r.Events += other.Events
	r.Time += other.Time
	r.Doubt += other.Doubt
	r.Span = max(r.Span, other.Span)
	r.From, r.To = min(r.From, other.From), max(r.To, other.To)
}

// PerSecond is the rate, or 0 if nothing was watched.
func (r Rate) PerSecond() float64 {
	if r.Time == 0 {
		return 0
	}
	return float64(r.Events) / r.Time.Seconds()
}

// Miss is the distance from target in tolerances: the rate holds up to 1.
func (r Rate) Miss(target float64) float64 {
	return math.Abs(r.PerSecond()-target) / r.tolerance(target)
}

func (r Rate) tolerance(target float64) float64 {
	return max(RateTolerance*target, toleratedTicks/r.Span.Seconds())
}

// Toward gives the rate the whole benefit of its Doubt, in the direction of goal.
func (r Rate) Toward(goal float64) Rate {
	if r.Events > 0 {
		ideal := time.Duration(float64(r.Events) / goal * float64(time.Second))
		r.Time = max(r.Time-r.Doubt, min(ideal, r.Time+r.Doubt))
	}
	return r
}

// BotRate is the rate at which one bot received states.
type BotRate struct {
	Rate
	Bot  int
	Room string
	// Tolerance counts in a bot's favour when bots are ranked, so that the
	// rounding of a short stay cannot hide a long one that is really off.
	Tolerance float64
}

func (b *BotRate) keepSlowest(other BotRate) {
	if other.Time > 0 && (b.Time == 0 || other.PerSecond()+other.Tolerance < b.PerSecond()+b.Tolerance) {
		*b = other
	}
}

func (b *BotRate) keepFastest(other BotRate) {
	if other.Time > 0 && (b.Time == 0 || other.PerSecond()-other.Tolerance > b.PerSecond()-b.Tolerance) {
		*b = other
	}
}
