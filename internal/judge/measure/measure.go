// Package measure turns what bots see into samples, for any protocol.
//
// A sample goes one way. A [Meter] follows one session of a [Bot], and feeds its
// loop's [Recorder]. Each second the recorder is emptied into a [Batch], which
// is plain data, and the batches of all loops add up in one [Totals].
//
// The package has no clock. Every moment is a time.Duration since the run began.
package measure

import (
	"math"
	"time"

	"github.com/arena/arena/internal/text/secret"
)

// The timed measures. A script's own start with CustomPrefix.
const (
	Arrival      = "arrival"
	Tick         = "tick"
	InputAck     = "input_ack"
	Join         = "join"
	Wait         = "wait"
	GeneratorLag = "generator_lag"
	CustomPrefix = "custom."
)

// TimedNames lists the built-in timed measures, in the order of their series.
var TimedNames = [...]string{Arrival, Tick, InputAck, Join, Wait, GeneratorLag}

const (
	arrivalSeries = iota
	tickSeries
	inputAckSeries
	joinSeries
	waitSeries
	lagSeries
)

// The measures that are a single figure.
const (
	TickRate   = "tick_rate"
	StateRate  = "state_rate"
	Joined     = "joined"
	Played     = "played"
	Dropped    = "dropped"
	Violations = "violations"
)

// The built-in counters.
const (
	StaleTicks    = "stale_ticks" // states with a repeated or older tick
	Reconnects    = "reconnects"  // connections that the server closed and the bot replaced
	AbusesHandled = "promises_kept"
)

// NoSamples is what a check shows in place of a figure that is missing.
const NoSamples = "no samples"

// The default limits, in periods of the state rate.
const (
	UsualGapPeriods   = 1.5
	LongestGapPeriods = 5
	AckPeriods        = 3
)

// Target is the pace that the user expects, in events a second.
type Target struct {
	TickRate, StateRate float64
}

// ticksPerState is how far the tick moves from one new state to the next.
func (t Target) ticksPerState() float64 { return max(1, t.TickRate/t.StateRate) }

func (t Target) usualStep() int64 { return int64(math.Round(t.ticksPerState())) }

// Period is the time between two events at a rate.
func Period(rate float64) time.Duration { return time.Duration(float64(time.Second) / rate) }

// Periods is the time of n events at a rate.
func Periods(n, rate float64) time.Duration { return time.Duration(n * float64(Period(rate))) }

// Cohort describes the bots that share a target, and so share their checks.
type Cohort struct {
	Target
	Limits Limits
	// Abusive marks bots that misbehave on purpose. They are no part of a run's sums.
	Abusive bool
	// Remote marks bots on workers, whose batches may come many seconds apart.
	Remote bool
	// ByGroup keeps what each group felt, apart from the server's pace. A simulated network needs that.
	ByGroup bool
	// Secrets are kept out of errors and room names, where a server or a script may repeat them.
	Secrets secret.Mask
}

// Limits are those of the user's checks that apply to single rooms, bots and seconds.
// These are too many for a histogram each, so their samples are compared as they come.
type Limits struct {
	P99       map[string]time.Duration // by measure
	TickRate  float64                  // the least that is accepted; 0 for any
	StateRate float64                  // likewise
	// LongestGap is the limit on arrival.max, or 0. A gap that only the user's raising of it
	// allows is a pause, which counts against no window and makes no bot an outlier.
	LongestGap time.Duration
	Wait       time.Duration // the lowest limit on a wait; 0 for none
}

// Maximum is the longest sample of some kind.
type Maximum struct {
	Value time.Duration
	At    time.Duration // when it began
	Room  string
	Bot   int // or WholeRoom
}

func (m *Maximum) merge(other Maximum) {
	if other.Value > m.Value {
		*m = other
	}
}
