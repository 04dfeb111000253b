package measure

import (
	"math"
	"slices"
	"time"
)

// excuseDiscards counts one lost datagram as a state for each that is missing before this one. It returns the time of the first.
func (m *Meter) excuseDiscards(missing int, sure bool, at time.Duration) (first time.Duration) {
	l := m.link
	available := l.discardsBetween(m.lastState, at)
	if l.carrier == ReliableDatagrams && !sure && (!l.Unreliable || missing > available) {
		return at // this state is late, and none is missing
	}
	first = at
	for n := min(missing, available); n > 0; n-- {
		evenlySpaced := m.lastState + (at-m.lastState)/time.Duration(n+1)
		sent := l.takeDiscard(evenlySpaced, available-n+1)
		available = l.discardsBetween(sent, at)
		first = min(first, sent)
		m.countState(sent)
		l.excused++
		m.group().Lost++
	}
	return first
}

// missingBefore returns the most states that can be missing before this one. Its tick tells for sure.
func (m *Meter) missingBefore(state State, at time.Duration) (missing int, sure bool) {
	r, s := m.recorder, &m.round.sequence
	if !state.HasTick || !s.started {
		return m.missingByClock(at), false
	}
	seen := sighting{tick: state.Tick, at: at}
	step := seen.tick - s.newest.tick
	if _, wrapped := s.wrap(seen, r.cohort.Target); wrapped > 0 {
		step = wrapped
	}
	switch {
	case step < 0, s.isStraggler(seen, r.cohort.Target):
		return 0, true // it is held back, and may never count
	case r.cohort.StateRate > r.cohort.TickRate, s.isJump(seen, r.cohort.Target):
		return m.missingByClock(at), false
	default:
		return int(min(math.Ceil(float64(step)/r.cohort.ticksPerState())-1, maxDiscards)), true
	}
}

func (m *Meter) missingByClock(at time.Duration) int {
	const slack = 0.5 // periods by which a state may be late without one being missing
	return int(max(0, math.Ceil(float64(at-m.lastState)/float64(m.recorder.period)-1-slack)))
}

// excuseBeforeHeld does for a state that was held back what its arrival did not.
func (m *Meter) excuseBeforeHeld(at time.Duration) {
	if m.link != nil && m.link.carrier != Stream {
		m.excuseDiscards(m.missingByClock(at), false, at)
	}
}

// excuseResend returns when a reliable state was first sent. One lost datagram explains one late state, and those that come with it.
func (m *Meter) excuseResend(at time.Duration, inBurst bool) time.Duration {
	l, period := m.link, m.recorder.period
	due := max(m.lastState, l.lastSent) + period // the latest state may not count until a restart of the tick is sure
	if l.heldUp && inBurst {
		return min(at, due)
	}
	available := l.discardsBetween(m.lastState, at)
	l.heldUp = at > due+period/4 && available > 0
	if !l.heldUp {
		return at
	}
	return max(due, l.takeDiscard(due, available))
}

// discardsBetween forgets the lost datagrams from before a stretch, and counts those within it.
func (l *Link) discardsBetween(from, to time.Duration) int {
	first, _ := slices.BinarySearch(l.discards, from)
	l.discards = slices.Delete(l.discards, 0, first)
	n, _ := slices.BinarySearch(l.discards, to+1)
	return n
}

// takeDiscard uses up the lost datagram, of the first so many, that came nearest to a moment.
func (l *Link) takeDiscard(near time.Duration, among int) time.Duration {
	best := 0
	for i, at := range l.discards[:among] {
		if (at - near).Abs() < (l.discards[best] - near).Abs() {
			best = i
		}
	}
	taken := l.discards[best]
	l.discards = slices.Delete(l.discards, 0, best+1)
	return taken
}
