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
	// handoverTime is for how long a connection that was dialled in play may be about to take over the states.
	handoverTime = 10 * time.Second
	// saturationMemory is for how long after it held the server back the link may still cost a bot its seat.
	saturationMemory = 15 * time.Second
)

// Explain implements swarm.Link.
func (n *network) Explain(e track.Event) track.Event {
	if n.inHand != nil {
		e.Wire, e.FirstCopy = min(e.Felt, n.handWire), min(e.Felt, n.firstCopy)
	}
	switch e.Kind {
	case track.GotState:
		n.isState, n.lostMessage = true, false
		if n.isOpening() {
			e.Hold = n.markHandover(n.opening.latestBy(e.Wire))
		}
		e.Moved = n.followStates()
	case track.Joined:
		n.beginOpening(track.FirstInput, e.Felt)
		// States may have overtaken the message that began the round, and the bot could not count them.
		n.opening.add(track.Hold{Length: max(0, n.delivered-e.Wire), Until: n.delivered, Of: track.Start})
		if n.session.Meter.Phase() != track.Playing {
			n.followStates()
		}
	default:
		e.Hold = n.markHandover(n.holdSoFar(e.Wire))
		n.opening.open = n.isOpening() && e.Kind != track.Queued && e.Kind != track.InLobby
	}
	e.Unseen = n.unseen(&e)
	if n.mayHaveCaused(e.Kind, e.Felt) {
		e.Doubt = &n.tooBad
	}
	return e
}

// followStates takes the connection in hand for the one that carries the states. It reports whether only others did before:
// a game whose acks, or some of whose states, come on a second connection does not move with each of them.
func (n *network) followStates() (moved bool) {
	s := n.inHand
	if s == nil || s == n.states[0] {
		return false
	}
	n.states = [2]*simulated{s, n.states[0]}
	return n.states[1] != nil && !s.conn.Path.CarriedStates
}

// unseen lists the messages that may have been states, and that the bot has not got. Mostly they are all in one ledger, whose
// list then needs no copy.
func (n *network) unseen(e *track.Event) []track.Unseen {
	var current []track.Unseen
	n.merged = n.merged[:0]
	for i, s := range n.states {
		if s == nil {
			break
		}
		if s.ledger.forgetLost(n.session.Meter.JudgedUntil()); i == 0 {
			current = s.ledger.unseen
		} else {
			n.merged = append(n.merged, s.ledger.unseen...)
		}
	}
	if s := n.newcomer; s != nil && e.Kind != track.GotState && !slices.Contains(n.states[:], s) && e.Felt-s.dialled < handoverTime {
		for _, u := range s.ledger.unseen {
			n.merged = append(n.merged, track.Unseen{Wire: u.Wire}) // the states may be moving there
		}
	}
	if len(n.merged) == 0 {
		return current
	}
	n.merged = append(n.merged, current...)
	slices.SortFunc(n.merged, func(a, b track.Unseen) int { return cmp.Compare(a.Wire, b.Wire) })
	return n.merged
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

// TooBadToPlay implements swarm.Link.
func (n *network) TooBadToPlay() *measure.Reason {
	if n.mayEndSessions(n.session.Now()) {
		return &n.tooBad
	}
	return nil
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
