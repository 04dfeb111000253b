package measure

import "time"

// start is what the network did to the packets with which a round or a connection
// began. A server may send no state until the bot has got through to it.
type start struct {
	open     bool // no state has come since
	at       time.Duration
	up, down time.Duration // the slowest packets
	lost     bool          // a datagram that somebody has to send again
}

// beginStart notes that a round or a connection begins now. What is already on its way belongs to it.
func (l *Link) beginStart(now time.Duration) {
	s := &l.start
	if !s.open {
		*s = start{open: true}
	}
	since := max(1, l.lastArrival, now-longestResend)
	s.at, s.up, s.down = now, max(s.up, l.latestUp), max(s.down, l.latestDown, l.added)
	s.lost = s.lost || l.lostUp >= since || l.carrier == ReliableDatagrams && l.lostDown >= since
}

// isStarting reports whether a packet that sets out now may be why the first state is late.
// Once that state is overdue, none is: or any later loss would excuse a freeze.
func (l *Link) isStarting(now time.Duration) bool {
	return l.start.open && now <= l.start.at+l.startAllowance()+l.longestGap
}

// startAllowance is how long the network may keep the first state away.
func (l *Link) startAllowance() time.Duration {
	s := &l.start
	if !s.open {
		return 0
	}
	allowed := 2*(s.up+s.down) + l.handshakes - l.handshakesSeen
	if s.lost {
		allowed += longestResend
	}
	return allowed
}

// endStart shortens the wait for the first state of a round or of a connection, though not to less than a period.
func (m *Meter) endStart(at time.Duration) {
	l := m.link
	if l.start.open || l.dialled {
		l.heldAtStart += l.discardsBetween(m.lastState, at)
		if l.dialled || l.carrier == ReliableDatagrams && (l.heldAtStart > 0 || l.heldUp) {
			l.acksFrom = l.felt.now
		}
	}
	m.lastState += max(0, min(l.startAllowance(), at-m.lastState-m.recorder.period))
	if !m.round.gotState {
		m.round.began = max(m.round.began, m.lastState)
	}
	l.dialled, l.start.open, l.handshakesSeen = false, false, l.handshakes
}

// excuseFirstStates follows the pace afresh from a reliable state that a loss at the start may have held up.
// Nothing tells for how long.
func (m *Meter) excuseFirstStates(at time.Duration, inBurst bool) {
	l := m.link
	switch {
	case inBurst && l.discarded > 0:
	case l.heldAtStart > 0:
		l.heldAtStart--
	default:
		return
	}
	l.heldAtStart += l.discardsBetween(m.lastState, at-1) // the restart forgets them
	m.restartRound(at)
	l.acksFrom = l.felt.now
}
