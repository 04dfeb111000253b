package enet

import (
	"hash/crc32"
	"time"
)

// What a client offers. The server may lower the MTU and the window, down to these minimums.
const (
	ownPeerID = 0 // a client has one connection on its socket
	maxMTU    = 1400
	minMTU    = 576
	maxWindow = 65536
	minWindow = 4096
)

// The server takes these settings from the client. ENet's usual deceleration, 2, makes it withhold unreliable
// messages whenever the round trip varies, and a healthy server would seem to skip ticks.
const (
	throttleInterval     = 5000
	throttleAcceleration = 2
	throttleDeceleration = 0
)

// probeAfter is how long a server may be silent before the client tries the connects that other kinds of server answer.
const probeAfter = time.Second

// Connect begins the handshake, for which the server has until the timeout.
func (c *Client) Connect(now, timeout time.Duration) {
	c.heard, c.handshakeTimeout = now, timeout
	c.out.enqueue(c.appendConnect(nil))
	c.out.flush(now)
}

func (c *Client) appendConnect(b []byte) []byte {
	const anySession, unlimited = 0xFF, 0
	b = appendCommand(b, kindConnect, flagAcknowledge, controlChannel, connectSequence)
	b = append(order.AppendUint16(b, ownPeerID), anySession, anySession)
	b = appendUint32s(b, maxMTU, maxWindow, uint32(c.config.Channels), unlimited, unlimited)
	b = appendUint32s(b, throttleInterval, throttleAcceleration, throttleDeceleration)
	return appendUint32s(b, c.config.ID, c.config.Data)
}

func (c *Client) retryHandshake(now time.Duration) error {
	waited := now - c.heard
	switch {
	case waited >= c.handshakeTimeout && c.stranger:
		return ErrNotENet
	case waited >= c.handshakeTimeout:
		return ErrNoAnswer
	}
	c.out.resend(now)
	c.out.flush(now)
	if waited >= probeAfter {
		c.probeChecksum(now)
		c.probeFork(now)
	}
	return nil
}

// probeChecksum sends the connect with ENet's own CRC-32. A server that checks it drops a plain connect
// in silence, so only an answer to this one can tell it from a server that is full. Any other server ignores it.
func (c *Client) probeChecksum(now time.Duration) {
	datagram := appendUint16s(nil, flagSentTime|noPeer, wireTime(now))
	datagram = c.appendConnect(order.AppendUint32(datagram, 0))
	order.PutUint32(datagram[headerSize:], crc32.ChecksumIEEE(datagram))
	c.handler.Transmit(datagram)
}

// probeFork sends the connect with ENet-CSharp's header. That library drops ENet 1.3's connect in silence.
// ENet 1.3 takes this one for a compressed datagram that it cannot read, and ignores it.
func (c *Client) probeFork(now time.Duration) {
	c.handler.Transmit(c.appendConnect(appendUint16s(nil, forkSentTime|noPeer, wireTime(now))))
}

func (c *Client) answersForkProbe(datagram []byte) bool {
	_, hasTerms := c.findTerms(datagram[headerSize:])
	return hasTerms && order.Uint16(datagram)&(flagSentTime|forkSentTime) == forkSentTime
}

// handshake takes the server's terms, if they are among the commands.
func (c *Client) handshake(commands []byte) error {
	// This comes first because a checksum can look like a ping, which has the same size.
	if _, ok := c.findTerms(commands[min(checksumSize, len(commands)):]); ok {
		return ErrChecksum
	}
	if t, ok := c.findTerms(commands); ok {
		c.state, c.session = connected, t.sessionIn
		c.in.granted = min(int(t.channels), c.config.Channels)
		c.out.address = t.peer | t.sessionOut<<sessionShift
		c.out.mtu = int(min(max(t.mtu, minMTU), maxMTU))
		c.out.window = int(min(max(t.window, minWindow), maxWindow))
	}
	return nil
}

func (c *Client) findTerms(commands []byte) (terms, bool) {
	for cmd, rest := cutCommand(commands); cmd != nil; cmd, rest = cutCommand(rest) {
		if cmd.kind() != kindVerifyConnect {
			continue
		}
		if t := cmd.terms(); t.connectionID == c.config.ID && t.channels >= 1 && t.channels <= MaxChannels {
			return t, true
		}
	}
	return terms{}, false
}
