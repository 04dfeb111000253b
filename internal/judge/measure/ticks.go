package measure

import (
	"math"
	"time"
)

// followTick counts a state if its tick is newer than the last, through wraps and restarts.
func (m *Meter) followTick(seen sighting, strict bool) {
	r, s := m.recorder, &m.round.sequence
	r.stats.WithTick++
	m.countWork(seen)
	if !s.started {
		s.started, s.newest = true, seen
		s.broke = s.broke && !near(seen, s.beforeBreak, r.cohort.Target) // or the tick goes on from the last round
		r.stats.Ticks += r.cohort.usualStep()
		m.addTicks(silence(m.round.began, seen.at, r.tickGap))
		m.countState(seen.at)
		return
	}
	if seen.tick == s.newest.tick {
		m.countRepeat(seen.at)
		return
	}
	pace := s.pace(r.cohort.Target)
	if bits, step := s.wrap(seen, pace); step > 0 && (bits == 32 || !strict) {
		r.stats.Counting.TickBits = max(r.stats.Counting.TickBits, bits)
		s.breakOff(seen.at)
		m.advance(seen, step)
		return
	}
	switch step := seen.tick - s.newest.tick; {
	case step < 0 && strict:
		r.count(StaleTicks, 1)
	case step < 0, s.isStraggler(seen, pace):
		m.holdBack(seen)
	case !strict && s.isJump(seen, pace) && s.mayRestart(seen.at, r.period):
		m.restart(seen)
	default:
		m.advance(seen, step)
	}
}

func (m *Meter) advance(seen sighting, step int64) {
	s := &m.round.sequence
	m.dropHeld()
	m.recorder.stats.Ticks += step
	part := Rate{Events: float64(step), Time: seen.at - s.newest.at, From: s.newest.at, To: seen.at}
	due := part.Time.Seconds() * m.recorder.cohort.TickRate
	if s.step == 0 {
		// The first state may be a snapshot from between two ticks, which would make the room look fast.
		part.Events = min(part.Events, part.Time.Seconds()*s.pace(m.recorder.cohort.Target).TickRate)
	} else {
		s.habit = min(s.step, step)
	}
	m.addTicks(part)
	if m.datagrams {
		m.countLoss(step, part.Time)
	}
	s.behind = max(0, s.behind+due-part.Events)
	s.newest, s.step, s.repeats = seen, step, 0
	m.countState(seen.at)
}

// restart goes on from another number, as if the tick had made its usual step.
func (m *Meter) restart(seen sighting) {
	s := &m.round.sequence
	m.recorder.stats.Counting.Restarts++
	s.restarted, s.restartedAt = true, seen.at
	s.breakOff(seen.at)
	// A new map may begin between two ticks, so this step and the next are both first ones.
	s.step = 0
	m.advance(seen, s.pace(m.recorder.cohort.Target).usualStep())
	s.step = 0
}

// countRepeat takes a state with the same tick as the last. It is new only
// from a server that is meant to send more states than ticks, and only so often.
func (m *Meter) countRepeat(at time.Duration) {
	r, s := m.recorder, &m.round.sequence
	r.count(StaleTicks, 1)
	statesPerTick := r.cohort.StateRate / r.cohort.TickRate
	if statesPerTick <= 1 || s.repeats >= int(math.Ceil(statesPerTick)) {
		return
	}
	// The parts of one state come together. So do several states, when a stalled loop reads them at once.
	apart := r.period / 4
	if at-m.lastState >= apart || r.stalls.delay(m.priorRead, at, oneWay) >= apart {
		s.repeats++
		if len(s.held) > 0 && near(s.held[0], s.newest, r.cohort.Target) {
			m.dropHeld()
		}
		m.countState(at)
	}
}

// holdBack keeps a state with an older tick until it shows what it is. After a
// restart, the ticks go on from it at their usual pace. After reordering, the old ones go on.
func (m *Meter) holdBack(seen sighting) {
	r, s := m.recorder, &m.round.sequence
	if len(s.held) > 0 {
		last, pace := s.held[len(s.held)-1], s.pace(r.cohort.Target)
		step := seen.tick - last.tick
		lateCopyOfHeld := step < 0 && near(seen, last, pace) && seen.at-last.at < r.period/2
		lateCopyOfOld := near(seen, s.newest, pace) && !near(seen, last, pace)
		switch {
		case step == 0 && r.cohort.StateRate > r.cohort.TickRate && len(s.held) < maxHeld:
		case step == 0, lateCopyOfHeld, lateCopyOfOld:
			r.count(StaleTicks, 1)
			return
		case step < 0, !plausible(step, seen.at-last.at, pace), len(s.held) == maxHeld:
			m.dropHeld()
		}
	}
	s.held = append(s.held, seen)
	leastHeld := 3
	if m.datagrams && (near(seen, s.newest, r.cohort.Target) || s.isStraggler(seen, r.cohort.Target)) {
		leastHeld = 8 // late copies look like a restart too, when the states between them are lost
	}
	if len(s.held) >= leastHeld && seen.at-s.held[0].at >= r.tickGap*3/2 {
		if !s.mayRestart(s.held[0].at, r.period) {
			r.stats.Counting.RestartsTooOften = true
		}
		m.acceptHeld()
	}
}

// acceptHeld counts the held states, each at its own time, as the start of a new map.
func (m *Meter) acceptHeld() {
	s := &m.round.sequence
	held := s.held
	if !s.mayRestart(held[0].at, m.recorder.period) {
		m.dropHeld()
		return
	}
	s.held = held[:0]
	for i, seen := range held {
		seen.at = max(seen.at, m.lastState)
		m.excuseBeforeHeld(seen.at)
		switch step := seen.tick - s.newest.tick; {
		case i == 0:
			m.restart(seen)
		case step == 0:
			m.countRepeat(seen.at)
		default:
			m.advance(seen, step)
		}
	}
}

func (m *Meter) dropHeld() {
	if s := &m.round.sequence; len(s.held) > 0 {
		m.recorder.count(StaleTicks, int64(len(s.held)))
		s.held = s.held[:0]
	}
}

// settleHeld decides at the end of a round, when no more states will come to tell.
func (m *Meter) settleHeld() {
	s := &m.round.sequence
	if len(s.held) > 0 && s.held[len(s.held)-1].at-m.lastState >= m.recorder.period/2 {
		m.acceptHeld()
	}
	m.dropHeld()
}

// countWork hands a tick's time to its room, where it counts once however many bots saw it.
func (m *Meter) countWork(seen sighting) {
	s := &m.round.sequence
	if seen.work <= 0 || s.worked.sameTick(seen) {
		return
	}
	s.worked = seen
	m.room.log(seen)
	m.bot.tickTimes.add(seen.sample(), m.recorder.series[tickSeries], m.room.Name)
}

// countWorkWithoutTick counts a tick's time for each bot, as there is no telling who else saw it.
func (m *Meter) countWorkWithoutTick(work, at time.Duration) {
	if work > 0 {
		x := sighting{work: work, at: at}.sample()
		m.record(tickSeries, x)
		m.bot.tickTimes.add(x, m.recorder.series[tickSeries], m.room.Name)
	}
}
