package matchmaker

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/room"
)

// openRoomName matches the names of open rooms. The name alone makes a room open, so one that has
// closed, as in a restart of the server, is open again when its players come back to it by name.
var openRoomName = regexp.MustCompile(`^open-[0-9]+$`)

// listing is what the matchmaker knows of a room. It implements room.Listing.
type listing struct {
	matchmaker *Matchmaker
	name       string
	serial     int
	game       *game.Definition
	room       *room.Room
	open       bool // whether players who name no room are sent here
	underWay   atomic.Bool

	// Under the matchmaker's lock.
	reserved int     // seats
	offers   []offer // the shortest connected first
}

// reserve keeps a seat in the room that a Join asks for, which it makes if need be. A match's seat has a token.
//
// A seat stays taken until a loop notices that its client has hung up, so a client that joins and hangs up in a tight
// loop can make a room look full. reserve therefore has the loops look for hang-ups before it treats anything as full.
func (m *Matchmaker) reserve(ctx context.Context, asked string) (l *listing, token string, err error) {
	definition, name, err := parseRoom(m.config.Games, asked)
	if err != nil {
		return nil, "", err
	}
	if l, token = m.reserveFreeSeat(definition, name); l != nil {
		return l, token, nil
	}
	for attempt := 1; ; attempt++ {
		freed := m.freed.Load()
		m.config.Loops.FindHangUps(ctx)
		l, token, err = m.reserveAnySeat(definition, name)
		if err == nil || m.freed.Load() == freed || attempt == maxAttempts {
			return l, token, err
		}
	}
}

// reserveFreeSeat returns nil if a limit is in the way, or if a Join for any room finds no space in the open ones.
func (m *Matchmaker) reserveFreeSeat(definition *game.Definition, name string) (*listing, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.find(definition, name)
	if m.checkLimits(l, definition) != nil || l == nil && name == "" && len(m.open[definition.Name]) > 0 {
		return nil, ""
	}
	return m.takeSeat(l, definition, name)
}

// reserveAnySeat also takes held seats that are no longer protected.
func (m *Matchmaker) reserveAnySeat(definition *game.Definition, name string) (l *listing, token string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for {
		l = m.find(definition, name)
		refusal := m.checkLimits(l, definition)
		if refusal == nil {
			l, token = m.takeSeat(l, definition, name)
			return l, token, nil
		}
		if !m.makeSpace(l, definition, name == "") {
			return nil, "", refusal
		}
	}
}

// takeSeat counts a seat in l, or in a new room if l is nil.
func (m *Matchmaker) takeSeat(l *listing, definition *game.Definition, name string) (_ *listing, token string) {
	if l == nil {
		l = m.add(definition, name)
	}
	l.reserved++
	m.players++
	if definition.Match {
		token = rand.Text()
		m.resumable[token] = l
	}
	return l, token
}

// checkLimits says why l cannot take another player, or if it is nil, why no room can open.
func (m *Matchmaker) checkLimits(l *listing, definition *game.Definition) error {
	switch {
	case m.players >= m.config.MaxPlayers:
		return full("the server is full: its limit of players is %d", m.config.MaxPlayers)
	case l == nil && len(m.rooms) >= m.config.MaxRooms:
		return full("the server cannot open another room: its limit is %d", m.config.MaxRooms)
	case l != nil && l.reserved >= definition.RoomSize:
		return full("the room is full: its limit of players is %d", definition.RoomSize)
	}
	return nil
}

func full(format string, limit int) error {
	return proto.Close{Reason: proto.ReasonCapacity, Text: fmt.Sprintf(format, limit)}
}

// parseRoom splits NAME or GAME/NAME.
func parseRoom(games []game.Definition, asked string) (*game.Definition, string, error) {
	gameName, name, found := strings.Cut(asked, "/")
	if !found {
		return &games[0], asked, nil
	}
	var known []string
	for i := range games {
		if games[i].Name == gameName {
			return &games[i], name, nil
		}
		known = append(known, games[i].Name)
	}
	text := fmt.Sprintf("no game %.32q: this server has %s", gameName, strings.Join(known, ", "))
	return nil, "", proto.Close{Reason: proto.ReasonUnknownGame, Text: text}
}

// fullName is the shortest name that parses back to this room.
func (m *Matchmaker) fullName(definition *game.Definition, name string) string {
	if definition == &m.config.Games[0] && !strings.Contains(name, "/") {
		return name
	}
	return definition.Name + "/" + name
}

func (m *Matchmaker) find(definition *game.Definition, name string) *listing {
	if name != "" {
		return m.rooms[m.fullName(definition, name)]
	}
	for _, l := range m.open[definition.Name] {
		if (l.reserved < definition.RoomSize || l.hasUnusedSeat()) && !l.underWay.Load() {
			return l
		}
	}
	return nil
}

func (m *Matchmaker) add(definition *game.Definition, name string) *listing {
	m.opened++
	if name == "" {
		name = m.unusedName(definition)
	}
	l := &listing{matchmaker: m, serial: m.opened, game: definition, open: openRoomName.MatchString(name)}
	if l.open {
		m.open[definition.Name] = append(m.open[definition.Name], l)
	}
	l.name = m.fullName(definition, name)
	l.room = room.New(&m.config.Room, definition, l.name, l.serial, m.config.Loops.Phase(l.serial), l)
	m.rooms[l.name] = l
	return l
}

func (m *Matchmaker) unusedName(definition *game.Definition) string {
	for n := m.opened; ; n++ {
		name := "open-" + strconv.Itoa(n)
		if m.find(definition, name) == nil {
			return name
		}
	}
}

func (m *Matchmaker) remove(l *listing) {
	if m.rooms[l.name] == l {
		delete(m.rooms, l.name)
		m.open[l.game.Name] = slices.DeleteFunc(m.open[l.game.Name], func(other *listing) bool { return other == l })
	}
}

func (l *listing) Release(token string) (last bool) {
	m := l.matchmaker
	m.mu.Lock()
	defer m.mu.Unlock()
	if token == "" || m.resumable[token] == l { // else it was evicted
		m.release(l, token)
		m.limitDeserted()
		m.freed.Add(1)
	}
	if l.reserved == 0 {
		m.lastEmptied = l.room.Closed()
	}
	return l.reserved == 0
}

func (m *Matchmaker) release(l *listing, token string) {
	m.withdraw(l, token)
	delete(m.resumable, token)
	m.players--
	l.reserved--
	if l.reserved == 0 {
		m.remove(l)
	}
}

// abandon gives back a seat in a room that could not open.
func (m *Matchmaker) abandon(l *listing, token string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.remove(l)
	m.release(l, token)
}

func (l *listing) IsOpen() bool { return l.open }

func (l *listing) SetUnderWay(underWay bool) { l.underWay.Store(underWay) }

func (l *listing) Unlist() {
	l.matchmaker.mu.Lock()
	defer l.matchmaker.mu.Unlock()
	l.matchmaker.remove(l)
}
