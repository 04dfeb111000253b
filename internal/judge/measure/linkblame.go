package measure

import "time"

const (
	// A server may give up on a client whose round trip is this long, or that loses one datagram in fatalLossOneIn.
	fatalRoundTrip = time.Second
	fatalLossOneIn = 20
)

// mayEndSessions reports whether the network is bad enough for a healthy server to give up on the bot.
func (l *Link) mayEndSessions(now time.Duration) bool {
	wasSaturated := l.unsaturated > 0 && now-l.unsaturated < stallMemory
	lossy := l.discarded > 2 && l.discarded*fatalLossOneIn > l.datagrams
	return l.saturated || wasSaturated || lossy || l.roundTrip(now) >= fatalRoundTrip
}

// mayFailJoin reports whether the network may be why a bot that has tried for so long did not get in.
func (l *Link) mayFailJoin(elapsed, now time.Duration) bool {
	timedOut := l.JoinTimeout > 0 && elapsed >= l.JoinTimeout*9/10
	return l.discarded > 0 || l.mayEndSessions(now) || timedOut && l.handshakes+l.roundTrip(now) >= l.JoinTimeout/4
}

// mayStrand reports whether the network may be why a bot that got in has not begun to play.
func (m *Meter) mayStrand(now time.Duration) bool {
	l := m.link
	if m.round.active && l.carrier == ReliableDatagrams { // acks go on being lost, long after the first state was due
		return l.start.lost || l.mayEndSessions(now)
	}
	return l.lostHello || l.lostDown > 0 || l.mayEndSessions(now)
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

// RecordRoundTrip is Record for one of arena's own measures of a request and its answer. The sample is
// as felt, but the server is not blamed for what a simulated network may have added.
func (m *Meter) RecordRoundTrip(name string, value, now time.Duration) error {
	index, err := m.recorder.customSeries(name)
	if err != nil {
		return err
	}
	added := m.recorder.stalls.delay(now-value, now, roundTrip)
	if m.link != nil && m.link.roundTrip(now) > 0 {
		added += m.link.roundTrip(now)
		m.group().Delayed++
	}
	if m.link != nil && m.link.saturated {
		added = value
	}
	m.record(index, newSample(now-value, value, added))
	return nil
}

// noteStranded counts a session that ends before its play, if the simulated network may be why.
func (m *Meter) noteStranded(now time.Duration) {
	b := m.bot
	if m.link != nil && (b.wait.open || b.needsStates && !b.played) && m.mayStrand(now) {
		m.group().Stranded++
	}
}
