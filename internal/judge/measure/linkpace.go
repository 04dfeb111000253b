package measure

import "time"

// linkMeter is the part of a Meter that only a run with figures by group needs. Moments that
// it is given are those that the bot felt. It gives the rest of the Meter those that the server made.
type linkMeter struct {
	Link
	felt felt

	acksFrom     time.Duration // inputs before it waited for a connection, or their acks for the first states
	lastSent     time.Duration // when the latest state was first sent, on ReliableDatagrams
	heldUp       bool          // that state had waited for a lost datagram to be sent again
	heldAtStart  int           // datagrams that were lost before the pace was followed, each of which may hold up one state
	excused      int64         // states just before the one in hand
	resending    bool          // an input was lost, and those up to the next ack waited for it
	suspended    bool          // the pace has not been followed since lastState
	wasSaturated bool          // the session is counted among the saturated ones
}

// Link returns where a simulated network reports. It is nil unless the bot's cohort is ByGroup.
func (m *Meter) Link() *Link {
	if m.link == nil {
		return nil
	}
	return &m.link.Link
}

// tickedBehindLink returns when the server sent a state, and the earliest that it may have sent its ack.
// While the link is saturated nobody can tell, and known is false.
func (m *Meter) tickedBehindLink(state State, feltAt time.Duration) (at, ackAt time.Duration, known bool) {
	l := m.link
	isNew := m.feelState(state, feltAt)
	l.excused = 0
	if l.saturated {
		l.start.open = false
		m.suspendPace()
		m.countWithoutPace(state, isNew)
		return feltAt, feltAt, false
	}
	at = max(feltAt-l.added, m.lastState, m.round.began)
	m.resumePace(at)
	if !isNew {
		return at, at, true
	}
	m.endStart(at)
	if l.carrier == Stream {
		return at, at, true
	}
	inBurst := m.inBurst(at)
	if l.carrier == ReliableDatagrams && m.round.gotState && m.round.states.Events == 0 {
		m.excuseFirstStates(at, inBurst)
	}
	l.lastArrival = at
	missing, sure := m.missingBefore(state, at)
	ackAt = m.excuseDiscards(missing, sure, at)
	if l.carrier == ReliableDatagrams {
		at = m.excuseResend(at, inBurst)
		l.lastSent = at
	}
	return at, min(at, ackAt), true
}

// inBurst reports whether something came from the server right behind the latest state.
func (m *Meter) inBurst(at time.Duration) bool { return at-m.link.lastArrival < m.recorder.period/2 }

// restartRound follows the pace afresh from a moment, as if nothing had been due since the latest state.
func (m *Meter) restartRound(at time.Duration) {
	m.endRound(m.lastState)
	m.lastState, m.priorRead, m.hadState = at, at, false
	m.beginRound(at)
}

// suspendPace stops following the pace. A saturated link that cuts into play leaves the run without a verdict.
func (m *Meter) suspendPace() {
	m.link.suspended = true
	if m.round.gotState {
		m.countSaturated()
	}
}

// resumePace follows the pace again after a saturation, from when the server was surely free to send, or from until if that is sooner.
func (m *Meter) resumePace(until time.Duration) {
	l := m.link
	if !l.suspended || l.saturated {
		return
	}
	l.suspended = false
	free := l.unsaturated + l.slowestUp.get(l.felt.now) // it may wait to hear that a download is through
	if l.discarded > 0 {
		free += longestResend
	}
	m.restartRound(max(m.lastState, m.round.began, min(until, free)))
}

func (m *Meter) countSaturated() {
	if !m.link.wasSaturated {
		m.link.wasSaturated = true
		m.group().Saturated++
	}
}

func (m *Meter) countWithoutPace(state State, isNew bool) {
	stats := &m.recorder.stats
	if !isNew {
		return
	}
	m.countPlayed()
	stats.States++
	if state.HasTick {
		stats.WithTick++
		stats.Ticks += m.link.felt.step
	}
}

// roundBeginsBehindLink returns the server's time for a round that the bot begins now.
func (m *Meter) roundBeginsBehindLink(now time.Duration) time.Duration {
	l := m.link
	l.felt.now, l.felt.ticking, l.heldAtStart = now, false, 0
	if !m.round.active {
		for seq := max(m.inputs.acked+1, l.seq-inputMemory+1); seq <= l.seq; seq++ { // the new inputs may wait for one of these
			l.resending = l.resending || l.carrier == ReliableDatagrams && l.inputs[seq%inputMemory].lost
		}
		l.felt.lastState, l.felt.hadState = now, false
		l.handshakesSeen, l.start.open = l.handshakes, false
		l.beginStart(now)
		began := l.serverTime(now)
		l.heldAtStart = l.discardsBetween(max(m.lastState, began-longestResend), began-1)
		return began
	}
	m.resumePace(l.serverTime(now))
	began := m.lastState
	if !l.suspended {
		began = m.lastKnown(now)
	}
	l.beginStart(now)
	return began
}

// playEndsBehindLink returns the moment up to which the server's states are known, when the bot's play ends.
func (m *Meter) playEndsBehindLink(now time.Duration) time.Duration {
	l := m.link
	m.feelEnd(now)
	if l.saturated {
		l.suspended = true
		m.countSaturated()
	}
	m.resumePace(l.serverTime(now))
	return m.silentUntil(now)
}

// lastKnown is the end of a round in the server's time, less what the network has lost since the latest state.
func (m *Meter) lastKnown(now time.Duration) time.Duration {
	return m.lessDiscards(m.link.serverTime(now) - m.link.startAllowance())
}

// silentUntil is the moment up to which the server has surely sent no state.
func (m *Meter) silentUntil(now time.Duration) time.Duration {
	l := m.link
	switch {
	case l == nil:
		return now
	case l.saturated || l.suspended || !m.bot.played && m.mayStrand(now):
		return m.lastState
	default:
		return m.lastKnown(now)
	}
}

func (m *Meter) lessDiscards(end time.Duration) time.Duration {
	l := m.link
	if l.heldUp && m.inBurst(end) {
		return m.lastState // what ends the round was held up with the latest state
	}
	lost := l.discardsBetween(m.lastState, end)
	if l.carrier == ReliableDatagrams && lost > 0 && end-l.discards[0] < longestResend {
		return l.discards[0]
	}
	return max(m.lastState, end-time.Duration(lost)*m.recorder.period)
}

// inputReached returns when the oldest open input got to the server. For one that was lost, nobody can tell.
func (m *Meter) inputReached(planned, ackAt time.Duration) (at time.Duration, known bool) {
	l, seq := m.link, m.inputs.acked+1
	path := l.inputs[seq%inputMemory]
	if l.carrier == ReliableDatagrams && (path.lost || l.inputs[(seq-1)%inputMemory].lost) {
		l.resending = true
	}
	lost := (path.lost || l.resending || l.dialled || planned < l.acksFrom) && ackAt-planned < longestResend
	return planned + time.Duration(path.delayMs)*time.Millisecond, !lost && !l.suspended && planned >= l.unsaturated
}
