package conn

import (
	"math/rand/v2"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/scenarios"
)

const (
	// TCP sends a lost segment again after a round trip and this much more, and doubles that wait each time.
	minResendWait = 200 * time.Millisecond
	maxResends    = 8
)

// network is the simulated link of one session. All its connections share it, and so share its rate.
// It keeps a record of what it really did, from which explain.go answers the judge.
type network struct {
	session  *swarm.Session
	up, down direction
	layers   []*simulated // those that are open

	inHand    *simulated     // the connection whose packet the bot is being given; nil at other times
	handWire  time.Duration  // when that came from the server
	firstCopy time.Duration  // when it first came, if earlier copies were lost
	isState   bool           // the bot took it for a state
	delivered time.Duration  // the latest such moment
	states    [2]*simulated  // the connection that carries the states, and the one that did before it
	newcomer  *simulated     // the latest that was dialled in play
	merged    []track.Unseen // of those three

	input      input
	opening    opening
	handshakes time.Duration // for which it has held up handshakes and HTTP requests
	heldTill   time.Duration // the end of the latest such wait

	packets, discarded int
	lostMessage        bool // since the latest state, one is gone that may have started a round
	saturatedAt        time.Duration
	tooBad, tooNarrow  measure.Reason
}

// direction is one way of a network.
type direction struct {
	scenarios.Network
	random  *rand.Rand
	slowest recentMax     // of its packets
	freeAt  time.Duration // when it will have sent all that it was given
}

// newNetwork returns nil for a session without a simulated link.
func newNetwork(session *swarm.Session) *network {
	settings := session.Network()
	if settings == (scenarios.Network{}) {
		return nil
	}
	if n, made := session.Link.(*network); made {
		return n
	}
	n := &network{session: session}
	n.up = direction{Network: settings, random: session.NewRandom()}
	n.down = direction{Network: settings, random: session.NewRandom()}
	n.tooBad, n.tooNarrow = reasons(settings)
	session.Link = n
	return n
}

// connectTime is how long TCP's own handshake takes.
func (n *network) connectTime(now time.Duration) time.Duration {
	there := n.up.carry(0, now) + n.up.resendWait()
	back := n.down.carry(0, now) + n.down.resendWait()
	n.up.slowest.add(there-now, now)
	n.down.slowest.add(back-now, now)
	n.holdHandshake(now, there+back-now)
	return there + back - 2*now
}

// holdHandshake adds up a packet's wait. Waits that overlap count once.
func (n *network) holdHandshake(from, to time.Duration) {
	n.handshakes += max(0, to-max(from, n.heldTill))
	n.heldTill = max(n.heldTill, to)
	n.opening.noteHandshake(to, n.handshakes)
}

// carry returns when a packet that sets out now gets to the other end.
func (d *direction) carry(size int, now time.Duration) time.Duration {
	if d.Rate > 0 {
		d.freeAt = max(d.freeAt, now) + time.Duration(float64(8*size)/d.Rate*float64(time.Second))
		now = d.freeAt
	}
	jitter := time.Duration((2*d.random.Float64() - 1) * float64(d.Jitter))
	return now + max(0, d.Delay+jitter)
}

// backlog is how long a packet would wait for its turn.
func (d *direction) backlog(now time.Duration) time.Duration { return max(0, d.freeAt-now) }

func (d *direction) loses() bool { return 100*d.random.Float64() < d.Loss }

// resendWait returns what loss adds to a segment of a stream.
func (d *direction) resendWait() (total time.Duration) {
	wait := 2*d.Delay + minResendWait
	for try := 0; try < maxResends && d.loses(); try++ {
		total += wait
		wait *= 2
	}
	return total
}
