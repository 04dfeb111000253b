package conn

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
)

const (
	// A healthy server may give up on a client whose round trip is this long, or that loses one datagram in fatalLossOneIn.
	fatalRoundTrip = time.Second
	fatalLossOneIn = 20
	// saturationMemory is for how long after it held the server back the link may still cost a bot its seat.
	saturationMemory = 15 * time.Second
)

// Explain implements swarm.Link.
func (n *network) Explain(e track.Event) track.Event {
	if n.inHand != nil {
		e.Wire = min(e.Felt, n.handWire)
	}
	var moved *simulated // the connection that carried the states until this one
	switch e.Kind {
	case track.GotState:
		n.isState, n.lostMessage = true, false
		if n.inHand != nil && n.inHand != n.states {
			moved, n.states, e.Moved = n.states, n.inHand, true
		}
		if n.opening.open {
			h := n.opening.latestBy(e.Wire)
			e.Held, e.HeldUntil, n.opening.open = h.held, h.until, false
		}
	case track.Joined:
		n.beginOpening(e.Felt)
		// States may have overtaken the message that began the round, and the bot could not count them.
		n.opening.add(hold{n.delivered, max(0, n.delivered-e.Wire)})
		if n.inHand != nil && n.session.Meter.Phase() != track.Playing {
			n.states = n.inHand
		}
	default:
		e.Held, e.HeldUntil = n.heldSoFar(e.Wire)
		n.opening.open = n.opening.open && e.Kind != track.Queued && e.Kind != track.InLobby
	}
	if n.states != nil {
		n.states.ledger.forgetLost(n.session.Meter.JudgedUntil())
		e.Unseen = n.states.ledger.unseen
	}
	if moved != nil {
		e.Unseen = slices.Concat(moved.ledger.unseen, e.Unseen)
		slices.SortFunc(e.Unseen, func(a, b track.Unseen) int { return cmp.Compare(a.Wire, b.Wire) })
	}
	if n.mayHaveCaused(e.Kind, e.Felt) {
		e.Doubt = &n.tooBad
	}
	return e
}

func (n *network) beginOpening(now time.Duration) {
	var lag time.Duration
	if n.inHand != nil {
		lag = max(0, now-n.handWire)
	}
	n.opening.begin(now, lag, n.handshakes)
	for _, s := range n.layers {
		if s.out.clearAt > now {
			n.opening.noteDeparture(now, s.out.clearAt, n.handshakes)
		}
	}
}

// heldSoFar is for play that ends before its first state. What the link still holds may be just what the server waits for.
func (n *network) heldSoFar(now time.Duration) (held, until time.Duration) {
	o := &n.opening
	if !o.open {
		return 0, 0
	}
	if h := o.latestBy(track.Forever); !o.listening && h.until <= now {
		return h.held, h.until
	}
	for _, s := range n.layers {
		if !s.conn.open || s.out.blocked > 0 || s.out.clearAt > now {
			return o.before + max(0, now-o.began), now
		}
	}
	h := o.latestBy(now)
	return max(h.held, o.before), max(h.until, o.began)
}

// mayHaveCaused reports whether the link may be why a bot was lost, or has not been playing.
func (n *network) mayHaveCaused(kind track.Kind, now time.Duration) bool {
	switch {
	case kind == track.GotState:
		return false
	case n.mayEndSessions(now):
		return true
	case kind != track.Lost:
		return n.lostMessage
	case n.session.Admitted():
		return false
	}
	timeout := n.session.JoinTimeout()
	return n.discarded > 0 || n.session.JoinTimeLeft() <= timeout/10 && n.handshakes+n.roundTrip(now) >= timeout/4
}

// mayEndSessions reports whether the link is bad enough for a healthy server to give up on the bot.
func (n *network) mayEndSessions(now time.Duration) bool {
	lossy := n.discarded > 2 && n.discarded*fatalLossOneIn > n.packets
	return lossy || n.wasSaturated(now) || n.roundTrip(now) >= fatalRoundTrip
}

func (n *network) wasSaturated(now time.Duration) bool {
	return n.saturatedAt > 0 && now-n.saturatedAt < saturationMemory
}

func (n *network) roundTrip(now time.Duration) time.Duration {
	return n.up.slowest.get(now) + n.down.slowest.get(now)
}

// RoundTrip implements swarm.Link.
func (n *network) RoundTrip() (time.Duration, *measure.Reason) {
	now := n.session.Now()
	if n.wasSaturated(now) {
		return now, &n.tooNarrow
	}
	return n.roundTrip(now), &n.tooBad
}

// reasons words what a link does to a verdict.
func reasons(link fmt.Stringer) (tooBad, tooNarrow measure.Reason) {
	const remedy = "To judge the server, simulate a better link."
	return measure.Reason{What: fmt.Sprintf("the simulated link (%s) can cause that even with a healthy server", link), Remedy: remedy},
		measure.Reason{What: fmt.Sprintf("the simulated link (%s) could not carry what the server sent, and held it back", link), Remedy: remedy}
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
