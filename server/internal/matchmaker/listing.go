package matchmaker

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/room"
)

// listing is what the matchmaker knows of a room. It implements room.Listing.
type listing struct {
	matchmaker *Matchmaker
	name       string
	game       *game.Definition
	room       *room.Room
	reserved   int // seats; under the matchmaker's lock
	underWay   atomic.Bool
}

// reserve keeps a seat in the room that a Join asks for, which it makes if need be. A match's seat has a token.
func (m *Matchmaker) reserve(asked string) (l *listing, token string, err error) {
	definition, name, err := parseRoom(m.config.Games, asked)
	if err != nil {
		return nil, "", err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	l = m.find(definition, name)
	switch {
	case m.players >= m.config.MaxPlayers:
		return nil, "", full("the server is full: its limit of players is %d", m.config.MaxPlayers)
	case l == nil && len(m.rooms) >= m.config.MaxRooms:
		return nil, "", full("the server cannot open another room: its limit is %d", m.config.MaxRooms)
	case l == nil:
		l = m.add(definition, name)
	case l.reserved >= definition.RoomSize:
		return nil, "", full("the room is full: its limit of players is %d", definition.RoomSize)
	}
	l.reserved++
	m.players++
	if definition.Match {
		token = rand.Text()
		m.resumable[token] = l
	}
	return l, token, nil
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
	for _, l := range m.public[definition.Name] {
		if l.reserved < definition.RoomSize && !l.underWay.Load() {
			return l
		}
	}
	return nil
}

func (m *Matchmaker) add(definition *game.Definition, name string) *listing {
	m.opened++
	l := &listing{matchmaker: m, game: definition}
	if name == "" {
		name = m.unusedName(definition)
		m.public[definition.Name] = append(m.public[definition.Name], l)
	}
	l.name = m.fullName(definition, name)
	l.room = room.New(&m.config.Room, definition, l.name, m.opened, m.config.Loops.Phase(m.opened), l)
	m.rooms[l.name] = l
	return l
}

func (m *Matchmaker) unusedName(definition *game.Definition) string {
	for n := m.opened; ; n++ {
		name := "room-" + strconv.Itoa(n)
		if m.find(definition, name) == nil {
			return name
		}
	}
}

func (m *Matchmaker) remove(l *listing) {
	if m.rooms[l.name] == l {
		delete(m.rooms, l.name)
		m.public[l.game.Name] = slices.DeleteFunc(m.public[l.game.Name], func(other *listing) bool { return other == l })
	}
}

func (l *listing) Release(token string) (last bool) {
	m := l.matchmaker
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.resumable, token)
	m.players--
	l.reserved--
	if l.reserved == 0 {
		m.remove(l)
	}
	return l.reserved == 0
}

func (l *listing) SetUnderWay(underWay bool) { l.underWay.Store(underWay) }

func (l *listing) Unlist() {
	l.matchmaker.mu.Lock()
	defer l.matchmaker.mu.Unlock()
	l.matchmaker.remove(l)
}
