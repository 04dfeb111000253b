package measure

import "time"

// spell is an unbroken part of a stay in which states are due. Most stays have
// one; time in a lobby lies between two.
type spell struct {
	active      bool
	began       time.Duration
	doubt       time.Duration // see Rate.Doubt
	states      int64
	firstSeen   int64 // states whose tick no other bot had seen
	lastState   time.Duration
	priorRead   time.Duration // lastState before the read that brought it
	ticked      bool
	first, last tickAt
}

type tickAt struct {
	tick int64
	at   time.Duration
}

// Resume notes that states are due from now on.
func (m *Meter) Resume(at time.Duration) {
	if m.open == nil || m.spell.active {
		return
	}
	m.spell = spell{active: true, began: at, lastState: at, priorRead: at}
	m.acked = m.sent
	m.recorder.playing.change(+1, at)
}

// Ticked takes a state that arrived at the given moment.
func (m *Meter) Ticked(state State, at time.Duration) {
	s := &m.spell
	if !s.active {
		return
	}
	at = max(at, s.lastState)
	if s.states == 0 {
		s.doubt += m.recorder.stalls.delay(s.began, at, oneWay)
		m.countPartialGap(at)
	} else {
		m.sampleSince(arrivalSeries, s.lastState, at, oneWay)
	}
	s.states++
	if at > s.lastState {
		s.priorRead, s.lastState = s.lastState, at
	}
	m.recorder.tally.States++

	switch {
	case !state.HasTick: // so there is no telling who else saw this state
		m.sampleWork(state.Work, at)
	case !m.advance(state.Tick, at):
	case m.recorder.cohort.Spread:
		m.recorder.logTick(m.room, loggedTick{tick: state.Tick, work: state.Work, at: at})
	default:
		s.firstSeen++
		m.sampleWork(state.Work, at)
	}
	if state.HasAck {
		m.acknowledged(state.Ack, at)
	}
}

// advance follows the room's tick, and reports whether this bot is the first to see it.
func (m *Meter) advance(tick int64, at time.Duration) bool {
	s := &m.spell
	m.recorder.tally.WithTick++
	switch {
	case !s.ticked:
		s.ticked, s.first = true, tickAt{tick, at}
		m.recorder.tally.Ticks++
	case tick <= s.last.tick:
		m.recorder.count(StaleTicks, 1)
		return false
	default:
		m.recorder.tally.Ticks += tick - s.last.tick
	}
	s.last = tickAt{tick, at}
	return m.open.claim(tick)
}

func (m *Meter) sampleWork(work, at time.Duration) {
	if work > 0 {
		m.sample(tickSeries, at-work, work, 0)
	}
}

// countPartialGap counts the wait for the first state, or the one still open at
// the end. Under a period it is only part of a gap, and would flatter the server.
func (m *Meter) countPartialGap(until time.Duration) {
	if until-m.spell.lastState > m.recorder.period {
		m.sampleSince(arrivalSeries, m.spell.lastState, until, oneWay)
	}
}

// Suspend notes that no more states are due, and counts what was still owed.
func (m *Meter) Suspend(now time.Duration) {
	s := &m.spell
	if !s.active {
		return
	}
	s.active = false
	now = max(now, s.lastState)
	m.countPartialGap(now)
	if m.recorder.acking[m.group] {
		m.countUnacked(now)
	}
	m.recorder.playing.change(-1, now)

	states := Rate{
		Events: s.states, Time: now - s.began, Span: now - s.began, From: s.began, To: now,
		// After a long stall, the last read may have left states behind in the server's buffers.
		Doubt: s.doubt + m.recorder.stalls.delay(s.priorRead, now, roundTrip),
	}
	own := BotRate{Rate: states, Bot: m.bot, Room: m.room, Tolerance: states.tolerance(m.recorder.cohort.StateRate)}
	m.recorder.tally.Slowest.keepSlowest(own)
	m.recorder.tally.Fastest.keepFastest(own)

	if s.ticked || s.states == 0 {
		ticks := states
		ticks.Events, ticks.Time = s.last.tick-s.first.tick, s.tickTime(now, m.recorder.period)
		m.addToRoom(Room{Ticks: ticks, States: s.firstSeen})
	}
}

// tickTime runs from the first tick seen to the last, which is free of rounding
// however short the stay. A wait of over a period at either end is added to it.
func (s *spell) tickTime(now, period time.Duration) time.Duration {
	if !s.ticked {
		return max(0, now-s.began-period)
	}
	return max(0, s.first.at-s.began-period) + s.last.at - s.first.at + max(0, now-s.last.at-period)
}
