package measure

import (
	"math"
	"slices"
	"time"
)

// linkMeter is the part of a Meter that only a run with figures by group needs. Moments that
// it is given are those that the bot felt. It gives the rest of the Meter those that the server made.
type linkMeter struct {
	Link
	felt felt

	handshakesSeen time.Duration // Link.handshakes at the latest state
	lastArrival    time.Duration // when the latest state really came from the server
	heldUp         bool          // that state had waited for a lost datagram to be sent again
	excused        int64         // states just before the one in hand
	resending      bool          // the ack in hand covers a lost input, and so those that waited for it
	blind          bool          // the pace has not been followed since lastState
	blinded        bool          // the session is counted among the saturated ones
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
		m.goBlind()
		m.countBlindState(state, isNew)
		return feltAt, feltAt, false
	}
	at = max(feltAt-l.added, m.lastState, m.round.began)
	if l.blind {
		l.blind = false
		m.restartRound(at)
	}
	if !isNew {
		return at, at, true
	}
	m.excuseStart(at)
	l.dialled, l.handshakesSeen = false, l.handshakes
	if l.carrier == Stream {
		return at, at, true
	}
	inBurst := at-l.lastArrival < m.recorder.period/2
	l.lastArrival = at
	if l.carrier == ReliableDatagrams && l.discarded > 0 && inBurst && m.round.gotState && m.round.states.Events == 0 {
		m.restartRound(at) // the first states were held up together, and nothing tells for how long
	}
	ackAt = m.excuseDiscards(state, at)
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

// excuseStart shortens the wait for the first state of a round or of a connection,
// since the server may send none until the bot has got through to it.
func (m *Meter) excuseStart(until time.Duration) {
	l, period := m.link, m.recorder.period
	if m.round.gotState && !l.dialled {
		return
	}
	allowed := 2*l.roundTrip(l.felt.now) + l.handshakes - l.handshakesSeen
	since := max(1, m.lastState-longestResend)
	if l.lostUp >= since || l.carrier == ReliableDatagrams && l.lostDown >= since {
		allowed += longestResend
	}
	m.lastState += max(0, min(allowed, until-m.lastState-period))
	if !m.round.gotState {
		m.round.began = max(m.round.began, m.lastState)
	}
}

// excuseDiscards counts one lost datagram as a state for each that is missing before this one. It returns the time of the first.
func (m *Meter) excuseDiscards(state State, at time.Duration) (first time.Duration) {
	l := m.link
	available := l.discardsBetween(m.lastState, at)
	missing, sure := m.missingBefore(state, at)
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
	step := state.Tick - s.newest.tick
	switch {
	case len(s.held) > 0:
		return 0, true
	case state.HasTick && s.started && step > 0 && r.cohort.StateRate <= r.cohort.TickRate:
		return int(min(math.Ceil(float64(step)/r.cohort.ticksPerState())-1, maxDiscards)), true
	default:
		const slack = 0.25 // periods by which a state may be late without one being missing
		return int(max(0, math.Ceil(float64(at-m.lastState)/float64(r.period)-1-slack))), false
	}
}

// excuseResend returns when a reliable state was first sent. One lost datagram explains one late state, and those that come with it.
func (m *Meter) excuseResend(at time.Duration, inBurst bool) time.Duration {
	l, period := m.link, m.recorder.period
	due := m.lastState + period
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

// goBlind stops following the pace. A saturated link that cuts into play leaves the run without a verdict.
func (m *Meter) goBlind() {
	m.link.blind = true
	if m.round.gotState {
		m.countSaturated()
	}
}

func (m *Meter) countSaturated() {
	if !m.link.blinded {
		m.link.blinded = true
		m.group().Saturated++
	}
}

func (m *Meter) countBlindState(state State, isNew bool) {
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
	if l.blind {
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
		l.blind = true
		m.countSaturated()
	}
	if l.blind || !m.bot.played && l.mayStrand(now) {
		return m.lastState
	}
	return m.lastKnown(now)
}

// lastKnown is the end of a round in the server's time, less what the network has lost since the latest state.
func (m *Meter) lastKnown(now time.Duration) time.Duration {
	end := m.link.serverTime(now)
	m.excuseStart(end)
	return m.lessDiscards(end)
}

// silentUntil is the moment up to which the server has surely sent no state, in a round that goes on.
func (m *Meter) silentUntil(now time.Duration) time.Duration {
	l := m.link
	switch {
	case l == nil:
		return now
	case l.saturated || l.blind || l.dialled || !m.round.gotState:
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
	lost := (path.lost || l.resending) && ackAt-planned < longestResend
	return planned + time.Duration(path.delayMs)*time.Millisecond, !lost && !l.blind && planned >= l.unsaturated
}

// linkMayHaveCaused reports whether a drop or a failed join may be the simulated network's doing, and counts it if so.
func (m *Meter) linkMayHaveCaused(now time.Duration) bool {
	l := m.link
	suspect := l != nil && (m.in && l.mayEndSessions(now) || !m.in && l.mayFailJoin(now-m.dialled, now))
	if suspect {
		m.group().Ended++
		m.Connected() // so that the run is judged, even if the network let no bot through
	}
	return suspect
}

// noteStranded counts a session that ends before its play, if the simulated network may be why.
func (m *Meter) noteStranded(now time.Duration) {
	b := m.bot
	if m.link != nil && (b.wait.open || b.needsStates && !b.played) && m.link.mayStrand(now) {
		m.group().Stranded++
	}
}
