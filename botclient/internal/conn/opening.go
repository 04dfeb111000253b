package conn

import (
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/track"
)

const maxHolds = 64

// opening is the time from the start of a round or of a connection to its first state.
// A server may send no state until it has heard from the bot, and then the link is part of that wait.
type opening struct {
	open       bool
	states     int32 // that the session had had at its start
	listening  bool  // for what the bot sends, up to its first input
	of         track.Held
	began      time.Duration // as felt
	before     time.Duration // for which the link had held things up by then
	handshakes time.Duration // the network's sum at that moment
	holds      []track.Hold  // one for each thing that the server may be waiting for
}

// isOpening reports whether the first state has yet to come. A late copy of an old one does not count.
func (n *network) isOpening() bool {
	return n.opening.open && n.opening.states == n.session.Meter.NewStates()
}

// beginOpening starts the opening, or its next stage. What the bot has just sent belongs to it.
func (n *network) beginOpening(of track.Held, now time.Duration) {
	o := &n.opening
	if !n.isOpening() {
		*o = opening{open: true, states: n.session.Meter.NewStates(), handshakes: n.handshakes, holds: o.holds[:0]}
	}
	o.before = max(o.latestBy(now).Length, n.handshakes-o.handshakes)
	if n.inHand != nil {
		o.before += max(0, now-n.handWire)
	}
	o.listening, o.of, o.began, o.handshakes = true, max(o.of, of), now, n.handshakes
	if slices.ContainsFunc(n.layers, func(s *simulated) bool { return s.out.asking }) {
		o.of = max(o.of, track.Answer)
	}
	for _, s := range n.layers {
		if s.out.clearAt > now {
			o.noteDeparture(now, s.out.clearAt, n.handshakes)
		}
	}
}

// noteMessage takes a message that the bot sends. The server may wait for it, unless it is an input. Over plain UDP it must wait even
// for that, to learn the bot's address.
func (s *simulated) noteMessage() {
	n := s.network
	isInput := n.input.sending || n.input.seq > 0 && !n.input.passed && !n.input.lost // an SDK may send it after onInput
	if !isInput || s.carrier == datagrams && !s.heard {
		s.out.asking, n.opening.of = true, max(n.opening.of, track.Answer)
	}
}

// noteHandshake takes a packet of a connection that was dialled in play. The server can send no state on it any sooner.
func (o *opening) noteHandshake(due, handshakes time.Duration) {
	if o.of == track.Handshake {
		o.noteDeparture(due, due, handshakes)
	}
}

func (o *opening) noteDeparture(sent, due, handshakes time.Duration) {
	if o.listening {
		o.add(track.Hold{Length: o.before + handshakes - o.handshakes + due - max(sent, o.began), Until: due, Of: o.of})
	}
}

func (o *opening) add(h track.Hold) {
	if len(o.holds) < maxHolds {
		o.holds = append(o.holds, h)
	}
}

// latestBy returns the last hold that the server can have been waiting for, if it sent a state at a moment.
func (o *opening) latestBy(at time.Duration) (latest track.Hold) {
	for _, h := range o.holds {
		if h.Until <= at && h.Until >= latest.Until {
			latest = h
		}
	}
	return latest
}

// markHandover turns a Handshake into a Handover if the connection that carried the states stayed open all through it.
func (n *network) markHandover(h track.Hold) track.Hold {
	if old := n.states[0]; h.Of == track.Handshake && old != nil && old.conn.Path.CarriedStates && old.wasOpen(h.Until) {
		h.Of = track.Handover
	}
	return h
}

// holdSoFar is for play that ends before its first state. What the link still holds may be just what the server waits for.
func (n *network) holdSoFar(now time.Duration) track.Hold {
	o := &n.opening
	if !n.isOpening() {
		return track.Hold{}
	}
	if h := o.latestBy(track.Forever); !o.listening && h.Until <= now {
		return h
	}
	for _, s := range n.layers {
		if !s.conn.open || s.out.blocked > 0 || s.out.clearAt > now {
			return track.Hold{Length: o.before + max(0, now-o.began), Until: now, Of: o.of}
		}
	}
	h := o.latestBy(now)
	return track.Hold{Length: max(h.Length, o.before), Until: max(h.Until, o.began), Of: o.of}
}
