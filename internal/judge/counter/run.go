package counter

import (
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// run is a series of ticks that are a little older than the newest. They are late copies, or the tick has restarted from there.
// Late copies come beside new ticks, but after a restart the older ticks come alone, and count up.
type run struct {
	first time.Duration // when it began; 0 if there is none
	last  seen
	ticks int64 // by which it has counted up
}

// runStates is for how many state periods a run must count up to be a restart: three, less some jitter.
const runStates = 2.5

func (r *run) isOpen() bool { return r.first > 0 }

// Undecided returns the stretch in which the latest states may have been those of a restart that has yet to show. It is empty if
// there were none.
func (t *Tick) Undecided(expected measure.Target) (from, to time.Duration) {
	if !t.run.isOpen() || t.run.first < t.restartOK {
		return 0, 0
	}
	return t.run.first, t.run.last.at + expected.TickGap()
}

// runGoesOn adds an older tick to the run, or begins one. It reports whether the run is now long enough to be a restart.
func (t *Tick) runGoesOn(now seen, rates measure.Target) bool {
	r := &t.run
	step, _ := t.stepFrom(r.last, now, rates)
	isCopy := now.tick == r.last.tick || t.isCopyOfOlder(now.tick, r.last.tick, rates) && r.ticks > 0
	switch {
	case r.isOpen() && step > 0:
		r.last, r.ticks = now, r.ticks+step
	case r.isOpen() && isCopy:
	case now.at-max(t.newest.at, t.repeatedAt, r.last.at) >= measure.Period(rates.StateRate)/2: // it came alone
		*r = run{first: now.at, last: now}
	}
	return r.ticks > 0 && (r.last.at-r.first).Seconds()*rates.StateRate >= runStates
}

// runReachesNewest reports whether a tick that is the newest, or step beyond it, belongs to the run. It then comes too late to
// follow the newest, and on time to follow the run.
func (t *Tick) runReachesNewest(now seen, step int64, rates measure.Target) bool {
	last, _ := t.stepFrom(t.run.last, now, rates)
	elapsed, jitter := now.at-t.run.first, measure.Period(rates.StateRate)/2
	due := measure.Periods(float64(t.run.ticks+last), rates.TickRate)
	isLate := now.at-t.newest.at > measure.Periods(float64(max(1, step)), rates.TickRate)+jitter
	onTime := elapsed >= jitter && (elapsed-due).Abs() < rates.TickGap()
	return (last > 0 || now.tick == t.run.last.tick) && isLate && onTime && t.run.first >= t.restartOK
}
