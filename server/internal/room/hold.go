package room

import (
	"crypto/subtle"
	"slices"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/gateway"
)

// A held seat costs its client nothing, so one client could hold them all. It is therefore protected only in
// proportion to how long it was connected. After that it is offered to the matchmaker, which takes it if it must.
const (
	protectionFactor = 4
	// hangUpLatency does not count as connected: the loop may take this long to see that a client has gone.
	hangUpLatency = 250 * time.Millisecond
)

// ErrNoSuchSeat answers a Resume whose token holds no seat.
var ErrNoSuchSeat = proto.Close{Reason: proto.ReasonDenied, Text: "no seat is held for this token: join again"}

var errReplaced = proto.Close{Reason: proto.ReasonReplaced, Text: "another connection has resumed this seat"}

// hold is what a seat in a match needs to outlast its connection. Its times are on the awake clock.
type hold struct {
	connectedAt time.Duration
	connected   time.Duration // over all its connections

	protectedUntil, until time.Duration
	reason                proto.Reason // why the connection ended
	offered               bool
}

// Resume gives p the seat of its token, even if another connection has it.
func (r *Room) Resume(p *gateway.Pending, token string) {
	r.phase.Post(r, func() {
		s := r.seatOf(token)
		if s == nil || !r.listing.Retain(token) {
			r.reject(p, ErrNoSuchSeat)
			return
		}
		s.hold.offered = false
		if s.client != nil {
			r.disconnect(s, errReplaced)
		}
		r.attach(p, s)
	})
}

// Evict ends an offered seat that the matchmaker has taken.
func (r *Room) Evict(token string) {
	r.phase.Post(r, func() {
		if s := r.seatOf(token); s != nil {
			r.vacate(s, s.hold.reason)
		}
	})
}

func (r *Room) seatOf(token string) *seat {
	i := slices.IndexFunc(r.seats, func(s *seat) bool { return subtle.ConstantTimeCompare([]byte(s.token), []byte(token)) == 1 })
	if i < 0 {
		return nil
	}
	return r.seats[i]
}

// holdOrVacate holds the seat in a match, unless its client broke the rules.
func (r *Room) holdOrVacate(s *seat, reason proto.Reason) {
	if r.match == nil || reason == proto.ReasonMalformed || reason == proto.ReasonFlood {
		r.vacate(s, reason)
		return
	}
	h, now := &s.hold, r.phase.Awake()
	connected := max(0, now-h.connectedAt-hangUpLatency)
	h.connected += connected
	h.protectedUntil = min(max(h.protectedUntil, now)+protectionFactor*connected, now+r.config.Grace)
	h.until, h.reason = now+r.config.Grace, reason
	s.keys, s.appliedKeys = 0, 0
	r.match.changed = true
	if !r.dequeue(s) {
		r.addEvent(game.Event{Kind: game.Unattended, Player: s.id})
	}
	if reason != proto.ReasonReplaced {
		r.checkHold(s)
	}
}

// checkHold ends a held seat whose grace is over, and offers one whose protection is.
func (r *Room) checkHold(s *seat) {
	h, now := &s.hold, r.phase.Awake()
	switch {
	case now >= h.until:
		r.vacate(s, h.reason)
	case now >= h.protectedUntil && !h.offered:
		h.offered = true
		r.listing.Offer(s.token, h.connected)
	}
}
