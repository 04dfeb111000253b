package gateway

import (
	"cmp"
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/proto"
)

const (
	idleLimit = 10 * time.Second
	slowLimit = 5 * time.Second // for a backlog without a break

	framesPerTick = 10
	frameBurst    = 1000
	// bytesPerFrame is more than any frame takes. It limits bytes that make no frames, such as WebSocket pongs.
	bytesPerFrame = 2048
)

var (
	errIdle  = proto.Close{Reason: proto.ReasonIdle, Text: "no whole frame for 10 seconds"}
	errSlow  = proto.Close{Reason: proto.ReasonSlow, Text: "the client is not reading fast enough"}
	errFlood = proto.Close{Reason: proto.ReasonFlood, Text: "more than 10 frames a tick"}
)

var emptyPadding = proto.Padding{}.Append(nil)

// Handler hears from a Conn.
type Handler struct {
	// Frame gets each frame, whose body is valid during the call. An error goes to Ended.
	Frame func(proto.Frame) error
	// Ended must call Close. Its cause is nil if the peer has gone.
	Ended func(cause error)
}

// ConnOptions fit a connection's limits to its room.
type ConnOptions struct {
	TickPeriod time.Duration
	Seats      int
	MayLag     bool // whether it is kept however slowly it reads
}

// Conn is a connection on a loop.
type Conn struct {
	loop    *loopState
	socket  *poll.Socket
	wire    wire
	handler Handler
	probe   probe
	reading bool

	frameLimiter, byteLimiter rateLimiter

	heardAt, keptUpAt time.Duration // on the awake clock
	mayLag            bool
	overflowed        bool
}

// Start sets the handler, and gives it the frames that p had read behind its first one.
func (c *Conn) Start(p *Pending, handler Handler) {
	c.handler, c.reading = handler, true
	var err error
	for i := 1; i < len(p.frames) && err == nil; i++ {
		err = c.handle(p.frames[i])
	}
	c.endRead(cmp.Or(err, p.err))
}

// Received implements poll.Handler.
func (c *Conn) Received(data []byte, _ time.Time) {
	c.loop.bytesIn += len(data)
	c.reading = true
	err := c.wire.feed(data, c.handle, c.pong)
	if err == nil && !c.byteLimiter.allow(len(data)/bytesPerFrame, c.loop.previousPoll, c.loop.now) {
		err = errFlood
	}
	c.endRead(err)
}

// endRead sends the answers to one read in one write, so that a burst of frames cannot cost the loop a system call each.
func (c *Conn) endRead(err error) {
	c.reading = false
	if len(c.loop.answers) > 0 {
		c.write(c.loop.answers)
		c.loop.answers = c.loop.answers[:0]
	}
	if err != nil {
		c.handler.Ended(err)
	}
}

// Closed implements poll.Handler.
func (c *Conn) Closed(error) { c.handler.Ended(nil) }

func (c *Conn) handle(f proto.Frame) error {
	c.heardAt = c.loop.awake
	if !c.frameLimiter.allow(1, c.loop.previousPoll, c.loop.now) {
		return errFlood
	}
	// A browser sees neither pings nor the state of TCP, so this is how its page knows that a quiet room is still there.
	if f.Type == proto.TypeKeepAlive && c.wire.webSocket != nil && c.Backlog() == 0 {
		c.Write(emptyPadding)
	}
	return c.handler.Frame(f)
}

func (c *Conn) pong(frame []byte) error {
	c.loop.answers = append(c.loop.answers, frame...)
	if !c.frameLimiter.allow(1, c.loop.previousPoll, c.loop.now) {
		return errFlood
	}
	return nil
}

// Write reports whether the frames were sent or queued. It never ends the connection, so a caller may be ranging over a room's seats.
func (c *Conn) Write(frames []byte) bool {
	data := c.wire.wrap(frames, &c.loop.wrapped)
	if c.reading {
		c.loop.answers = append(c.loop.answers, data...)
		return true
	}
	return c.write(data)
}

func (c *Conn) write(data []byte) bool {
	if c.overflowed || c.socket.Write(data) != nil {
		c.overflowed = !c.mayLag
		return false
	}
	c.loop.bytesOut += len(data)
	return true
}

// Backlog counts the bytes that wait for space in the kernel's buffer.
func (c *Conn) Backlog() int { return c.socket.Backlog() }

// AppendProbe adds Padding to frames when it is time to test whether the client reads.
func (c *Conn) AppendProbe(frames []byte) []byte {
	if c.loop.awake < c.probe.due || c.Backlog() > 0 {
		return frames
	}
	return c.probe.step(frames, c.loop.awake, c.socket)
}

// CheckTimeouts ends a connection whose client is silent or does not read.
func (c *Conn) CheckTimeouts() {
	awake := c.loop.awake
	if c.Backlog() == 0 || c.mayLag {
		c.keptUpAt = awake
	}
	switch {
	case awake-c.heardAt >= idleLimit:
		c.handler.Ended(errIdle)
	case c.overflowed || awake-c.keptUpAt >= slowLimit:
		c.handler.Ended(errSlow)
	}
}

// Close tells the client the cause, unless that is nil, and returns the cause's reason.
func (c *Conn) Close(cause error) proto.Reason {
	reason := proto.ReasonLeft
	if cause != nil {
		var farewell []byte
		farewell, reason = c.wire.farewell(cause)
		c.socket.Shutdown(farewell)
	}
	c.loop.conns--
	// A whole room's connections are bounded by its seats. Others linger only while few do.
	if reason != proto.ReasonShutdown && reason != proto.ReasonRoomFailed && c.loop.lingering() > c.loop.maxLingering {
		c.socket.Close()
	}
	c.loop.monitor.Closed(reason)
	return reason
}

// rateLimiter is the generic cell rate algorithm, for frames whose time of arrival is known only roughly.
type rateLimiter struct {
	interval time.Duration // between two frames, at the highest rate allowed
	next     time.Duration // when the frames so far would have ended at that rate
}

// allow counts frames that came between earliest and now. It assumes the earliest, so a pause of the server makes no flood.
func (l *rateLimiter) allow(frames int, earliest, now time.Duration) bool {
	l.next = max(l.next, earliest) + time.Duration(frames)*l.interval
	return l.next <= now+frameBurst*l.interval
}
