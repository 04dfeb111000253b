package measure

import "time"

// State is what a message that holds a state says about the server's pace.
type State struct {
	Tick, Ack       int64
	HasTick, HasAck bool
	Work            time.Duration // of a recent tick; 0 if not reported
	// Strict is for a protocol whose counters never restart, and wrap only at 32 bits.
	Strict bool
}

// round is an unbroken stretch of play in one room.
type round struct {
	active      bool
	began       time.Duration
	states      Rate
	gotState    bool
	sequence    tickSequence
	uncertainty time.Duration // of the round's start
}

// expectStates opens the first gap.
func (m *Meter) expectStates(at time.Duration) {
	m.lastState, m.priorRead, m.hadState = at, at, false
	m.inputs.acked = m.inputs.sent
	m.recorder.playing.change(+1, at)
}

func (m *Meter) beginRound(at time.Duration) {
	at = max(at, m.lastState)
	m.round = round{active: true, began: at, sequence: m.round.sequence.next(at)}
	if !m.in {
		m.round.uncertainty = m.recorder.stalls.delay(m.dialled, at, oneWay)
	}
}

// Ticked takes a state that arrived at the given moment. It counts only if its tick shows progress.
func (m *Meter) Ticked(state State, at time.Duration) {
	if !m.round.active {
		return
	}
	ackAt, paceKnown := max(at, m.lastState, m.round.began), true
	if m.link != nil {
		at, ackAt, paceKnown = m.tickedBehindLink(state, at)
	}
	at = max(at, m.lastState, m.round.began)
	switch {
	case !paceKnown:
	case state.HasTick:
		m.followTick(sighting{tick: state.Tick, work: state.Work, at: at}, state.Strict)
	default:
		m.countState(at)
		m.countWorkWithoutTick(state.Work, at)
	}
	if state.HasAck {
		m.acknowledged(state.Ack, state.Strict, ackAt)
	}
}

// countState takes a state that is new.
func (m *Meter) countState(at time.Duration) {
	r := m.recorder
	if m.hadState {
		m.countGap(at)
	} else {
		m.countPartialGap(at)
	}
	if m.round.gotState {
		m.addStates(Rate{Events: 1, Time: at - m.lastState, From: m.lastState, To: at})
	} else {
		m.round.uncertainty += r.stalls.delay(m.round.began, at, oneWay)
		m.addStates(silence(m.round.began, at, r.period))
		m.bot.rounds++
	}
	m.countPlayed()
	m.hadState, m.round.gotState = true, true
	if at > m.lastState {
		m.priorRead, m.lastState = m.lastState, at
	}
	r.stats.States++
}

func (m *Meter) countPlayed() {
	if m.gotToPlay {
		return
	}
	m.gotToPlay = true
	if m.bot.wait.offered {
		m.bot.endWaitInRound()
	}
	if !m.bot.played {
		m.bot.played = true
		m.recorder.stats.Played++
	}
}

func (m *Meter) countGap(until time.Duration) {
	r := m.recorder
	gap := m.sampleSince(arrivalSeries, m.lastState, until, oneWay)
	if r.isPause(gap.value) {
		m.inputs.pausedUntil = until
		return
	}
	m.bot.gaps.add(gap, r.series[arrivalSeries], m, r.period)
}

// countPartialGap counts the wait for the first state, or the one still open at
// the end. Under a period it is only part of a gap, and would flatter the server.
func (m *Meter) countPartialGap(until time.Duration) {
	if until-m.lastState > m.recorder.period {
		m.countGap(until)
	}
}

// silence is the part of a wait, at the start or the end of a round, that is longer than a usual gap.
func silence(from, to, period time.Duration) Rate {
	return Rate{Time: max(0, to-from-time.Duration(UsualGapPeriods*float64(period))), From: from, To: to}
}

func (m *Meter) addStates(part Rate) {
	r := m.recorder
	m.round.states.merge(part)
	m.room.States.merge(part)
	m.addToBot(&m.bot.states, part, &r.stats.StatePaces.Slump, r.cohort.Limits.StateRate, 1)
}

func (m *Meter) addTicks(part Rate) {
	r := m.recorder
	m.room.Ticks.merge(part)
	if r.isPause(part.To - part.From) {
		m.room.Paused += part.Time
	}
	m.addToBot(&m.bot.ticks, part, &r.stats.TickPaces.Slump, r.cohort.Limits.TickRate, r.cohort.ticksPerState())
}

func (m *Meter) addToBot(own *botRate, part Rate, worst *Slump, floor, eventsPerState float64) {
	own.overall.merge(part)
	if floor == 0 || m.recorder.isPause(part.To-part.From) {
		return
	}
	own.window.add(part.Events, part.Time, part.To, func(rate Rate) {
		if rate.PerSecond() >= floor*(1-WindowTolerance) {
			return
		}
		rate.Uncertainty = m.recorder.stalls.delay(rate.From, part.To, oneWay)
		slump, found := slumpOf(Pace{Rate: rate, Bot: m.bot.index, Room: m.room.Name}, floor, eventsPerState)
		if found && !own.slumped {
			own.slumped, slump.Bots = true, 1
		}
		worst.merge(slump)
	})
}

// stopPlay notes that no more states are due, and counts what was still owed.
func (m *Meter) stopPlay(now time.Duration) {
	if !m.round.active {
		return
	}
	if m.link != nil {
		now = m.playEndsBehindLink(now)
	}
	m.endRound(now)
	now = max(now, m.lastState)
	m.countPartialGap(now)
	m.countUnacked(now)
	m.recorder.playing.change(-1, now)
}

func (m *Meter) endRound(now time.Duration) {
	r, round := m.recorder, &m.round
	m.settleHeld()
	round.active = false
	silentFrom := max(m.lastState, round.began)
	now = max(now, silentFrom)
	// After a long stall, the last read may have left states behind in the server's buffers.
	uncertainty := round.uncertainty + r.stalls.delay(max(m.priorRead, round.began), now, roundTrip)

	states := silence(silentFrom, now, r.period)
	states.Uncertainty = uncertainty
	m.addStates(states)
	if round.sequence.started || !round.gotState {
		ticks := silence(max(round.sequence.newest.at, round.began), now, r.tickGap)
		ticks.Uncertainty = uncertainty
		m.addTicks(ticks)
	}

	tolerance := toleranceOf(r.cohort.StateRate, toleratedEvents, min(round.states.Time, now-round.began))
	pace := Pace{Rate: round.states, Tolerance: tolerance, Bot: m.bot.index, Room: m.room.Name}
	r.stats.StatePaces.Slowest.KeepSlowest(pace)
	r.stats.StatePaces.Fastest.KeepFastest(pace)
}
