package conn

import (
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/prefetch"
)

// handshakeTimeout is less than a join may take, so that the verdict can say why the server did not answer.
const handshakeTimeout = 9 * time.Second

// reliableClient is the state machine of a reliable protocol over UDP. An error ends the connection.
type reliableClient interface {
	Connect(now time.Duration)
	Receive(datagram []byte, at time.Duration) error
	Deadline() time.Duration
	Wake(now time.Duration) error

	check(Message) error
	send(m Message, now time.Duration) error
	disconnect(now time.Duration)
	// closeError turns the error of a server's disconnect into a CloseError, and returns any other as it is.
	closeError(error) error
}

// reliableUDP is the layer that gives a reliableClient its datagrams, its clock and its one timer.
type reliableUDP struct {
	passthrough
	client  reliableClient
	session *swarm.Session
	timer   *swarm.Timer
	due     time.Duration // what the timer is set to
	closed  bool
}

func newReliableUDP(session *swarm.Session) *reliableUDP {
	l := &reliableUDP{session: session}
	l.timer = session.NewTimer(l.wake)
	prefetch.Add(&session.Hot, l)
	prefetch.Add(&session.Hot, l.timer)
	return l
}

func (l *reliableUDP) attach(c *Conn, below sender, above Handler) {
	l.passthrough.attach(c, below, above)
	c.reliable = l.client
}

func (l *reliableUDP) Opened() {
	l.client.Connect(l.session.Now())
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
	due := l.client.Deadline()
	switch {
	case l.closed:
	case err != nil:
		l.above.Closed(l.client.closeError(err))
	case due != l.due:
		l.due = due
		l.timer.Set(due)
	}
}

func (l *reliableUDP) Close(code int, reason string) {
	l.closed = true
	l.timer.Stop()
	l.client.disconnect(l.session.Now())
	l.below.Close(code, reason)
}

// Transmit, Connected and Deliver take the client's output.

func (l *reliableUDP) Transmit(datagram []byte) { l.below.Send(Message{Data: datagram}) }
func (l *reliableUDP) Connected()               { l.above.Opened() }

func (l *reliableUDP) Deliver(message []byte, at time.Duration) {
	l.above.Received(Message{Data: message, At: at})
}

// CheckSend says, in words for a script's author, why an open connection cannot take a message that is within its Limit.
// Only enet:// and kcp2k:// have such rules.
func (c *Conn) CheckSend(m Message) error {
	if c.reliable == nil {
		return nil
	}
	return c.reliable.check(m)
}
