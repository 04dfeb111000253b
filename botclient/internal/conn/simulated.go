package conn

import (
	"math"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/prefetch"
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
	carrier  measure.Carrier
	isHTTP   bool
	up, down queue

	paused    bool
	saturated bool
	heldBack  time.Duration // when the server was last held back
	closeBy   time.Duration // 0 until Close
}

func newSimulated(r *request, n *network, scheme *Scheme) *simulated {
	s := &simulated{network: n, carrier: scheme.carrier, isHTTP: scheme.isHTTP}
	// ENet and KCP go on for a moment after the session.
	s.up.timer = r.session.NewGoodbyeTimer(s.sendDue)
	s.down.timer = r.session.NewGoodbyeTimer(s.deliverDue)
	n.layers = append(n.layers, s)
	if !s.isHTTP {
		n.link.Dialling(s.carrier, r.session.Now())
		prefetch.Add(&r.session.Hot, s)
	}
	return s
}

func (s *simulated) Send(m Message) {
	now, link := s.conn.session.Now(), s.network.link
	switch {
	case s.carrier != measure.Stream && s.discards(&s.network.up, &s.up, now):
		link.DiscardedUp(now)
	case s.up.size() > maxInFlight:
		s.above.Closed(errNotReading)
	default:
		link.Sending(s.enqueue(&s.network.up, &s.up, m.Data, now)-now, now)
		s.sendDue()
	}
}

func (s *simulated) Received(m Message) {
	down, link := &s.network.down, s.network.link
	switch {
	case s.closeBy > 0:
		return
	case s.carrier != measure.Stream && s.discards(down, &s.down, m.At):
		link.DiscardedDown(m.At)
	default:
		link.Receiving(s.enqueue(down, &s.down, m.Data, m.At)-m.At, m.At)
	}
	backlog := down.backlog(m.At)
	switch {
	case s.carrier == measure.Stream && (backlog > streamQueue || s.down.size() > maxInFlight):
		s.setPaused(true)
		s.holdBack(m.At)
	case s.carrier == measure.ReliableDatagrams && backlog > datagramQueue/2:
		s.holdBack(m.At) // the server's send window fills
	}
}

// Closed lets the end of the connection follow what is on its way.
func (s *simulated) Closed(err error) {
	if s.closeBy == 0 {
		now := s.conn.session.Now()
		s.down.push(nil, packet{entered: now, due: s.network.down.carry(0, now), end: err})
	}
}

func (s *simulated) discards(d *direction, q *queue, now time.Duration) bool {
	return d.loses() || d.backlog(now) > datagramQueue || q.size() > maxInFlight
}

// enqueue puts a datagram or a stream's segments on their way, and returns when the last is due.
func (s *simulated) enqueue(d *direction, q *queue, data []byte, now time.Duration) (due time.Duration) {
	if s.carrier == measure.Stream {
		due = now
		for segment := range slices.Chunk(data, segmentSize) {
			due = q.push(segment, packet{entered: now, due: d.carry(len(segment), now) + d.resendWait()})
		}
	} else {
		due = q.push(data, packet{entered: now, due: d.carry(len(data), now)})
	}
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
	now := s.conn.session.Now()
	for {
		p, data, ok := s.down.pop(now)
		if !ok {
			break
		}
		s.network.link.Delivering(p.entered, p.due, s.carrier)
		if p.end != nil {
			s.above.Closed(p.end)
		} else {
			s.above.Received(Message{Data: data, At: p.due})
		}
	}
	if s.saturated {
		s.easeOff(now)
	}
}

func (s *simulated) holdBack(now time.Duration) {
	s.heldBack = now
	if !s.isHTTP {
		s.network.link.SetSaturated(true, now)
	}
	s.saturated = true
}

// easeOff reads on once there is room, and ends the saturation once all that piled up has been delivered.
func (s *simulated) easeOff(now time.Duration) {
	next, waiting := s.down.first()
	backlog := s.network.down.backlog(now)
	switch {
	case s.paused && (!waiting || backlog < streamQueue/2 && s.down.size() < maxInFlight/2):
		s.setPaused(false)
		s.heldBack = now
	case s.paused || backlog > catchUp || now < s.heldBack+catchUp || waiting && next.entered < s.heldBack+catchUp:
	default:
		s.saturated = false
		if !s.isHTTP {
			s.network.link.SetSaturated(false, now)
		}
	}
}

func (s *simulated) setPaused(paused bool) {
	s.paused = paused
	s.conn.socket.polled.SetPaused(paused)
}

// Close drops what was on its way to the bot, and closes the socket after the bot's last packets.
func (s *simulated) Close(int, string) {
	now := s.conn.session.Now()
	if s.saturated && !s.isHTTP {
		s.network.link.SetSaturated(false, now)
	}
	s.closeBy, s.saturated = now+maxGoodbye, false
	s.down.clear()
	s.network.layers = slices.DeleteFunc(s.network.layers, func(other *simulated) bool { return other == s })
	s.sendDue()
}
