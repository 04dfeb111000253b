// Package enet is the client's side of ENet 1.3, as a state machine. Its caller owns the socket and the clock.
package enet

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Limits of the protocol, and of what one connection may hold.
const (
	MaxChannels = 255
	MaxMessage  = 1 << 20
)

const (
	// A ping that is due leaves with the next datagram. It leaves alone after twice as long.
	pingInterval = 500 * time.Millisecond
	// The connection ends when the server is silent, or sends but acknowledges nothing, for this long.
	silenceTimeout = 10 * time.Second
	ackTimeout     = 30 * time.Second

	never = time.Duration(math.MaxInt64)
)

// Why a connection ends, other than by a Disconnect.
var (
	ErrCompressed = errors.New("the server compresses its ENet datagrams, which arena cannot read")
	ErrChecksum   = errors.New("the server wants a checksum in each ENet datagram, which arena does not send")
	ErrFork       = errors.New("the server speaks ENet-CSharp's variant of ENet, whose header differs from ENet 1.3's")
	ErrNoAnswer   = errors.New("no answer to the ENet handshake: check the port, " +
		"and that the server has room for more peers and uses no DTLS or checksum")
	ErrNotENet  = errors.New("the server answers, but not in ENet 1.3: check the URL's scheme and port")
	ErrSilent   = fmt.Errorf("timed out: the ENet server sent nothing for %v", silenceTimeout)
	ErrNoAcks   = fmt.Errorf("timed out: the ENet server acknowledged nothing for %v", ackTimeout)
	ErrBacklog  = errors.New("the ENet server does not acknowledge messages as fast as the bot sends them")
	ErrTooLarge = fmt.Errorf("an ENet message has more than %d bytes, which is arena's limit", MaxMessage)
	ErrFragment = errors.New("the server sent ENet fragments that do not fit together")
)

// Disconnect is the error of a connection that the server ended.
type Disconnect struct {
	Data uint32 // what the server passed to enet_peer_disconnect
}

func (d Disconnect) Error() string {
	return fmt.Sprintf("the server disconnected, with data %d", d.Data)
}

// Handler takes a Client's output. Slices are valid only during the call. Connected and Deliver may call Send and Disconnect.
type Handler interface {
	// Transmit sends a datagram to the server.
	Transmit(datagram []byte)
	Connected()
	// Deliver gets a message. at is the arrival of the datagram that let it be delivered.
	Deliver(message []byte, reliable bool, at time.Duration)
}

// Config is what a Client asks of the server.
type Config struct {
	Channels int    // from 1 to MaxChannels; the server may grant fewer
	Data     uint32 // for the server's connect event
	ID       uint32 // random, to tell this connection from an earlier one on the same port
}

type state uint8

const (
	connecting state = iota
	connected
	closed
)

// Client is one connection. Times are durations since any fixed moment. After an error, call Disconnect and nothing else.
type Client struct {
	handler Handler
	state   state
	session uint16        // in the server's headers
	heard   time.Duration // the last datagram, or the start of the handshake
	acked   time.Duration // the last acknowledgement
	out     sender
	in      receiver

	config           Config
	handshakeTimeout time.Duration
	stranger         bool // something that is not ENet answered the handshake
	accepted         bool // the server has sent more than its terms

	// small is where the slices begin. A simple bot never outgrows it, and so touches one object in memory and not five.
	small struct {
		datagram [96]byte
		queue    [2]outgoing
		spare    [2][]byte
		counters [4]counters
	}
}

// NewClient returns a client that is ready to Connect.
func NewClient(config Config, handler Handler) *Client {
	c := &Client{handler: handler, config: config}
	c.out = newSender(handler)
	c.out.datagram, c.out.queue = c.small.datagram[:headerSize], c.small.queue[:0]
	c.out.spare, c.out.channels = c.small.spare[:0], c.small.counters[:0]
	c.in.deliver = c.deliver
	return c
}

// Channels returns how many channels the server granted.
func (c *Client) Channels() int { return c.in.granted }

// Unacknowledged reports whether a reliable message has yet to be acknowledged.
func (c *Client) Unacknowledged() bool { return c.out.hasMessages() }

// Ignored reports whether the server finished the handshake and then sent nothing, not even the answer to a ping.
// A game that turns a peer away with enet_peer_reset looks like that.
func (c *Client) Ignored(now time.Duration) bool {
	return c.state == connected && !c.accepted && now > c.heard+3*pingInterval
}

// Send sends a message at once, or as soon as the window has room. The client must be connected, and channel below Channels.
func (c *Client) Send(message []byte, channel uint8, reliable bool, now time.Duration) error {
	if c.state != connected {
		return nil
	}
	if err := c.out.send(message, channel, reliable, now); err != nil {
		return err
	}
	c.flush(now)
	return nil
}

// Receive takes a datagram from the server. It ignores one that is not for this connection, and the rest of one that is cut short.
func (c *Client) Receive(datagram []byte, at time.Duration) error {
	h, commands, ok := cutHeader(datagram)
	switch {
	case c.state == closed:
		return nil
	case !ok || h.peer != ownPeerID:
		c.stranger = true
		return nil
	case c.state == connected && h.session != c.session:
		return nil
	case c.state == connecting && c.answersForkProbe(datagram):
		return ErrFork
	case h.compressed:
		return ErrCompressed
	case c.state == connecting:
		if err := c.handshake(commands); err != nil || c.state == connecting {
			return err
		}
	}
	c.heard = at
	for cmd, rest := cutCommand(commands); cmd != nil && c.state == connected; cmd, rest = cutCommand(rest) {
		if err := c.handle(cmd, h.sentTime, at); err != nil {
			return err
		}
	}
	if c.state != connected {
		return nil
	}
	c.out.settle()
	c.out.flushQueue(at)
	if c.out.sendAt <= at {
		c.flush(at)
	}
	return nil
}

func (c *Client) handle(cmd command, sentTime uint16, at time.Duration) error {
	if !c.in.hasRoomFor(cmd) {
		return nil // without an acknowledgement, the server sends it again
	}
	c.accepted = c.accepted || cmd.kind() != kindVerifyConnect
	if cmd.wantsAck() {
		c.out.acknowledge(cmd, sentTime, at)
	}
	switch cmd.kind() {
	case kindAcknowledge:
		c.acked = at
		c.out.acknowledged(cmd, at)
	case kindVerifyConnect:
		if c.out.connectAnswered() {
			c.acked = at
			c.handler.Connected()
		}
	case kindDisconnect:
		c.out.transmit(at)
		c.state = closed
		return Disconnect{Data: cmd.disconnectData()}
	case kindReliable, kindFragment, kindUnreliable, kindUnreliableFragment, kindUnsequenced:
		return c.in.receive(cmd, at)
	}
	return nil
}

func (c *Client) deliver(message []byte, reliable bool, at time.Duration) {
	if c.state == connected {
		c.handler.Deliver(message, reliable, at)
	}
}

// flush sends all that is ready.
func (c *Client) flush(now time.Duration) {
	if c.out.hasDatagram() && c.out.idle() && now >= c.acked+pingInterval {
		c.out.ping()
	}
	c.out.flush(now)
}

// Deadline returns when Wake is next due. Any other call may move it.
func (c *Client) Deadline() time.Duration {
	switch {
	case c.state == closed:
		return never
	case c.state == connecting:
		return min(c.out.resendAt, c.heard+c.handshakeTimeout)
	case c.out.idle():
		return min(c.out.sendAt, c.acked+2*pingInterval)
	}
	return min(c.out.sendAt, c.out.resendAt)
}

// Wake acknowledges, resends, pings or times out, whichever is due.
func (c *Client) Wake(now time.Duration) error {
	switch {
	case now < c.Deadline():
		return nil
	case c.state == connecting:
		return c.retryHandshake(now)
	case c.out.idle():
		if now >= c.acked+pingInterval {
			c.out.ping()
		}
	case now >= c.heard+silenceTimeout:
		return ErrSilent
	case now >= c.acked+ackTimeout:
		return ErrNoAcks
	}
	c.out.resend(now)
	c.out.flush(now)
	return nil
}

// Disconnect tells the server that the client has left, and waits for no answer.
func (c *Client) Disconnect(now time.Duration) {
	wasConnected := c.state == connected
	c.state = closed
	if wasConnected {
		c.out.disconnect(now)
	}
}
