package gateway

import (
	"log/slog"
	"math"
	"net"
	"slices"
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/proto"
)

const (
	phasesPerLoop = 25
	// maxPollInterval is the most time between two polls of a phase that has sockets.
	maxPollInterval = 50 * time.Millisecond

	// The kernel's buffer is kept small, or it would hide a slow reader for minutes.
	minSendBuffer     = 16 << 10
	sendBufferPerSeat = 64 // eight states
)

// Never is a time that does not come.
const Never = time.Duration(math.MaxInt64)

// Room is what a phase runs. Its methods are called on the loop.
type Room interface {
	// Tick follows each poll and each Post. polled is when the latest poll began. It returns when the next one is wanted.
	Tick(polled time.Duration) (next time.Duration, open bool)
	Close(cause error)
}

// Phase holds those rooms of a loop that tick at the same point of their period. That spreads the work over the period.
// It also lets a socket be read just before it is written, so that it comes from memory once in a tick and not twice.
//
// Only Post may be called from another goroutine than the loop's.
type Phase struct {
	loop   *loopState
	index  int
	poller *poll.Poller
	rooms  []Room

	polled, nextPoll time.Duration
}

// run reads what clients have sent before it ticks the rooms, so that an input gets into the very next tick.
func (p *Phase) run() {
	now := p.loop.now
	p.loop.previousPoll, p.polled, p.nextPoll = p.polled, now, Never
	if len(p.rooms) > 0 || p.poller.Len() > 0 { // so one more poll follows the last socket, and discards its last read
		p.nextPoll = now + maxPollInterval
	}
	p.poller.Poll(p.loop.epoch.Add(now))
	p.tickRooms()
}

// findHangUps reads the quiet sockets between two runs. A connection is quiet for at least its first eight polls.
func (p *Phase) findHangUps() {
	conns := p.loop.conns
	p.loop.previousPoll = p.polled
	p.poller.PollQuiet()
	if p.loop.conns < conns {
		p.tickRooms() // so that a room that is now empty closes
	}
}

func (p *Phase) tickRooms() {
	p.rooms = slices.DeleteFunc(p.rooms, func(r Room) bool { return !p.tick(r) })
}

func (p *Phase) tick(r Room) (open bool) {
	next, open := r.Tick(p.polled)
	p.nextPoll = min(p.nextPoll, next)
	return open
}

// Post has the loop run task, which may be nil, and then r's Tick. It never blocks.
func (p *Phase) Post(r Room, task func()) { p.loop.mailbox.put(event{phase: p, room: r, task: task}) }

// Add starts a room's ticks, and returns how far into each period they belong.
func (p *Phase) Add(r Room, period time.Duration) (offset time.Duration) {
	if len(p.rooms) == 0 {
		p.polled = p.loop.now
	}
	p.rooms = append(p.rooms, r)
	p.nextPoll = min(p.nextPoll, p.loop.now+maxPollInterval)
	return (period * time.Duration(p.index) / phasesPerLoop).Truncate(poll.Interval)
}

// Connect moves a pending connection to the loop, as c. The caller starts or closes that, unless the system refused it.
func (p *Phase) Connect(c *Conn, pending *Pending, options ConnOptions) (ok bool) {
	if tcp, ok := pending.conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(max(minSendBuffer, sendBufferPerSeat*options.Seats))
	}
	awake := p.loop.awake
	limiter := rateLimiter{interval: options.TickPeriod / framesPerTick, next: p.polled}
	*c = Conn{
		loop: p.loop, wire: pending.wire, mayLag: options.MayLag,
		frameLimiter: limiter, byteLimiter: limiter,
		heardAt: awake, keptUpAt: awake, probe: probe{due: awake + probeInterval},
	}
	p.nextPoll = min(p.nextPoll, p.loop.now+maxPollInterval)
	socket, err := p.poller.Add(pending.conn, c)
	if err != nil {
		p.loop.monitor.Error("a connection was lost", slog.String("cause", err.Error()))
		p.loop.monitor.Closed(proto.ReasonLeft)
		return false
	}
	c.socket = socket
	p.loop.conns++
	return true
}

// Now is the time since the loop began.
func (p *Phase) Now() time.Duration { return p.loop.now }

// Awake is the same without the server's pauses. Every time limit is on this clock.
func (p *Phase) Awake() time.Duration { return p.loop.awake }

// Scratch is a buffer that the loop's rooms share, to build one write in.
func (p *Phase) Scratch() *[]byte { return &p.loop.scratch }
