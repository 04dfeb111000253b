package room

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/record"
)

// This file paces what one client could otherwise make a room do without end. Each pace makes a request wait,
// and never refuses a player. A client that hangs up while it waits has cost nothing, and leaves the queue.

const (
	// minArrivalRate is how many players a second may enter or re-enter a game. A larger room takes as many as it has seats.
	minArrivalRate = 100

	namesPerWrite = 64
	namesBurst    = 8 // writes to each client, after which there is one a tick

	// rationFrom leaves space in a match's log for the largest batch, which may come before rationing starts.
	rationFrom = 12 << 20
	// rationTo leaves space for the allowances that have been granted and not spent.
	rationTo     = record.MaxEventBytes - 2<<20
	maxAllowance = 4 << 10
	arrivalShare = 0.25
)

// pacer holds a room's rate limiters.
type pacer struct {
	arrivals *rate.Limiter
	queue    []*seat // connected, and waiting for the game to be told
	names    *rate.Limiter
	namesDue bool // whether a client may lack a name that it wants

	rationed   bool
	arrivalLog allowance
}

func newPacer(definition *game.Definition) pacer {
	perSecond := max(minArrivalRate, definition.RoomSize)
	return pacer{
		arrivals: rate.NewLimiter(rate.Limit(perSecond), 2*perSecond),
		names:    rate.NewLimiter(rate.Limit(definition.TickRate), namesBurst),
	}
}

// admitArrivals tells the game of the players who have joined or resumed, in order. Until then they get no states.
func (r *Room) admitArrivals() {
	p := &r.pacer
	for len(p.queue) > 0 {
		s := p.queue[0]
		if r.hasGame() && !p.allowArrival(s.name) {
			return
		}
		r.dequeue(s)
		if s.inGame {
			r.addEvent(game.Event{Kind: game.Resumed, Player: s.id})
		} else {
			r.addEvent(game.Event{Kind: game.Joined, Player: s.id, Name: s.name})
		}
		s.inGame = true
	}
}

func (p *pacer) allowArrival(name string) bool {
	const events = 3 // an arrival pays for its Unattended and its Left too
	return p.arrivals.Tokens() >= 1 && p.spend(&p.arrivalLog, len(name)+events*record.MaxEventOverhead) && p.arrivals.Allow()
}

// dequeue reports whether s was waiting for its turn to enter the game.
func (r *Room) dequeue(s *seat) bool {
	if !s.queued {
		return false
	}
	s.queued = false
	r.pacer.queue = slices.DeleteFunc(r.pacer.queue, func(other *seat) bool { return other == s })
	return true
}

// sendNames sends each client that wants names the next ones that it lacks.
func (r *Room) sendNames() {
	if !r.pacer.namesDue || !r.pacer.names.AllowN(time.Now(), 1) {
		return
	}
	r.pacer.namesDue = false
	for _, s := range r.seats {
		c := s.client
		if c == nil || !c.wantsNames {
			continue
		}
		first, _ := slices.BinarySearchFunc(r.seats, c.lastNamed+1, func(s *seat, serial int) int { return s.serial - serial })
		unnamed := r.seats[first:]
		if len(unnamed) > 0 && c.isCaughtUp() {
			count := min(len(unnamed), namesPerWrite)
			r.writeNames(c, unnamed[:count])
			unnamed = unnamed[count:]
		}
		r.pacer.namesDue = r.pacer.namesDue || len(unnamed) > 0
	}
}

func (r *Room) writeNames(c *client, seats []*seat) {
	frames := r.phase.Scratch()
	*frames = (*frames)[:0]
	for _, s := range seats {
		*frames = proto.Named{ID: s.id, Name: s.name}.Append(*frames)
		c.lastNamed = s.serial
	}
	c.write(*frames, len(seats))
}

// allowance is how many bytes may be added to a rationed log.
type allowance float64

func (a *allowance) grant(bytes float64) { *a = min(*a+allowance(bytes), maxAllowance) }

// spend reports whether the match's log has space for bytes from a's owner.
func (p *pacer) spend(a *allowance, bytes int) bool {
	if !p.rationed {
		return true
	}
	if *a < allowance(bytes) {
		return false
	}
	*a -= allowance(bytes)
	return true
}

// rationLog follows each logged step. Once the log is large, it shares what is
// left among the remaining steps and the seats, so that no player can fill it.
func (r *Room) rationLog(size int) {
	stepsLeft := int32(r.match.lastTick - r.tick)
	r.pacer.rationed = size > rationFrom && stepsLeft > 0
	if !r.pacer.rationed {
		return
	}
	perStep := float64(max(0, rationTo-size)) / float64(stepsLeft)
	r.pacer.arrivalLog.grant(perStep * arrivalShare)
	for _, s := range r.seats {
		s.log.grant(perStep * (1 - arrivalShare) / float64(len(r.seats)))
	}
}
