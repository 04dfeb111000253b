// Package measure turns what bots see into samples, for any protocol.
//
// A sample goes one way. A [Meter] follows one bot and feeds its worker's
// [Recorder]. Each second that is emptied into a [Tally], which is plain data,
// and the tallies of all workers add up in one [Totals].
//
// The package has no clock. Every moment is a time.Duration since the run began.
package measure

import (
	"time"

	"github.com/arena/arena/internal/text/secret"
)

// The timed measures. A script's own start with CustomPrefix.
const (
	Arrival      = "arrival"
	Tick         = "tick"
	InputAck     = "input_ack"
	Join         = "join"
	GeneratorLag = "generator_lag"
	CustomPrefix = "custom."
)

// TimedNames lists the built-in timed measures, in the order of their series.
var TimedNames = [...]string{Arrival, Tick, InputAck, Join, GeneratorLag}

const (
	arrivalSeries = iota
	tickSeries
	inputAckSeries
	joinSeries
	lagSeries
)

// The built-in counters.
const (
	StaleTicks   = "stale_ticks"   // states whose tick did not advance
	PromisesKept = "promises_kept" // offences that the server answered as it should
)

// NoSamples is what a check shows in place of a figure that is missing.
const NoSamples = "no samples"

// Target is the pace that the user expects, in events a second.
type Target struct {
	TickRate, StateRate float64
}

// Period is the time between two events at a rate.
func Period(rate float64) time.Duration { return time.Duration(float64(time.Second) / rate) }

// Cohort describes the bots that share a target, and so share their checks.
type Cohort struct {
	Target
	// Offends marks bots that misbehave on purpose. They are no part of a run's sums.
	Offends bool
	// Spread marks bots whose rooms may also have bots on other machines.
	Spread bool
	// Secrets are kept out of errors and room names, where a server or a script may repeat them.
	Secrets secret.Mask
	// P99Limits holds the limit of each measure's p99 check. Rooms are too many
	// for a histogram each, so a room only counts its samples past that limit.
	P99Limits map[string]time.Duration
}

// Peak is the longest sample of some kind.
type Peak struct {
	Value time.Duration
	At    time.Duration // when it began
	Room  string
}

func (p *Peak) merge(other Peak) {
	if other.Value > p.Value {
		*p = other
	}
}
