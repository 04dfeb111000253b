package matchmaker

import (
	"cmp"
	"slices"
	"time"

	"github.com/arena/arena/server/game"
)

// maxDeserted bounds the rooms that have only offered seats. Their games tick on, though no connection pays for that.
const maxDeserted = 1024

// offer is a held seat that a new player may have, if there is no other.
type offer struct {
	token     string
	connected time.Duration // how long its player has been, in all
}

func (l *listing) Offer(token string, connected time.Duration) {
	m := l.matchmaker
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(l.offers) == 0 {
		m.offering = append(m.offering, l)
	}
	l.offers = slices.Insert(l.offers, 0, offer{token, connected})
	slices.SortStableFunc(l.offers, func(a, b offer) int { return cmp.Compare(a.connected, b.connected) })
	m.limitDeserted()
	m.freed.Add(1)
}

// hasUnusedSeat reports whether l holds a seat for a client that hung up as soon as it had joined. A player who asks
// for any room gets that seat rather than a new room, or such clients could leave each player alone in a lobby.
func (l *listing) hasUnusedSeat() bool { return len(l.offers) > 0 && l.offers[0].connected == 0 }

func (l *listing) Retain(token string) bool {
	m := l.matchmaker
	m.mu.Lock()
	defer m.mu.Unlock()
	m.withdraw(l, token)
	return m.resumable[token] == l
}

func (m *Matchmaker) withdraw(l *listing, token string) {
	i := slices.IndexFunc(l.offers, func(o offer) bool { return o.token == token })
	if i < 0 {
		return
	}
	l.offers = slices.Delete(l.offers, i, i+1)
	if len(l.offers) == 0 {
		m.offering = slices.DeleteFunc(m.offering, func(other *listing) bool { return other == l })
	}
}

// makeSpace frees what stands in the way of a Join for l, which is nil if the Join needs a new room.
// It reports false if no offered seat would help.
func (m *Matchmaker) makeSpace(l *listing, definition *game.Definition, anyRoom bool) bool {
	helps := func(*listing) bool { return true }
	switch {
	case l != nil && l.reserved >= definition.RoomSize:
		helps = func(other *listing) bool { return other == l }
	case l == nil && len(m.rooms) >= m.config.MaxRooms:
		if m.evictDesertedRoom() != nil {
			return true
		}
		helps = func(other *listing) bool {
			return anyRoom && other.open && other.game == definition && !other.underWay.Load()
		}
	}
	var best *listing
	for _, other := range m.offering {
		if helps(other) && (best == nil || other.yieldsBefore(best, 0, 0)) {
			best = other
		}
	}
	if best != nil {
		m.evict(best)
	}
	return best != nil
}

// evict frees l's first offered seat. The room hears of that before it hears of whoever gets the seat.
func (m *Matchmaker) evict(l *listing) {
	token := l.offers[0].token
	m.release(l, token)
	l.room.Evict(token)
}

// yieldsBefore compares l's ith offer with the other's jth. The player who was connected for less time yields.
// In a tie the newer room does, so that a flood of joins displaces its own seats.
func (l *listing) yieldsBefore(other *listing, i, j int) bool {
	return cmp.Or(cmp.Compare(l.offers[i].connected, other.offers[j].connected), other.serial-l.serial) < 0
}

func (l *listing) isDeserted() bool { return len(l.offers) == l.reserved }

// evictDesertedRoom frees all seats of a deserted room, if there is one, and returns its listing.
// A room counts for as much as its longest-connected player.
func (m *Matchmaker) evictDesertedRoom() *listing {
	var best *listing
	for _, l := range m.offering {
		if l.isDeserted() && (best == nil || l.yieldsBefore(best, len(l.offers)-1, len(best.offers)-1)) {
			best = l
		}
	}
	for best != nil && len(best.offers) > 0 {
		m.evict(best)
	}
	return best
}

func (m *Matchmaker) limitDeserted() {
	if len(m.offering) <= maxDeserted {
		return
	}
	deserted := 0
	for _, l := range m.offering {
		if l.isDeserted() {
			deserted++
		}
	}
	if deserted > maxDeserted {
		m.evictDesertedRoom()
	}
}
