package kcp2k

import (
	"slices"
	"time"

	"github.com/xtaci/kcp-go/v5"
)

// timestampSize is that of a ping's body in the versions that expect a pong. Earlier ones disconnect on a pong.
const timestampSize = 4

// Receive takes a datagram from the server. It ignores one that is malformed or has another cookie.
func (c *Client) Receive(datagram []byte, at time.Duration) error {
	if c.state == closed {
		return nil
	}
	if len(datagram) <= headerSize || datagram[0] != channelReliable && datagram[0] != channelUnreliable {
		c.stranger = true
		return nil
	}
	channel, cookie, body := datagram[0], [4]byte(datagram[1:]), datagram[headerSize:]
	if c.state == connecting {
		c.cookie = cookie
	}
	if cookie != c.cookie {
		return nil
	}
	if c.state == connected {
		c.timeoutAt = at + silenceTimeout
	}
	if channel == channelUnreliable {
		return c.receiveUnreliable(body[0], body[1:], at)
	}
	if len(datagram) > maxDatagram {
		return ErrMTU
	}
	return c.receiveSegments(body, at)
}

func (c *Client) receiveUnreliable(kind byte, body []byte, at time.Duration) error {
	switch {
	case kind == unreliableDisconnect && len(body) == 0:
		c.state = closed
		return ErrDisconnected
	case c.state != connected: // it overtook the hello
	case kind == unreliableData:
		c.handler.Deliver(body, false, at)
	default:
		return ErrVersion // before 1.40, an unreliable message had no kind
	}
	return nil
}

func (c *Client) receiveSegments(segments []byte, at time.Duration) error {
	const acknowledgeAtOnce = true // transmitSegments decides when they leave
	c.arrival = at
	if c.core.Input(segments, kcp.IKCP_PACKET_REGULAR, acknowledgeAtOnce) != 0 {
		c.stranger = true
	}
	if !c.Unacknowledged() {
		c.unsent, c.updateAt = false, never
	}
	for size := c.core.PeekSize(); size >= 0 && c.state != closed; size = c.core.PeekSize() {
		message := buffers.Get().(*[]byte)
		*message = slices.Grow((*message)[:0], size)[:size]
		c.core.Recv(*message)
		err := c.receiveReliable(*message, at)
		buffers.Put(message)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) receiveReliable(message []byte, at time.Duration) error {
	if len(message) == 0 {
		return ErrVersion
	}
	kind, body := message[0], message[1:]
	switch {
	case kind == reliableHello && c.state == connecting && len(body) == 0: // from 1.35 to 1.37 the cookie was its body
		c.state, c.pingAt, c.timeoutAt = connected, at+pingInterval, at+silenceTimeout
		c.handler.Connected()
	case kind == reliableData && c.state == connected:
		c.handler.Deliver(body, true, at)
	case kind == reliablePing && c.state == connected && len(body) == timestampSize:
		return c.sendReliable(reliablePong, body, at)
	case kind == reliablePing:
	case kind == reliablePong && len(body) == timestampSize:
	default:
		return ErrVersion
	}
	return nil
}
