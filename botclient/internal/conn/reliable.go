package conn

import (
	"time"

	"github.com/arena/arena/botclient/internal/conn/datagram"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/prefetch"
)

const (
	// A handshake times out this much before the join does, so that the verdict can say why the server did not answer.
	handshakeMargin = 20 * time.Millisecond
	// linger is the longest that a closed connection waits for its last messages to be acknowledged.
	// A server discards what it has not yet handled when the disconnect comes.
	linger = 500 * time.Millisecond
)

// reliableClient is the state machine of a reliable protocol over UDP. An error ends the connection.
type reliableClient interface {
	Connect(now, timeout time.Duration)
	Receive(received []byte, at time.Duration) error
	Deadline() time.Duration
	Wake(now time.Duration) error
	Unacknowledged() bool

	// twin returns a second client that takes the same datagrams.
	twin(twin) reliableClient
	// appendPieces lists the data in a datagram that the client sends.
	appendPieces(pieces []datagram.Piece, sent []byte) []datagram.Piece
	check(Message) error
	send(m Message, now time.Duration) error
	disconnect(now time.Duration)
	// explain turns a server's disconnect into a CloseError, and what arena cannot handle into a GeneratorError.
	explain(error) error
}

// reliableUDP is the layer that gives a reliableClient its datagrams, its clock and its one timer.
type reliableUDP struct {
	passthrough
	client  reliableClient
	session *swarm.Session
	timer   *swarm.Timer
	due     time.Duration // what the timer is set to

	healthy     bool // the handshake is done, and nothing has failed since
	closing     bool // Close was called, and the layer lingers
	lingerUntil time.Duration
	closed      bool
}

func newReliableUDP(session *swarm.Session) *reliableUDP {
	l := &reliableUDP{session: session}
	l.timer = session.NewGoodbyeTimer(l.wake)
	prefetch.Add(&session.Hot, l)
	prefetch.Add(&session.Hot, l.timer)
	return l
}

func (l *reliableUDP) attach(c *Conn, below sender, above Handler) {
	l.passthrough.attach(c, below, above)
	c.reliable = l.client
}

func (l *reliableUDP) Opened() {
	l.client.Connect(l.session.Now(), l.session.JoinTimeLeft()-handshakeMargin)
	l.settle(nil)
}

func (l *reliableUDP) Received(m Message) { l.settle(l.client.Receive(m.Data, m.At)) }
func (l *reliableUDP) Send(m Message)     { l.settle(l.client.send(m, l.session.Now())) }

func (l *reliableUDP) wake() {
	l.due = 0
	l.settle(l.client.Wake(l.session.Now()))
}

// settle follows each call of the client, which may have failed or moved its deadline.
func (l *reliableUDP) settle(err error) {
	switch {
	case l.closed:
	case err != nil:
		l.Closed(l.client.explain(err))
	case !l.closing:
		l.setTimer(l.client.Deadline())
	case l.healthy && l.client.Unacknowledged() && l.session.Now() < l.lingerUntil:
		l.setTimer(min(l.client.Deadline(), l.lingerUntil))
	default:
		l.closed = true
		l.timer.Stop()
		l.client.disconnect(l.session.Now())
		l.below.Close(NormalClosure, "")
	}
}

func (l *reliableUDP) setTimer(due time.Duration) {
	if due != l.due {
		l.due = due
		l.timer.Set(due)
	}
}

func (l *reliableUDP) Closed(err error) {
	l.healthy = false
	if l.closing {
		l.settle(nil)
	} else {
		l.above.Closed(err)
	}
}

func (l *reliableUDP) Close(int, string) {
	l.closing, l.lingerUntil = true, l.session.Now()+linger
	l.settle(nil)
}

// Transmit, Connected and Deliver take the client's output.

func (l *reliableUDP) Transmit(data []byte) { l.below.Send(Message{Data: data}) }

func (l *reliableUDP) Connected() {
	l.healthy = true
	l.above.Opened()
}

func (l *reliableUDP) Deliver(message []byte, reliable bool, at time.Duration) {
	l.above.Received(Message{Data: message, At: at, Unreliable: !reliable})
}

// CheckSend says, in words for a script's author, why an open connection cannot take a message that is within its Limit.
// Only enet:// and kcp2k:// have such rules.
func (c *Conn) CheckSend(m Message) error {
	if c.reliable == nil {
		return nil
	}
	return c.reliable.check(m)
}
