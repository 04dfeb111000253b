package room

import (
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/view"
)

// maxQueuedMessages is how far a client that may lag can fall behind before it misses any.
const maxQueuedMessages = 64

type clientState uint8

const (
	joining    clientState = iota // no batch has been posted since it came, so a result is not for it
	active                        // it is sent each result
	lagging                       // it misses messages until its backlog is gone
	recovering                    // the posted batch asks the game for its snapshot
)

// client is one connection to a seat.
type client struct {
	conn  gateway.Conn // not a pointer, which would cost each tick a cache miss
	state clientState

	seq, ack   uint32 // of the newest input; of the newest in a posted batch
	view       view.Client
	wantsNames bool
	lastNamed  int // the serial of the latest seat whose name it was sent

	mayLag         bool
	queued, missed int // messages
}

func (c *client) isCaughtUp() bool {
	return c.conn.Backlog() == 0 && c.state != lagging && c.state != recovering
}

func (c *client) send(m proto.Message) { c.write(m.Append(nil), 1) }

// write sends frames that hold count messages, or counts those as missed.
func (c *client) write(frames []byte, count int) {
	if !c.mayLag {
		c.conn.Write(frames)
		return
	}
	c.queued += count
	if c.conn.Backlog() == 0 {
		c.queued = 0
	}
	switch {
	case c.state == lagging || c.state == recovering:
		c.missed += count
	case c.queued > maxQueuedMessages || !c.conn.Write(frames):
		c.state, c.missed = lagging, count
	}
}

// enterStep is called for each batch. It reports whether that must ask for a snapshot.
func (c *client) enterStep(inputApplied bool) (needsSnapshot bool) {
	if inputApplied {
		c.ack = c.seq
	}
	switch {
	case c.state == joining:
		c.state = active
	case c.state == lagging && c.conn.Backlog() == 0:
		c.state = recovering
	}
	return c.state == recovering
}

// appendMissed adds Missed before the result that holds the snapshot, and lets messages flow again.
func (c *client) appendMissed(dst []byte) []byte {
	if c.state != recovering {
		return dst
	}
	c.state, c.queued = active, 0
	return proto.Missed{Count: uint32(c.missed)}.Append(dst)
}
