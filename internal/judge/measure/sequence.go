package measure

import (
	"math"
	"time"
)

const (
	// RestartInterval is how often a tick may start again from another number. More often is no progress.
	RestartInterval = 5 * time.Second
	maxHeld         = 256
)

// counterBits are the widths at which a tick or an ack may wrap, signed or not.
var counterBits = [...]int{8, 16, 32}

func fits(value int64, bits int) bool { return -1<<(bits-1) <= value && value < 1<<bits }

// sighting is one tick, as one bot saw it.
type sighting struct {
	tick     int64
	work, at time.Duration
}

func (s sighting) sameTick(other sighting) bool { return s.tick == other.tick && s.work == other.work }
func (s sighting) sample() sample               { return newSample(s.at-s.work, s.work, 0) }

// tickSequence is what a round knows of its room's tick counter.
type tickSequence struct {
	started bool
	newest  sighting
	step    int64   // that led to newest
	habit   int64   // the lesser of two steps in a row, the latest such
	behind  float64 // ticks that the room may still make up for
	repeats int     // of newest, that counted as states
	worked  sighting
	held    []sighting // older ticks, that may be the start of a new map

	restarted   bool
	restartedAt time.Duration
	broke       bool
	beforeBreak sighting // the last tick before the latest wrap, restart or change of round, and when that came about
}

// next returns the sequence of a round that begins at a moment. States of this one may still be on their way.
func (s *tickSequence) next(at time.Duration) tickSequence {
	return tickSequence{held: s.held[:0], broke: s.started, beforeBreak: sighting{tick: s.newest.tick, at: at}}
}

// pace returns the rate by which the counter's next step is told from a wrap or a restart. That is
// the target's, unless the counter is far faster: a user who does not check it need not have stated it.
func (s *tickSequence) pace(target Target) Target {
	if float64(s.habit) >= 2*target.ticksPerState() {
		target.TickRate = float64(s.habit) * min(target.TickRate, target.StateRate)
	}
	return target
}

// plausible reports whether the tick can have made a step in the time that has elapsed, give or take one state.
func plausible(step int64, elapsed time.Duration, target Target) bool {
	perState := target.ticksPerState()
	return float64(step) <= max(perState, elapsed.Seconds()*target.TickRate)+perState+0.5
}

// near reports whether two ticks are close enough for their states to have changed places on the way.
func near(a, b sighting, target Target) bool {
	return math.Abs(float64(a.tick-b.tick)) <= max(target.TickRate, 4*target.ticksPerState())
}

// wrap returns the step from the newest tick to a lower one, if a counter of some width can just have wrapped.
func (s *tickSequence) wrap(seen sighting, target Target) (bits int, step int64) {
	if seen.tick > s.newest.tick {
		return 0, 0
	}
	for _, bits := range counterBits {
		step := seen.tick + 1<<bits - s.newest.tick
		inRange := fits(seen.tick, bits) && fits(s.newest.tick, bits) && step < 1<<(bits-1)
		if inRange && (step == s.step || plausible(step, seen.at-s.newest.at, target)) {
			return bits, step
		}
	}
	return 0, 0
}

func (s *tickSequence) breakOff(at time.Duration) {
	s.broke, s.beforeBreak = true, sighting{tick: s.newest.tick, at: at}
}

// isStraggler reports whether a state was sent before the latest break, and has been overtaken.
func (s *tickSequence) isStraggler(seen sighting, target Target) bool {
	if !s.broke || seen.at-s.beforeBreak.at > RestartInterval {
		return false
	}
	step := seen.tick - s.newest.tick
	return near(seen, s.beforeBreak, target) && step > 0 && step != s.step && !plausible(step, seen.at-s.newest.at, target)
}

// isJump reports whether the tick has leapt ahead of both the clock and its own habit.
func (s *tickSequence) isJump(seen sighting, target Target) bool {
	step := seen.tick - s.newest.tick
	return s.step > 0 && step/2 > s.step && !plausible(step-int64(math.Ceil(s.behind)), seen.at-s.newest.at, target)
}

// mayRestart allows one period of jitter, for a map that lasts just RestartInterval.
func (s *tickSequence) mayRestart(at, period time.Duration) bool {
	return !s.restarted || at-s.restartedAt >= RestartInterval-period
}
