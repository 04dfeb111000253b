package counter

import (
	"cmp"
	"math"
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// RestartInterval is the least time between two restarts of the tick number, as for a new map. A state that restarts it sooner
// does not count as new.
const RestartInterval = 5 * time.Second

// Change is what a tick number did.
type Change uint8

// The changes.
const (
	Advanced  Change = iota
	Restarted        // it began, or began again from another number, so there is no step
	Resumed          // it continues the old sequence: the last "restart" was only late copies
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

	repeats    int           // how often newest has come again
	repeatedAt time.Duration // and when it last did
	run        run

	hasBefore bool
	before    seen          // the last tick before the latest restart, round or pause, and when the first after it came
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

// Repeats returns how often the newest tick has come again.
func (t *Tick) Repeats() int { return t.repeats }

// NewRound lets the next tick be any number.
func (t *Tick) NewRound() { *t = Tick{Strict: t.Strict, hasBefore: t.started, before: t.newest} }

// Read classifies the tick number of a state that arrived at the given time.
func (t *Tick) Read(tick int64, at time.Duration, expected measure.Target) Move {
	now := seen{tick, at}
	if t.step > 0 && tick-t.newest.tick == t.step && !t.run.isOpen() { // steady play, which needs none of the rest
		t.advance(now, t.step, expected)
		return Move{Step: t.step}
	}
	rates := t.rates(expected)
	if !t.started {
		t.started, t.newest, t.before.at = true, now, at
		t.hasBefore = t.hasBefore && t.isBreak(ahead(tick, t.before.tick), rates) // or the tick goes on from the last round
		return Move{Change: Restarted}
	}
	step, bits := t.stepFrom(t.newest, now, rates)
	endsRun := t.run.isOpen() && t.runReachesNewest(now, step, rates)
	switch {
	case step == 0 && (tick != t.newest.tick || endsRun):
		return t.leap(now, rates, expected)
	case endsRun:
		return t.restart(now, t.run.first, expected)
	case step == 0:
		t.repeats, t.repeatedAt, t.run = t.repeats+1, at, run{}
		return Move{Change: Repeated}
	case t.isBreak(step, rates):
		t.hasBefore, t.before = true, seen{t.newest.tick, at}
	}
	t.advance(now, step, expected)
	return Move{Step: step, Bits: bits}
}

// stepFrom returns how far the tick has counted up since an earlier one, or 0 if it cannot have in that time. If it has wrapped, as
// from 255 to 0, bits is its width.
func (t *Tick) stepFrom(from, now seen, rates measure.Target) (step int64, bits int) {
	elapsed := now.at - from.at
	if step := now.tick - from.tick; step > 0 && (t.Strict || step == t.step || Plausible(step, elapsed, rates)) {
		return step, 0
	}
	step, bits = wrapped(from.tick, now.tick)
	if (bits == 32 || bits > 0 && !t.Strict) && (step == t.step || Plausible(step, elapsed, rates)) {
		return step, bits
	}
	return 0, 0
}

// leap classifies a tick that went back, or jumped further ahead than the elapsed time explains. It is a late copy, a server that
// catches up, or a restart.
func (t *Tick) leap(now seen, rates, expected measure.Target) Move {
	step, mayRestart := now.tick-t.newest.tick, now.at >= t.restartOK
	pastBefore := ahead(now.tick, t.before.tick)
	fromBefore := t.hasBefore && (now.at-t.before.at).Seconds() <= max(1, 4/rates.StateRate) && t.near(pastBefore, rates)
	catchesUp := Plausible(step-int64(math.Round(t.behind)), now.at-t.newest.at, rates)
	// A round may open with a burst of past ticks, and some of those may be lost.
	inBurst := (t.newest.at-t.before.at).Seconds()*rates.StateRate < 1 && t.near(step, rates)
	var began time.Duration
	switch {
	case t.Strict:
		return Move{Change: Stale}
	case fromBefore && pastBefore > 0 && !mayRestart && (t.step == 0 || step > 0 && t.near(step, rates)):
		t.newest, t.hasBefore, t.restartOK = now, false, 0
		return Move{Change: Resumed, Step: pastBefore}
	case fromBefore || step == 0 || t.isCopyOfOlder(now.tick, t.newest.tick, rates):
		if !t.runGoesOn(now, rates) {
			return Move{Change: Stale}
		}
		began = t.run.first
	case step > 0 && (!mayRestart || t.step == 0 || step <= 2*t.step || catchesUp || inBurst):
		t.advance(now, step, expected) // it is only fast
		return Move{Step: step}
	}
	if !mayRestart {
		return Move{Change: TooSoon}
	}
	return t.restart(now, began, expected)
}

func (t *Tick) restart(now seen, began time.Duration, expected measure.Target) Move {
	t.hasBefore, t.before = true, seen{t.newest.tick, now.at}
	t.restartOK = cmp.Or(began, now.at) + RestartInterval - measure.Period(expected.StateRate) // a map of just 5 s has jitter too
	t.newest, t.step, t.repeats, t.run = now, 0, 0, run{}
	return Move{Change: Restarted, Began: began}
}

func (t *Tick) advance(now seen, step int64, expected measure.Target) {
	t.behind = max(0, t.behind+(now.at-t.newest.at).Seconds()*expected.TickRate-float64(step))
	if t.habit = 0; !Plausible(step, now.at-t.newest.at, expected) {
		t.habit = min(t.step, step)
	}
	t.newest, t.step, t.repeats, t.run = now, step, 0, run{}
}

// rates returns the expected rates or, if the counter steps at least twice as fast, the observed ones. A user who has turned
// tick_rate off may not have given the real rate.
func (t *Tick) rates(expected measure.Target) measure.Target {
	if float64(t.habit) >= 2*expected.PerState() {
		expected.TickRate = float64(t.habit) * min(expected.TickRate, expected.StateRate)
	}
	return expected
}

// Plausible reports whether the tick can have made a step in the time that has elapsed, give or take one state.
func Plausible(step int64, elapsed time.Duration, rates measure.Target) bool {
	return float64(step) <= max(rates.PerState(), elapsed.Seconds()*rates.TickRate)+rates.PerState()+0.5
}

// near reports whether two ticks that are so far apart may have changed places on the way: within a second, or four states. The
// last step stands for a state too, in case the expected rates are wrong.
func (t *Tick) near(apart int64, rates measure.Target) bool {
	return math.Abs(float64(apart)) <= max(rates.TickRate, 4*rates.PerState(), 4*float64(t.step))
}

// isBreak reports whether a step is so long that late copies from before it may no longer be near the newest tick.
func (t *Tick) isBreak(step int64, rates measure.Target) bool { return !t.near(2*step, rates) }

// isCopyOfOlder reports whether a tick is a little older than another, even if the counter wrapped between them.
func (t *Tick) isCopyOfOlder(tick, than int64, rates measure.Target) bool {
	back, bits := wrapped(tick, than)
	return tick < than && t.near(than-tick, rates) || bits > 0 && t.near(back, rates)
}
