package measure

import "time"

// linkMeter is the part of a Meter that only a run with figures by group needs. Moments that
// it is given are those that the bot felt. It gives the rest of the Meter those that the server made.
type linkMeter struct {
	Link
	felt felt

	handshakesSeen time.Duration // Link.handshakes at the latest state
	connectedAt    time.Duration // when the latest connection brought its first state
	lastArrival    time.Duration // when the latest state really came from the server
	heldUp         bool          // that state had waited for a lost datagram to be sent again
	excused        int64         // states just before the one in hand
	resending      bool          // the ack in hand covers a lost input, and so those that waited for it
	suspended      bool          // the pace has not been followed since lastState
	wasSaturated   bool          // the session is counted among the saturated ones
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
	l.excused, l.resending = 0, false
	if l.saturated {
		m.suspendPace()
		m.countWithoutPace(state, isNew)
		return feltAt, feltAt, false
	}
	at = max(feltAt-l.added, m.lastState, m.round.began)
	if l.suspended {
		l.suspended = false
		m.restartRound(at)
	}
	if !isNew {
		return at, at, true
	}
	m.excuseStart(at)
	if l.dialled {
		l.connectedAt = feltAt
	}
	l.dialled, l.handshakesSeen = false, l.handshakes
	if l.carrier == Stream {
		return at, at, true
	}
	inBurst := at-l.lastArrival < m.recorder.period/2
	l.lastArrival = at
	if l.carrier == ReliableDatagrams && l.discarded > 0 && inBurst && m.round.gotState && m.round.states.Events == 0 {
		m.restartRound(at) // the first states were held up together, and nothing tells for how long
	}
	missing, sure := m.missingBefore(state, at)
	ackAt = m.excuseDiscards(missing, sure, at)
	if l.carrier == ReliableDatagrams {
		at = m.excuseResend(at, inBurst)
	}
	return at, min(at, ackAt), true
}

// restartRound follows the pace afresh from a moment, as if nothing had been due since the latest state.
func (m *Meter) restartRound(at time.Duration) {
	m.endRound(m.lastState)
	m.lastState, m.priorRead, m.hadState = at, at, false
	m.beginRound(at)
}

// excuseStart shortens the wait for the first state of a round or of a connection, though not to less than a period.
func (m *Meter) excuseStart(at time.Duration) {
	m.lastState += max(0, min(m.startAllowance(), at-m.lastState-m.recorder.period))
	if !m.round.gotState {
		m.round.began = max(m.round.began, m.lastState)
	}
}

// startAllowance is how long the network may keep such a first state away, since a server sends none until the bot has got through to it.
func (m *Meter) startAllowance() time.Duration {
	l := m.link
	if m.round.gotState && !l.dialled {
		return 0
	}
	allowed := 2*l.roundTrip(l.felt.now) + l.handshakes - l.handshakesSeen
	since := max(1, m.lastState-longestResend)
	if l.lostUp >= since || l.carrier == ReliableDatagrams && l.lostDown >= since {
		allowed += longestResend
	}
	return allowed
}

// suspendPace stops following the pace. A saturated link that cuts into play leaves the run without a verdict.
func (m *Meter) suspendPace() {
	m.link.suspended = true
	if m.round.gotState {
		m.countSaturated()
	}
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
	l.felt.now, l.felt.ticking = now, false
	l.resending = false
	if !m.round.active {
		l.felt.lastState, l.felt.hadState = now, false
		l.handshakesSeen = l.handshakes
		return l.serverTime(now)
	}
	if l.suspended {
		return m.lastState
	}
	return m.lastKnown(now)
}

// playEndsBehindLink returns the moment up to which the server's states are known, when the bot's play ends.
func (m *Meter) playEndsBehindLink(now time.Duration) time.Duration {
	l := m.link
	m.feelEnd(now)
	l.resending = false
	if l.saturated {
		l.suspended = true
		m.countSaturated()
	}
	if l.suspended || !m.bot.played && l.mayStrand(now) {
		return m.lastState
	}
	return m.lastKnown(now)
}

// lastKnown is the end of a round in the server's time, less what the network has lost since the latest state.
func (m *Meter) lastKnown(now time.Duration) time.Duration {
	return m.lessDiscards(m.link.serverTime(now) - m.startAllowance())
}

// silentUntil is the moment up to which the server has surely sent no state, in a round that goes on.
func (m *Meter) silentUntil(now time.Duration) time.Duration {
	l := m.link
	switch {
	case l == nil:
		return now
	case l.saturated || l.suspended || l.dialled || !m.round.gotState:
		return m.lastState
	default:
		return m.lessDiscards(l.serverTime(now))
	}
}

func (m *Meter) lessDiscards(end time.Duration) time.Duration {
	l := m.link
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
	unconnected := l.dialled || planned < l.connectedAt
	lost := (path.lost || l.resending || unconnected) && ackAt-planned < longestResend
	return planned + time.Duration(path.delayMs)*time.Millisecond, !lost && !l.suspended && planned >= l.unsaturated
}
