package room

import (
	"errors"
	"slices"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/gateway"
)

// expiryInterval is how often a room looks for seats that have run out of time.
const expiryInterval = 100 * time.Millisecond

var errGoodbye = proto.Close{Reason: proto.ReasonLeft, Text: "goodbye"}

// seat is a player's place in a room. In a match it outlasts its connection.
type seat struct {
	// What each tick reads comes first, to share a cache line.
	client            *client // nil while the seat is held
	id                uint16
	keys, appliedKeys proto.Keys
	queued            bool // whether its client waits for its turn to enter the game
	inGame            bool // whether the running game knows of it
	played            bool // whether it has been in any game
	messages          int  // for the game, in the next batch
	log               allowance

	serial int // its place in the order of joining
	name   string
	token  string // empty unless the seat can be resumed
	hold   hold
}

// Join gives p the seat that is reserved for it. The room must be open.
func (r *Room) Join(p *gateway.Pending, name, token string) {
	r.phase.Post(r, func() { r.join(p, &seat{name: name, token: token}) })
}

func (r *Room) join(p *gateway.Pending, s *seat) {
	switch r.state {
	case closed:
		r.listing.Release(s.token)
		r.reject(p, r.closeCause)
		return
	case opening:
		r.start()
	}
	s.id = r.unusedID()
	r.joined++
	s.serial = r.joined
	r.seats = append(r.seats, s)
	r.pacer.namesDue = true
	r.attach(p, s)
}

// unusedID goes round all ids before it uses one again.
func (r *Room) unusedID() uint16 {
	for {
		r.lastID++
		if r.lastID != game.Everyone && !slices.ContainsFunc(r.seats, func(s *seat) bool { return s.id == r.lastID }) {
			return r.lastID
		}
	}
}

func (r *Room) reject(p *gateway.Pending, cause error) {
	var conn gateway.Conn
	if r.phase.Connect(&conn, p, gateway.ConnOptions{}) {
		conn.Close(cause)
	}
}

// attach makes p the client of s, and welcomes it.
func (r *Room) attach(p *gateway.Pending, s *seat) {
	s.queued, s.hold.connectedAt = true, r.phase.Awake()
	r.pacer.queue = append(r.pacer.queue, s)
	// In a match, a client that lagged could miss Lobby or Results, which no snapshot restores.
	c := &client{mayLag: r.game.EventDriven && r.match == nil}
	if !r.phase.Connect(&c.conn, p, gateway.ConnOptions{TickPeriod: r.period(), Seats: r.game.RoomSize, MayLag: c.mayLag}) {
		r.holdOrVacate(s, proto.ReasonLeft)
		return
	}
	s.client = c
	r.admitArrivals()
	c.send(proto.Welcome{
		ID: s.id, TickRate: uint8(r.game.TickRate), Width: r.game.Width, Height: r.game.Height, Room: r.name, ResumeToken: s.token,
	})
	if r.match != nil {
		r.enterLobby(s)
	}
	c.conn.Start(p, gateway.Handler{
		Frame: func(f proto.Frame) error { return r.handle(s, f) },
		Ended: func(cause error) { r.disconnect(s, cause) },
	})
}

// disconnect ends the connection of s. A nil cause means that the peer has gone.
func (r *Room) disconnect(s *seat, cause error) {
	conn := &s.client.conn
	s.client = nil
	if errors.Is(cause, errLeave) {
		r.vacate(s, conn.Close(errGoodbye))
	} else {
		r.holdOrVacate(s, conn.Close(cause))
	}
}

// vacate takes s, which has no client, out of the room for good.
func (r *Room) vacate(s *seat, reason proto.Reason) {
	r.seats = slices.DeleteFunc(r.seats, func(other *seat) bool { return other == s })
	r.dequeue(s)
	if s.inGame {
		r.addEvent(game.Event{Kind: game.Left, Player: s.id, Reason: reason})
	}
	r.next.departures = append(r.next.departures, proto.PlayerLeft{ID: s.id, Reason: reason})
	r.emptied = r.listing.Release(s.token) && len(r.seats) == 0
	if r.match != nil {
		r.match.changed = true
	}
}

// expireSeats ends the connections that are idle or slow, and the held seats whose grace is over.
func (r *Room) expireSeats() {
	awake := r.phase.Awake()
	if awake < r.expireAt {
		return
	}
	r.expireAt = awake + expiryInterval
	for _, s := range slices.Backward(r.seats) { // backwards, since a seat may go
		if s.client != nil {
			s.client.conn.CheckTimeouts()
		} else {
			r.checkHold(s)
		}
	}
}
