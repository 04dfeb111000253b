package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// pace turns the arrivals of a round's ticks, or of its states, into a rate.
//
// A rate is timed from one arrival to another, so that a short round has no rounding error. It starts a usual gap
// after the round's first state, which may be a snapshot from between two ticks or open a burst of history.
// Before that start, and after the last arrival, only silence beyond a usual gap counts.
type pace struct {
	first, since time.Duration // the first arrival and the latest
	started      bool
	steady       bool
	silence      time.Duration // beyond usual gaps between states, since the latest arrival
}

func (p *pace) restart() { p.started, p.steady = false, false }

func usualGap(period time.Duration) time.Duration {
	return time.Duration(measure.UsualGapPeriods * float64(period))
}

// inHistory reports whether a moment is within a period of the round's first state.
func (p *pace) inHistory(at, period time.Duration) bool { return p.started && at-p.first < period }

// advance takes an arrival that brought some events, and returns what it adds to the rate.
// Such arrivals should come a period apart, and states a statePeriod.
func (p *pace) advance(at time.Duration, came float64, period, statePeriod time.Duration) (rate cell.Rate) {
	switch elapsed := at - p.since; {
	case p.steady, p.started && elapsed > usualGap(period):
		rate, p.steady = cell.Rate{Came: came, Time: elapsed}, true
	case p.started:
		p.steady = at-p.first >= usualGap(period)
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
