package conn

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/track"
)

const (
	segmentSize = 1460    // bytes of a stream that travel, and are lost, together
	maxInFlight = 8 << 20 // bytes in each direction, which is more than the longest HTTP request

	// A narrow link queues this much. Then it discards datagrams, or stops reading a stream until half has gone.
	datagramQueue = time.Second
	streamQueue   = 2 * time.Second
	// What piled up in the system's buffers comes within this time of reading on.
	catchUp = 250 * time.Millisecond

	maxGoodbye = time.Second // that a closed connection waits for its last packets to be due
)

// simulated is the layer that puts a session's network between a socket and all else.
type simulated struct {
	passthrough
	network  *network
	carrier  carrier
	isHTTP   bool
	up, down queue

	ledger     ledger
	twin       reliableClient // of enet:// or kcp2k://
	packetWire time.Duration  // when the packet in hand came from the server
	dialled    time.Duration
	endedAt    time.Duration // by the server; 0 until then
	heard      bool          // the bot has got a message
	out        outbound

	paused    bool
	saturated bool
	heldBack  time.Duration // when the server was last held back
	closeBy   time.Duration // 0 until Close
}

func newSimulated(r *request, n *network, scheme *Scheme) *simulated {
	s := &simulated{network: n, carrier: scheme.carrier, isHTTP: scheme.isHTTP, out: outbound{newest: map[uint8]uint16{}}}
	// ENet and KCP go on for a moment after the session.
	s.up.timer = r.session.NewGoodbyeTimer(s.sendDue)
	s.down.timer = r.session.NewGoodbyeTimer(s.deliverDue)
	if r.session.Meter.Phase() == track.Playing && !s.isHTTP {
		n.newcomer, s.dialled = s, r.session.Now()
		n.beginOpening(track.Handshake, s.dialled)
	}
	n.layers = append(n.layers, s)
	return s
}

func (s *simulated) Opened() {
	if client := s.conn.reliable; client != nil {
		s.twin = client.twin(twin{&s.ledger})
		s.twin.Connect(s.conn.session.Now(), 0)
	}
	s.above.Opened()
}

func (s *simulated) Send(m Message) {
	now, up := s.conn.session.Now(), &s.network.up
	switch {
	case s.discards(up, &s.up, now):
		s.noteSent(m.Data, true, now, 0)
	case s.up.size() > maxInFlight:
		s.above.Closed(errNotReading)
	default:
		s.noteSent(m.Data, false, now, s.enqueue(up, &s.up, m.Data, now))
		s.sendDue()
	}
}

func (s *simulated) Received(m Message) {
	if s.closeBy > 0 {
		return
	}
	down, before := &s.network.down, len(s.ledger.unseen)
	switch s.carrier {
	case stream:
		s.ledger.add(track.Unseen{Wire: m.At, LikeState: true}, entry{reliable: true})
	case datagrams:
		s.ledger.arrive(m.Data, false, m.At)
	case reliableDatagrams:
		if s.endedAt == 0 && s.twin.Receive(m.Data, m.At) != nil {
			s.noteEnd(m.At)
		}
	}
	if s.discards(down, &s.down, m.At) {
		s.noteDiscard(before, m.At)
	} else {
		s.enqueue(down, &s.down, m.Data, m.At)
	}
	backlog := down.backlog(m.At)
	switch {
	case s.carrier == stream && (backlog > streamQueue || s.down.size() > maxInFlight):
		s.setPaused(true)
		s.holdBack(m.At)
	case s.carrier == reliableDatagrams && (backlog > datagramQueue/2 || s.ledger.longestHeld(m.At) > longestResend):
		s.holdBack(m.At) // the server's send window fills
	}
}

// Closed lets the end of the connection follow what is on its way.
func (s *simulated) Closed(err error) {
	if s.closeBy == 0 {
		now := s.conn.session.Now()
		s.noteEnd(now)
		s.down.push(nil, packet{entered: now, due: s.network.down.carry(0, now), end: err})
	}
}

// noteEnd takes the moment at which the server ended the connection. No state is due after that, though the bot has yet to hear of it.
func (s *simulated) noteEnd(at time.Duration) {
	s.endedAt = max(1, at)
	s.ledger.add(track.Unseen{Wire: at}, entry{reliable: true})
}

// wasOpen reports whether neither side had closed the connection before a moment.
func (s *simulated) wasOpen(at time.Duration) bool {
	return (s.endedAt == 0 || s.endedAt >= at) && (s.closeBy == 0 || s.closeBy-maxGoodbye >= at)
}

func (s *simulated) discards(d *direction, q *queue, now time.Duration) bool {
	s.network.packets++
	lost := s.carrier != stream && (d.loses() || d.backlog(now) > datagramQueue || q.size() > maxInFlight)
	if lost {
		s.network.discarded++
	}
	return lost
}

// noteDiscard takes a datagram from the server that was lost. Its messages are the ledger's from a place on.
func (s *simulated) noteDiscard(place int, at time.Duration) {
	n, entries := s.network, s.ledger.entries
	if slices.ContainsFunc(entries[min(place, len(entries)):], func(e entry) bool { return !e.reliable }) {
		n.lostMessage = true
	}
	if s.twin != nil && !s.conn.open && n.isOpening() {
		s.ledger.add(track.Unseen{Wire: at}, entry{}) // the handshake now waits for a timeout
	}
}

// enqueue puts a datagram or a stream's segments on their way, and returns when the last is due.
func (s *simulated) enqueue(d *direction, q *queue, data []byte, now time.Duration) (due time.Duration) {
	if s.carrier == stream {
		due = now
		for segment := range slices.Chunk(data, segmentSize) {
			due = q.push(segment, packet{entered: now, due: d.carry(len(segment), now) + d.resendWait()})
		}
	} else {
		due = q.push(data, packet{entered: now, due: d.carry(len(data), now)})
	}
	d.slowest.add(due-now, now)
	if s.isHTTP || !s.conn.open {
		s.network.holdHandshake(now, due)
	}
	return due
}

func (s *simulated) sendDue() {
	by := s.conn.session.Now()
	if s.closeBy > 0 && by >= s.closeBy {
		by = math.MaxInt64
	}
	for {
		_, data, ok := s.up.pop(by)
		if !ok {
			break
		}
		s.below.Send(Message{Data: data})
	}
	if s.closeBy == 0 {
		return
	}
	if p, waiting := s.up.first(); waiting {
		s.up.timer.Set(min(p.due, s.closeBy))
	} else {
		s.up.clear()
		s.below.Close(NormalClosure, "")
	}
}

func (s *simulated) deliverDue() {
	n, now := s.network, s.conn.session.Now()
	for {
		p, data, ok := s.down.pop(now)
		if !ok {
			break
		}
		s.packetWire = min(p.entered, cmp.Or(s.endedAt, p.entered))
		n.inHand, n.handWire, n.firstCopy = s, s.packetWire, s.packetWire
		n.delivered = max(n.delivered, p.entered)
		if s.carrier == stream {
			s.ledger.takeReads(p.entered)
		}
		if p.end != nil {
			s.above.Closed(p.end)
		} else {
			s.above.Received(Message{Data: data, At: p.due})
		}
		n.inHand = nil
	}
	if s.saturated {
		s.easeOff(now)
	}
}

// handOver gives the bot a message. If it came in datagrams, the ledger learns from the bot whether it was a state.
func (s *simulated) handOver(m Message, to Handler) {
	n := s.network
	s.out.asking = false
	if s.carrier == stream {
		to.Received(m)
		return
	}
	n.handWire, n.firstCopy = s.ledger.take(m.Data, s.twin != nil && !m.Unreliable, s.packetWire)
	s.heard, n.isState = true, false
	playing := n.session.Meter.Phase() == track.Playing
	to.Received(m)
	if playing {
		s.ledger.count(len(m.Data), n.isState)
	}
}

// Close drops what was on its way to the bot, and closes the socket after the bot's last packets.
func (s *simulated) Close(int, string) {
	now := s.conn.session.Now()
	if s.saturated {
		s.setSaturated(false, now)
	}
	s.closeBy = now + maxGoodbye
	s.down.clear()
	s.ledger.giveUp()
	s.network.layers = slices.DeleteFunc(s.network.layers, func(other *simulated) bool { return other == s })
	s.sendDue()
}
