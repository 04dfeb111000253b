// Package kcp2k is the client's side of kcp2k 1.40 and later, which is Mirror's default transport.
// Its caller owns the socket and the timers. kcp-go's core, which does the resending, reads the clock itself.
//
// Importing kcp-go starts two goroutines that only its own sessions use. They are left idle and not stopped,
// because a program that imports arena may have such sessions.
package kcp2k

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/xtaci/kcp-go/v5"

	"github.com/arena/arena/botclient/internal/conn/delayedack"
	"github.com/arena/arena/internal/net/prefetch"
)

// A datagram is a channel, the server's cookie and a body. The reliable channel's body is KCP segments.
const (
	channelReliable   = 1
	channelUnreliable = 2
	headerSize        = 5
	mtu               = 1200
	// maxDatagram fills an Ethernet frame. kcp-go panics on a segment that its buffers cannot hold.
	maxDatagram = 1472
)

// A message's first byte is its kind.
const (
	reliableHello = 1
	reliablePing  = 2
	reliableData  = 3
	reliablePong  = 4

	unreliableData       = 4
	unreliableDisconnect = 5
)

// The longest messages that a server with kcp2k's default settings takes. None takes an empty one.
const (
	MaxReliable   = 127*(mtu-headerSize-kcp.IKCP_OVERHEAD) - 1
	MaxUnreliable = mtu - headerSize - 1
)

// Windows and queues are counted in segments.
const (
	sendWindow    = 128
	receiveWindow = 512 // a message has at most 255
	maxQueued     = 2048
	fastResend    = 2 // later acknowledgements that mean a loss, as in Mirror

	disconnectCopies = 5 // since none is acknowledged
)

const (
	flushInterval  = 10 * time.Millisecond // KCP sends data no more often
	resendInterval = 30 * time.Millisecond // KCP's shortest timeout
	pingInterval   = time.Second
	silenceTimeout = 10 * time.Second

	never = time.Duration(math.MaxInt64)
)

// Why a connection ends.
var (
	ErrDisconnected = errors.New("the server disconnected")
	ErrNoAnswer     = errors.New("no answer to the kcp2k handshake: check the port, and that the server has kcp2k 1.40 or later, unencrypted")
	ErrNotKCP2K     = errors.New("the server answers, but not in kcp2k 1.40 or later: check the URL's scheme and port")
	ErrVersion      = errors.New("the server sent a message that kcp2k 1.40 and later do not have")
	ErrSilent       = fmt.Errorf("timed out: the kcp2k server sent nothing for %v", silenceTimeout)
	ErrBacklog      = errors.New("the kcp2k server does not acknowledge messages as fast as the bot sends them")
	ErrMTU          = fmt.Errorf("the kcp2k server sent a datagram of more than %d bytes, which is arena's limit", maxDatagram)
)

// Handler takes a Client's output. Slices are valid only during the call. Connected and Deliver may call Send and Disconnect.
type Handler interface {
	// Transmit sends a datagram to the server.
	Transmit(datagram []byte)
	Connected()
	// Deliver gets a message. at is the arrival of the datagram that let it be delivered.
	Deliver(message []byte, reliable bool, at time.Duration)
}

type state uint8

const (
	connecting state = iota
	connected
	closed
)

// Client is one connection. Times are durations since any fixed moment. After an error, call Disconnect and nothing else.
type Client struct {
	handler  Handler
	core     *kcp.KCP
	state    state
	cookie   [4]byte // zero until the server has sent one
	stranger bool    // something that is not kcp2k answered the handshake

	transmitted int  // times that the core has sent more than acknowledgements
	unsent      bool // the core holds a message back
	updateAt    time.Duration
	ackAt       time.Duration
	pingAt      time.Duration
	timeoutAt   time.Duration

	inputs  delayedack.Predictor
	arrival time.Duration // of the last segments
	acks    []byte        // segments that wait for an input
}

// NewClient returns a client that is ready to Connect.
func NewClient(handler Handler) *Client {
	c := &Client{handler: handler, updateAt: never, ackAt: never, pingAt: never}
	c.core = kcp.NewKCP(0, c.transmitSegments)
	c.core.SetMtu(mtu - headerSize)
	c.core.WndSize(sendWindow, receiveWindow)
	const noDelay, noCongestionWindow = 1, 1
	c.core.NoDelay(noDelay, int(flushInterval.Milliseconds()), fastResend, noCongestionWindow)
	return c
}

// Prefetch adds what each message touches to a list.
func (c *Client) Prefetch(needs *prefetch.List) {
	prefetch.Add(needs, c)
	prefetch.Add(needs, c.core)
}

// Connect begins the handshake, for which the server has until the timeout.
func (c *Client) Connect(now, timeout time.Duration) {
	c.timeoutAt = now + timeout
	_ = c.sendReliable(reliableHello, nil, now) // the queue is empty
}

// Unacknowledged reports whether a reliable message has yet to be acknowledged.
func (c *Client) Unacknowledged() bool { return c.core.WaitSnd() > 0 }

// Send sends a message of 1 to MaxReliable or MaxUnreliable bytes. A reliable one may wait for up to 10 ms.
func (c *Client) Send(message []byte, reliable bool, now time.Duration) error {
	switch {
	case c.state != connected:
	case !reliable:
		c.transmitUnreliable(unreliableData, message)
	default:
		c.inputs.Sent(now)
		return c.sendReliable(reliableData, message, now)
	}
	return nil
}

// Deadline returns when Wake is next due. Any other call may move it.
func (c *Client) Deadline() time.Duration {
	if c.state == closed {
		return never
	}
	return min(c.updateAt, c.ackAt, c.pingAt, c.timeoutAt)
}

// Wake acknowledges, resends, pings or times out, whichever is due.
func (c *Client) Wake(now time.Duration) error {
	switch {
	case now < c.Deadline():
		return nil
	case now < c.timeoutAt:
	case c.state == connected:
		return ErrSilent
	case c.stranger:
		return ErrNotKCP2K
	default:
		return ErrNoAnswer
	}
	if now >= c.pingAt {
		c.pingAt = now + pingInterval
		return c.sendReliable(reliablePing, nil, now)
	}
	if now >= c.updateAt {
		c.update(now)
	}
	if now >= c.ackAt {
		c.transmitReliable(nil)
	}
	return nil
}

// Disconnect tells the server that the client has left, and waits for no answer.
func (c *Client) Disconnect() {
	wasConnected := c.state == connected
	c.state = closed
	if wasConnected {
		for range disconnectCopies {
			c.transmitUnreliable(unreliableDisconnect, nil)
		}
	}
}
