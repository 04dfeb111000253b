// Package measure names what arena measures, and has the plain data that the figures travel in.
//
// Package track turns each bot's events into [Stats]. Every second they leave as a [Batch], which may
// cross the network from a worker, and package tally adds the batches up.
//
// Every moment is a time.Duration since the run began.
package measure

import (
	"fmt"
	"regexp"
	"time"

	"github.com/arena/arena/internal/judge/cell"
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

// TimedNames lists the built-in timed measures.
var TimedNames = [...]string{Arrival, Tick, InputAck, Join, Wait, GeneratorLag}

// FeltNames lists the measures that a simulated network changes, and that are therefore also kept as each group felt them.
var FeltNames = [...]string{Arrival, InputAck}

// CellNames lists the measures whose late samples are counted in cells, by cell.Gaps, cell.Acks and cell.Work.
var CellNames = [...]string{cell.Gaps: Arrival, cell.Acks: InputAck, cell.Work: Tick}

var customName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// CheckCustomName refuses a name that cannot follow CustomPrefix.
func CheckCustomName(name string) error {
	if !customName.MatchString(name) {
		return fmt.Errorf("%.70q cannot name a measure: use up to 64 letters, digits, _ and -", name)
	}
	return nil
}

// The measures that are a single figure.
const (
	TickRate   = "tick_rate"
	StateRate  = "state_rate"
	Joined     = "joined"
	Played     = "played"
	Dropped    = "dropped"
	Violations = "violations"
)

// ServerCPU is the watched server's mean CPU use, in percent of one core. The bots cannot see it, so the watcher judges it.
const ServerCPU = "server_cpu"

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

// DefaultLongestWait is the default limit on wait.max.
const DefaultLongestWait = 30 * time.Second

// The rates that a user may state, in events a second. Bots send on a grid of 2 ms.
const (
	MinRate = 0.01
	MaxRate = 500
)

// Target is the pace that the user expects, in events a second.
type Target struct {
	TickRate, StateRate float64
}

// PerState is how far the tick moves from one new state to the next.
func (t Target) PerState() float64 { return max(1, t.TickRate/t.StateRate) }

// TickGap is the time between two states with different ticks.
func (t Target) TickGap() time.Duration { return Period(min(t.TickRate, t.StateRate)) }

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
	// ByGroup also records each group's times as its bots felt them, beside the server's own pace. A simulated network needs that.
	ByGroup bool
}

// Limits holds the limits that apply to single rooms, bots and seconds. There are too many of those for a histogram each, so each
// sample is compared with its limit as it comes.
type Limits struct {
	P99   map[string]time.Duration // by measure
	Rates cell.Limits
	// LongestGap is the limit on arrival.max, or 0 if that check is off.
	LongestGap time.Duration
	// Pause equals LongestGap if the user set that limit, and is 0 otherwise. Such a user expects the server to go quiet at times.
	Pause time.Duration
	Wait  time.Duration // the lowest limit on a wait; 0 for none
}

// RequiresStates reports whether a bot that gets no state fails a check.
func (l *Limits) RequiresStates() bool { return l.Rates[cell.States].Least > 0 }

// Maximum is the longest sample of some kind.
type Maximum struct {
	Value time.Duration
	At    time.Duration // when it began
	Room  string
	Bot   int // or cell.WholeRoom
}

// Merge keeps the longer of two samples.
func (m *Maximum) Merge(other Maximum) {
	if other.Value > m.Value {
		*m = other
	}
}
