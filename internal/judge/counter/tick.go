package counter

import (
	"math"
	"slices"
	"time"
)

// RestartInterval is the least time between two restarts of the tick number, as for a new map. A state that restarts it sooner
// does not count as new.
const RestartInterval = 5 * time.Second

// Rates are those that the user expects, in events a second.
type Rates struct{ Ticks, States float64 }

// PerState is how far the tick moves from one new state to the next.
func (r Rates) PerState() float64 { return max(1, r.Ticks/r.States) }

// Change is what a tick number did.
type Change uint8

// The changes.
const (
	Advanced  Change = iota
	Restarted        // it began, or began again from another number, so there is no step
	Resumed          // it continues the old sequence: the last "restart" was only a very late copy
	Repeated         // it is the same as the newest
	Stale            // it is older: a late copy, or a state that was overtaken
	TooSoon          // it restarted within RestartInterval of the last time
)

// Move is how one tick number relates to those before it.
type Move struct {
	Change Change
	Step   int64         // how far it advanced
	Began  time.Duration // if a restart was recognised only after some states: when the first of them came
	Bits   int           // the counter's width, if it wrapped
}

// Tick follows the tick numbers of one bot's states. The zero value has seen none.
type Tick struct {
	// Strict is for a protocol whose ticks never restart, and wrap only at 32 bits.
	Strict bool

	started bool
	newest  seen
	step    int64   // from the previous tick to newest; 0 after a restart
	habit   int64   // the usual step of a counter that is faster than expected: the lesser of its last two
	behind  float64 // how far the tick has fallen behind the clock; the server may catch up by this much

	run, runFirst seen // the latest and the first older tick since newest, which may be a restart; at is 0 if none

	hasBefore bool
	before    seen          // the last tick before the latest wrap, restart or round, and when that came about
	restartOK time.Duration // the earliest time for another restart
}

type seen struct {
	tick int64
	at   time.Duration
}

// Started reports whether the round has had a tick.
func (t *Tick) Started() bool { return t.started }

// Newest returns the newest tick, and when it came.
func (t *Tick) Newest() (tick int64, at time.Duration) { return t.newest.tick, t.newest.at }

// NewRound lets the next tick be any number.
func (t *Tick) NewRound(at time.Duration) {
	*t = Tick{Strict: t.Strict, hasBefore: t.started, before: seen{t.newest.tick, at}}
}

// Read classifies the tick number of a state that arrived at the given time.
func (t *Tick) Read(tick int64, at time.Duration, expected Rates) Move {
	now, rates := seen{tick, at}, t.rates(expected)
	step, elapsed := tick-t.newest.tick, at-t.newest.at
	switch {
	case !t.started:
		t.started, t.newest = true, now
		t.hasBefore = t.hasBefore && !near(tick, t.before.tick, rates) // or the tick goes on from the last round
		return Move{Change: Restarted}
	case step == 0:
		return Move{Change: Repeated}
	case step > 0 && (t.Strict || step == t.step || plausible(step, elapsed, rates)):
		return t.advance(now, step, expected)
	}
	if step, bits := t.wrapped(tick, elapsed, rates); bits == 32 || bits > 0 && !t.Strict {
		t.hasBefore, t.before = true, seen{t.newest.tick, at}
		return Move{Step: t.advance(now, step, expected).Step, Bits: bits}
	}
	return t.leap(now, rates, expected)
}

// leap classifies a tick that went back, or jumped further ahead than the elapsed time explains. It is a late copy, a server that
// catches up, or a restart.
func (t *Tick) leap(now seen, rates, expected Rates) Move {
	step := now.tick - t.newest.tick
	fromBefore := t.hasBefore && (now.at-t.before.at).Seconds() <= max(1, 4/rates.States) && near(now.tick, t.before.tick, rates)
	mayRestart, isNear := now.at >= t.restartOK, near(now.tick, t.newest.tick, rates)
	switch {
	case fromBefore && now.tick > t.before.tick && t.step == 0 && t.restartOK > 0:
		t.newest, t.hasBefore, t.restartOK = now, false, 0
		return Move{Change: Resumed, Step: now.tick - t.before.tick}
	case t.Strict, step > 0 && (fromBefore || t.precedesWrap(now.tick, rates)), step < 0 && isNear && !t.goesOnFromOlder(now, rates):
		return Move{Change: Stale}
	case step > 0 && (!mayRestart || t.step == 0 || step/2 <= t.step || plausible(step-int64(math.Ceil(t.behind)), now.at-t.newest.at, rates)):
		return t.advance(now, step, expected) // it is fast, or catching up
	case !mayRestart:
		return Move{Change: TooSoon}
	}
	t.hasBefore, t.before = true, seen{t.newest.tick, now.at}
	t.restartOK = now.at + RestartInterval - time.Duration(float64(time.Second)/expected.States) // a map of just 5 s has jitter too
	move := Move{Change: Restarted}
	if step < 0 && isNear {
		move.Began = t.runFirst.at
	}
	t.newest, t.step, t.run = now, 0, seen{}
	return move
}

// goesOnFromOlder reports whether a tick that is a little older than the newest is a restart. After a late copy, new ticks soon
// return. So it is a restart once the older ticks have counted up for three states with no new one in between.
func (t *Tick) goesOnFromOlder(now seen, rates Rates) bool {
	step := now.tick - t.run.tick
	if t.run.at == 0 || float64(-step) > 4*rates.PerState() || !plausible(step, now.at-t.run.at, rates) {
		t.run, t.runFirst = now, now
	} else if step > 0 {
		t.run = now
	}
	return t.run.tick > t.runFirst.tick && (t.run.at-t.runFirst.at).Seconds()*rates.States >= 2.5
}

func (t *Tick) advance(now seen, step int64, expected Rates) Move {
	t.behind = max(0, t.behind+(now.at-t.newest.at).Seconds()*expected.Ticks-float64(step))
	if t.habit = 0; !plausible(step, now.at-t.newest.at, expected) {
		t.habit = min(t.step, step)
	}
	t.newest, t.step, t.run = now, step, seen{}
	return Move{Step: step}
}

// wrapped returns the step and the counter's width if a lower tick can be a wrap, as from 255 to 0. Otherwise it returns zeros.
func (t *Tick) wrapped(tick int64, elapsed time.Duration, rates Rates) (step int64, bits int) {
	for _, bits := range widths {
		step := tick + 1<<bits - t.newest.tick
		inRange := fits(tick, bits) && fits(t.newest.tick, bits) && step > 0 && step < 1<<(bits-1)
		if inRange && (step == t.step || plausible(step, elapsed, rates)) {
			return step, bits
		}
	}
	return 0, 0
}

// precedesWrap reports whether a high tick is a late copy from just before the counter wrapped.
func (t *Tick) precedesWrap(tick int64, rates Rates) bool {
	return slices.ContainsFunc(widths[:], func(bits int) bool {
		return fits(tick, bits) && fits(t.newest.tick, bits) && float64(t.newest.tick+1<<bits-tick) <= 4*rates.PerState()
	})
}

// rates returns the expected rates or, if the counter steps at least twice as fast, the observed ones. A user who has turned
// tick_rate off may not have given the real rate.
func (t *Tick) rates(expected Rates) Rates {
	if float64(t.habit) >= 2*expected.PerState() {
		expected.Ticks = float64(t.habit) * min(expected.Ticks, expected.States)
	}
	return expected
}

// plausible reports whether the tick can have made a step in the time that has elapsed, give or take one state.
func plausible(step int64, elapsed time.Duration, rates Rates) bool {
	return float64(step) <= max(rates.PerState(), elapsed.Seconds()*rates.Ticks)+rates.PerState()+0.5
}

// near reports whether two ticks are close enough for their states to have changed places on the way: a second, or four states.
func near(a, b int64, rates Rates) bool {
	return math.Abs(float64(a-b)) <= max(rates.Ticks, 4*rates.PerState())
}
