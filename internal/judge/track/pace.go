package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// pace measures the rate of a round's ticks, or of its states.
//
// The rate is timed from one arrival to another, so even a short round has no rounding error. Timing starts 1.5 periods (a "usual
// gap") after the round's first state, because that state may be an early snapshot or open a burst of past ticks. Before that
// start, and after the last arrival, only the part of a silence beyond a usual gap lowers the rate.
type pace struct {
	first, since time.Duration // the first arrival and the latest
	started      bool
	steady       bool
	silence      time.Duration // since the latest arrival: the time by which gaps exceeded a usual gap
}

func (p *pace) restart() { p.started, p.steady = false, false }

func usualGap(period time.Duration) time.Duration {
	return time.Duration(measure.UsualGapPeriods * float64(period))
}

// inHistory reports whether a moment is within a period of the round's first state.
func (p *pace) inHistory(at, period time.Duration) bool { return p.started && at-p.first < period }

// advance handles an arrival that brought came ticks or states, and returns the count and the time to add to the rate. period is
// the expected time between such arrivals, and statePeriod that between states.
func (p *pace) advance(e *Event, came float64, period, statePeriod time.Duration) (rate cell.Rate) {
	at := e.Wire
	switch elapsed := at - p.since; {
	case p.steady, p.started && elapsed-e.Slack > usualGap(period):
		rate, p.steady = cell.Rate{Came: came, Time: elapsed}, true
	case p.started:
		// The second arrival could start the timing only by being late, which would raise the rate of every short round.
		p.steady = at-p.first >= usualGap(period) && p.since > p.first
	default:
		rate.Time = p.overdue(period, statePeriod)
		p.started, p.first = true, at
	}
	p.since, p.silence = at, 0
	return rate
}

// overdue returns the silence since the latest arrival that is more than usual.
func (p *pace) overdue(period, statePeriod time.Duration) time.Duration {
	return max(0, p.silence-usualGap(period-statePeriod))
}
