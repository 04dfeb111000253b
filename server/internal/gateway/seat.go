package gateway

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"time"

	"github.com/arena/arena/internal/prefetch"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

var errReplaced = proto.Close{Reason: proto.ReasonReplaced, Text: "another connection has resumed this seat"}

// seat is a player's place in a room. In a match it outlasts its connection.
type seat struct {
	room   *room
	client *client // nil while the seat is held
	id     uint16
	name   string
	token  string // empty unless the seat can be resumed

	played        bool // whether a game has been told of it
	keys, applied proto.Keys
	messages      int // for the game, in the next batch

	heldUntil time.Duration // on the awake clock
	heldFor   proto.Reason
}

// join gives a pending the seat that the directory has kept for it.
func (r *room) join(g *pending, name string) {
	directory := &r.loop.gateway.directory
	if r.closed {
		directory.release(r, "")
		r.connect(g).hangUp(r.closedBy)
		return
	}
	if r.lastID == 0 {
		r.phase.adopt(r)
	}
	s := &seat{room: r, id: r.freshID(), name: name}
	if r.match != nil {
		s.token = rand.Text()
		directory.addToken(s.token, r)
	}
	for _, other := range r.seats {
		if c := other.client; c != nil && c.wantsNames {
			c.say(proto.Named{ID: s.id, Name: name})
		}
	}
	r.seats = append(r.seats, s)
	r.tell(game.Event{Kind: game.Joined, Player: s.id, Name: name})
	s.attach(g)
}

// freshID goes round all ids before it uses one again.
func (r *room) freshID() uint16 {
	for {
		r.lastID++
		if r.lastID != game.Everyone && !slices.ContainsFunc(r.seats, func(s *seat) bool { return s.id == r.lastID }) {
			return r.lastID
		}
	}
}

// resume gives a pending the seat of its token, even if another connection has it.
func (r *room) resume(g *pending, token string) {
	i := slices.IndexFunc(r.seats, func(s *seat) bool { return subtle.ConstantTimeCompare([]byte(s.token), []byte(token)) == 1 })
	if i < 0 {
		r.connect(g).hangUp(errNoSuchSeat)
		return
	}
	s := r.seats[i]
	if s.client != nil {
		s.lose(s.client.hangUp(errReplaced))
	}
	r.tell(game.Event{Kind: game.Resumed, Player: s.id})
	s.attach(g)
}

// attach welcomes a pending to s, and handles what it sent behind its first frame.
func (s *seat) attach(g *pending) {
	r := s.room
	c := r.connect(g)
	c.seat, s.client = s, c
	if c.socket == nil {
		s.lose(c.hangUp(nil))
		return
	}
	prefetch.Add(&c.hot, c)
	prefetch.Add(&c.hot, s)
	c.socket.Prefetch(&c.hot)
	c.say(proto.Welcome{ID: s.id, TickRate: uint8(r.game.TickRate), Width: r.game.Width, Height: r.game.Height, Room: r.name, ResumeToken: s.token})
	if r.match != nil {
		r.match.greet(c)
	}
	for _, f := range g.frames[1:] {
		if err := c.handle(f); err != nil {
			g.broken = err
			break
		}
	}
	if g.broken != nil {
		c.drop(g.broken)
	}
}

// prepare adds s's part to the batch that is about to be posted.
func (s *seat) prepare() {
	s.played, s.messages = true, 0
	if s.keys != s.applied {
		s.applied = s.keys
		s.room.tell(game.Event{Kind: game.Pressed, Player: s.id, Keys: s.keys})
	}
	if c := s.client; c != nil {
		c.inStep, c.ack = true, c.seq
		if c.lag.recovered(c.socket.Backlog()) {
			s.room.tell(game.Event{Kind: game.Lagged, Player: s.id})
		}
	}
}

// lose follows the end of s's connection. A match holds the seat, unless the client broke the rules.
func (s *seat) lose(reason proto.Reason) {
	r := s.room
	if r.match == nil || reason == proto.ReasonMalformed || reason == proto.ReasonFlood {
		s.vacate(reason)
		return
	}
	s.keys, s.applied = 0, 0
	s.heldUntil, s.heldFor = r.loop.awake+r.config.Grace, reason
	r.match.changed = true
	r.tell(game.Event{Kind: game.Unattended, Player: s.id})
}

// vacate takes s, which has no connection, out of its room for good.
func (s *seat) vacate(reason proto.Reason) {
	r := s.room
	r.seats = slices.DeleteFunc(r.seats, func(other *seat) bool { return other == s })
	r.tell(game.Event{Kind: game.Left, Player: s.id, Reason: reason})
	r.next.departures = append(r.next.departures, proto.PlayerLeft{ID: s.id, Reason: reason})
	r.abandoned = r.loop.gateway.directory.release(r, s.token)
	if r.match != nil {
		r.match.changed = true
	}
}

// sweep ends the seats and connections that have run out of time.
func (r *room) sweep() {
	for _, s := range slices.Backward(r.seats) { // backwards, since a seat may go
		switch {
		case s.client != nil:
			s.client.check()
		case r.loop.awake >= s.heldUntil:
			s.vacate(s.heldFor)
		}
	}
}
