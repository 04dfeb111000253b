package kcp2k

import (
	"sync"
	"time"

	"github.com/xtaci/kcp-go/v5"

	"github.com/arena/arena/botclient/internal/conn/delayedack"
)

// buffers are shared by all clients, and so stay in the CPU's cache.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (c *Client) sendReliable(kind byte, body []byte, now time.Duration) error {
	if c.core.WaitSnd() >= maxQueued {
		return ErrBacklog
	}
	message := buffers.Get().(*[]byte)
	*message = append(append((*message)[:0], kind), body...)
	c.core.Send(*message)
	buffers.Put(message)
	c.unsent = true
	c.update(now)
	return nil
}

// update lets the core send and resend. The core does not say when its next resend is due,
// so it is asked at intervals for as long as something is unacknowledged.
func (c *Client) update(now time.Duration) {
	before := c.transmitted
	c.core.Update()
	c.unsent = c.unsent && c.transmitted == before
	switch {
	case !c.Unacknowledged():
		c.unsent, c.updateAt = false, never
	case c.unsent && c.updateAt > now:
		c.updateAt = min(c.updateAt, now+flushInterval)
	case c.unsent:
		c.updateAt = now + flushInterval
	default:
		c.updateAt = now + resendInterval
	}
}

// transmitSegments takes the core's output.
func (c *Client) transmitSegments(buffer []byte, size int) {
	segments := buffer[:size]
	if !onlyAcks(segments) {
		c.transmitted++
		c.transmitReliable(segments)
		return
	}
	deadline := c.inputs.Deadline(c.arrival)
	if deadline <= c.arrival || len(c.acks)+size > delayedack.MaxCount*kcp.IKCP_OVERHEAD {
		c.transmitReliable(segments)
		return
	}
	c.acks, c.ackAt = append(c.acks, segments...), min(c.ackAt, deadline)
}

func onlyAcks(segments []byte) bool {
	for ; len(segments) > 0; segments = segments[kcp.IKCP_OVERHEAD:] {
		if segments[commandAt] != kcp.IKCP_CMD_ACK {
			return false
		}
	}
	return true
}

// transmitReliable sends the acknowledgements that wait, and then segments.
func (c *Client) transmitReliable(segments []byte) {
	if headerSize+len(c.acks)+len(segments) > mtu {
		c.transmitReliable(nil)
	}
	c.transmit(channelReliable, c.acks, segments)
	c.acks, c.ackAt = c.acks[:0], never
}

func (c *Client) transmitUnreliable(kind byte, body []byte) {
	c.transmit(channelUnreliable, []byte{kind}, body)
}

func (c *Client) transmit(channel byte, first, second []byte) {
	datagram := buffers.Get().(*[]byte)
	defer buffers.Put(datagram)
	header := append(append((*datagram)[:0], channel), c.cookie[:]...)
	*datagram = append(append(header, first...), second...)
	c.handler.Transmit(*datagram)
}
