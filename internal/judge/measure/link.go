package measure

import "time"

// Carrier says what a lost packet does to a connection's messages.
type Carrier uint8

// The carriers.
const (
	Stream            Carrier = iota // TCP: the link only delays
	Datagrams                        // plain UDP: they are gone
	ReliableDatagrams                // ENet or KCP: they are gone, or are sent again and hold up those behind them
)

const (
	maxDiscards = 256 // that are remembered
	inputMemory = 256 // inputs whose delay is remembered
	// longestResend is the most that a reliable protocol is allowed for getting a lost datagram through.
	longestResend = 10 * time.Second
)

// Link is what a simulated network did to one session. The network reports here, and the
// session's Meter takes that out of the server's pace. The zero value did nothing.
type Link struct {
	// Oldest returns when the oldest packet that the network still holds came from the server, or now.
	Oldest      func(now time.Duration) time.Duration
	JoinTimeout time.Duration
	Unreliable  bool // the message in hand, on ReliableDatagrams, is of a kind that is not sent again

	// The latest packet that was delivered.
	added   time.Duration // to its time
	carrier Carrier

	slowestUp, slowestDown recentMax
	latestUp, latestDown   time.Duration // the delays of the latest packets to set out
	handshakes             time.Duration // for which the network held up handshakes and HTTP requests
	handshakesSeen         time.Duration // that sum at the latest state
	lastArrival            time.Duration // when the latest state in a datagram really came from the server
	dialled                bool          // a connection was begun since the latest state
	start                  start
	longestGap             time.Duration // that passes

	discards             []time.Duration // when the lost datagrams came from the server
	datagrams, discarded int
	lostUp, lostDown     time.Duration // the latest of each; 0 if there was none
	lostHello            bool          // a datagram to the server was lost before the first input
	seq                  int64         // of the latest input
	inputs               [inputMemory]inputPath

	saturated   bool // the server meets backpressure, so there is no telling when it would have sent
	unsaturated time.Duration
}

// inputPath is what befell all that a bot sent from one input to the next.
type inputPath struct {
	delayMs uint16
	lost    bool
}

// Dialling notes that the bot begins a connection.
func (l *Link) Dialling(carrier Carrier, now time.Duration) {
	l.dialled, l.carrier = true, carrier
	l.beginStart(now)
}

// HeldHandshake adds time for which a handshake or an HTTP request waited for the network.
func (l *Link) HeldHandshake(d time.Duration) { l.handshakes += d }

// Sending notes how long a packet to the server will take.
func (l *Link) Sending(delay, now time.Duration) {
	l.datagrams++
	l.slowestUp.add(delay, now)
	l.latestUp = delay
	if l.isStarting(now) {
		l.start.up = max(l.start.up, delay)
	}
	path := &l.inputs[l.seq%inputMemory]
	path.delayMs = max(path.delayMs, uint16(min(delay, time.Minute).Milliseconds()))
}

// Receiving notes how long a packet from the server will take.
func (l *Link) Receiving(delay, now time.Duration) {
	l.slowestDown.add(delay, now)
	l.latestDown = delay
	if l.isStarting(now) {
		l.start.down = max(l.start.down, delay)
	}
}

// Delivering notes the packet from the server that the bot is about to get.
func (l *Link) Delivering(arrived, at time.Duration, carrier Carrier) {
	l.added, l.carrier = at-arrived, carrier
	l.datagrams++
}

// DiscardedUp notes that a datagram to the server was lost.
func (l *Link) DiscardedUp(now time.Duration) {
	l.discarded++
	l.lostUp = max(1, now)
	l.lostHello = l.lostHello || l.seq == 0
	l.start.lost = l.start.lost || l.isStarting(now)
	l.inputs[l.seq%inputMemory].lost = true
}

// DiscardedDown notes that a datagram was lost that came from the server at a moment.
func (l *Link) DiscardedDown(arrived time.Duration) {
	l.discarded++
	l.lostDown = max(1, arrived)
	l.start.lost = l.start.lost || l.carrier == ReliableDatagrams && l.isStarting(arrived)
	if len(l.discards) < maxDiscards {
		l.discards = append(l.discards, arrived)
	}
}

// SetSaturated notes whether the network is too narrow for what the server sends, and holds the server back.
func (l *Link) SetSaturated(saturated bool, now time.Duration) {
	l.saturated, l.unsaturated = saturated, max(1, now)
}

func (l *Link) beginInput(seq int64) {
	l.seq = seq
	l.inputs[seq%inputMemory] = inputPath{}
}

// serverTime returns how far the bot had seen into the server's output at a moment.
func (l *Link) serverTime(at time.Duration) time.Duration {
	if l.Oldest == nil {
		return at
	}
	return max(0, min(at-l.added, l.Oldest(at)))
}

// roundTrip is the longest that the network has lately taken, there and back.
func (l *Link) roundTrip(now time.Duration) time.Duration {
	return l.slowestUp.get(now) + l.slowestDown.get(now)
}

// recentMax is the largest value of the last 10 to 20 s.
type recentMax struct {
	period          int64
	current, before time.Duration
}

func (r *recentMax) get(now time.Duration) time.Duration {
	period := int64(now / (10 * time.Second))
	switch {
	case period > r.period+1:
		*r = recentMax{period: period}
	case period > r.period:
		*r = recentMax{period: period, before: r.current}
	}
	return max(r.current, r.before)
}

func (r *recentMax) add(value, now time.Duration) {
	r.get(now)
	r.current = max(r.current, value)
}
