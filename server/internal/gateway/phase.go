package gateway

import (
	"math"
	"net"
	"slices"
	"time"

	"github.com/arena/arena/internal/net/poll"
)

const (
	phases = 25
	// longestSleep is the most time between two polls of a phase that has sockets.
	longestSleep = 50 * time.Millisecond
	// maxBacklog is what may wait for one client beyond the kernel's buffer.
	maxBacklog = 256 << 10

	never = time.Duration(math.MaxInt64)
)

// phase holds the rooms of a loop that tick at the same point of their period.
// That spreads the work, and it lets their sockets be read just before they are
// written, so that each comes from memory once in a tick, not twice.
type phase struct {
	loop   *loop
	number int
	poller *poll.Poller
	rooms  []*room

	polled    time.Duration // when the previous poll began
	nextFrame time.Duration
}

// frame takes in what clients have sent, and only then starts the ticks that
// are due, so that an input gets into the very next tick.
func (n *phase) frame() {
	now, wasBusy := n.loop.now, len(n.rooms) > 0 || n.poller.Len() > 0
	n.poller.Poll(n.loop.epoch.Add(now))
	n.polled, n.nextFrame = now, never
	if wasBusy { // so one more poll follows the last socket, and discards its last read
		n.nextFrame = now + longestSleep
	}
	n.rooms = slices.DeleteFunc(n.rooms, func(r *room) bool {
		r.advance()
		return r.closed
	})
}

func (n *phase) wakeBy(due time.Duration) { n.nextFrame = min(n.nextFrame, due) }

// add hands a connection to the phase's poller.
func (n *phase) add(conn net.Conn, c *client) (*poll.Socket, error) {
	n.wakeBy(n.loop.now + longestSleep)
	return n.poller.Add(conn, c)
}

// adopt starts a room's ticks.
func (n *phase) adopt(r *room) {
	offset := time.Second / time.Duration(r.game.TickRate) * time.Duration(n.number) / phases
	r.schedule = newSchedule(r.game.TickRate, offset.Truncate(poll.Interval), n.loop.now)
	if len(n.rooms) == 0 {
		n.polled = n.loop.now
	}
	n.rooms = append(n.rooms, r)
	n.wakeBy(r.schedule.due)
}
