package gateway

import (
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/internal/prefetch"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/view"
)

const (
	idleLimit = 10 * time.Second
	slowLimit = 5 * time.Second // with a backlog all the while

	framesPerTick = 10
	frameBurst    = 1000

	// The kernel's buffer is kept small, or it would hide a slow reader for minutes.
	minSendBuffer     = 16 << 10
	sendBufferPerSeat = 64 // eight states
)

var (
	errIdle  = proto.Close{Reason: proto.ReasonIdle, Text: "no whole frame for 10 seconds"}
	errSlow  = proto.Close{Reason: proto.ReasonSlow, Text: "the client is not reading fast enough"}
	errFlood = proto.Close{Reason: proto.ReasonFlood, Text: "more than 10 frames a tick"}
	errLeft  = proto.Close{Reason: proto.ReasonLeft, Text: "goodbye"}
)

// client is one connection to a seat.
type client struct {
	room   *room
	seat   *seat
	socket *poll.Socket
	wire   wire

	seq, ack   uint32 // of the newest input; of the newest in a posted batch
	inStep     bool   // whether a batch has been posted since it came; the result of an earlier one is not for it
	view       view.Client
	wantsNames bool
	lag        lag
	probe      probe

	heardAt, keptUpAt time.Duration // on the awake clock
	rateLimit         time.Duration // when the frames so far would have come at the highest rate allowed
	overflowed        bool

	hot prefetch.List // what a read will touch
}

// connect moves a pending's connection to the loop. If the system refuses, the client has no socket.
func (r *room) connect(g *pending) *client {
	l := r.loop
	if tcp, ok := g.conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(max(minSendBuffer, sendBufferPerSeat*r.game.RoomSize))
	}
	c := &client{room: r, wire: g.wire, heardAt: l.awake, keptUpAt: l.awake, probe: probe{due: l.awake + probeInterval}}
	var err error
	if c.socket, err = r.phase.add(g.conn, c); err != nil {
		r.config.Monitor.Error("a connection was lost", slog.String("cause", err.Error()))
	}
	return c
}

// Received implements poll.Handler.
func (c *client) Received(data []byte, _ time.Time) {
	c.room.loop.bytesIn += len(data)
	if err := c.wire.feed(data, c.handle, c.pong); err != nil {
		c.drop(err)
	}
}

// Closed implements poll.Handler.
func (c *client) Closed(error) { c.drop(nil) }

func (c *client) pong(frame []byte) error {
	_ = c.socket.Write(frame) // a client that is far behind goes without
	return c.charge()
}

// charge counts a frame against the flood limit. The frame may have come at any
// time since the previous poll, so a pause of the server makes no flood.
func (c *client) charge() error {
	l, cost := c.room.loop, c.room.schedule.period()/framesPerTick
	c.rateLimit = max(c.rateLimit, c.room.phase.polled) + cost
	if c.rateLimit > l.now+frameBurst*cost {
		return errFlood
	}
	return nil
}

// deliver sends c its part of the step that has just ended.
func (c *client) deliver(messages []game.Message) {
	r := c.room
	frames, count := c.lag.appendMissed(r.loop.frames[:0]), len(r.posted.departures)
	for _, m := range messages {
		if m.To == game.Everyone || m.To == c.seat.id {
			frames = append(frames, m.Frame...)
			count++
		}
	}
	for _, m := range r.posted.departures {
		frames = m.Append(frames)
	}
	if !r.game.EventDriven {
		if r.loop.awake >= c.probe.due && c.socket.Backlog() == 0 {
			frames = c.probe.step(frames, r.loop.awake, c.socket)
		}
		frames = r.view.Append(frames, &c.view, c.seat.id, c.ack)
	}
	if r.loop.frames = frames; len(frames) > 0 {
		c.send(frames, count)
	}
}

func (c *client) say(m proto.Message) { c.send(m.Append(nil), 1) }

// send writes count messages. It never ends the connection, so callers may be going through the seats.
func (c *client) send(frames []byte, count int) {
	l, lossy := c.room.loop, c.room.lossy()
	if c.overflowed || lossy && !c.lag.admit(count, c.socket.Backlog()) {
		return
	}
	data := c.wire.wrap(frames, &l.wrapped)
	switch err := c.socket.Write(data); {
	case err == nil:
		l.bytesOut += len(data)
	case lossy:
		c.lag.missed += count
	default:
		c.overflowed = true
	}
}

// check drops a client that has gone silent or does not read.
func (c *client) check() {
	awake := c.room.loop.awake
	if c.socket.Backlog() == 0 || c.room.lossy() {
		c.keptUpAt = awake
	}
	switch {
	case awake-c.heardAt >= idleLimit:
		c.drop(errIdle)
	case c.overflowed || awake-c.keptUpAt >= slowLimit:
		c.drop(errSlow)
	}
}

// drop ends the connection, and lets its seat go or be held.
func (c *client) drop(cause error) {
	reason := c.hangUp(cause)
	if errors.Is(cause, errLeft) {
		c.seat.vacate(reason)
	} else {
		c.seat.lose(reason)
	}
}

// hangUp ends the connection and parts it from its seat. A nil cause means that the peer has gone already.
func (c *client) hangUp(cause error) (reason proto.Reason) {
	if cause != nil && c.socket != nil {
		var farewell []byte
		farewell, reason = c.wire.farewell(cause)
		c.socket.Shutdown(farewell)
	}
	if c.seat != nil {
		c.seat.client = nil
	}
	c.room.config.Monitor.Closed(reason)
	return reason
}
