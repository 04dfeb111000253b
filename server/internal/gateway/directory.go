package gateway

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

var errNoSuchSeat = proto.Close{Reason: proto.ReasonDenied, Text: "no seat is held for this token: join again"}

// directory hands out seats under one lock, so that none is given twice.
type directory struct {
	gateway *Gateway

	mu        sync.Mutex
	players   int
	opened    int                // rooms ever
	rooms     map[string]*room   // by name
	public    map[string][]*room // by game: the rooms for players who name none, the oldest first
	resumable map[string]*room   // by token
}

// reserve keeps a seat in the room that a Join asks for, which it makes if need be.
func (d *directory) reserve(asked string) (*room, error) {
	config := &d.gateway.config
	definition, name, err := parseRoom(config.Games, asked)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.find(definition, name)
	switch {
	case d.players >= config.MaxPlayers:
		return nil, full("the server is full: its limit of players is %d", config.MaxPlayers)
	case r == nil && len(d.rooms) >= config.MaxRooms:
		return nil, full("the server cannot open another room: its limit is %d", config.MaxRooms)
	case r == nil:
		r = d.add(definition, name)
	case r.reserved >= definition.RoomSize:
		return nil, full("the room is full: its limit of players is %d", definition.RoomSize)
	}
	r.reserved++
	d.players++
	return r, nil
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
	return nil, "", proto.Close{Reason: proto.ReasonUnknownGame, Text: fmt.Sprintf("no game %.32q: this server has %s", gameName, strings.Join(known, ", "))}
}

// fullName is the shortest name that parses back to this room.
func (d *directory) fullName(definition *game.Definition, name string) string {
	if definition == &d.gateway.config.Games[0] && !strings.Contains(name, "/") {
		return name
	}
	return definition.Name + "/" + name
}

func (d *directory) find(definition *game.Definition, name string) *room {
	if name != "" {
		return d.rooms[d.fullName(definition, name)]
	}
	for _, r := range d.public[definition.Name] {
		if r.reserved < definition.RoomSize && !r.underWay.Load() {
			return r
		}
	}
	return nil
}

func (d *directory) add(definition *game.Definition, name string) *room {
	d.opened++
	public := name == ""
	for n := d.opened; public && (name == "" || d.find(definition, name) != nil); n++ {
		name = "room-" + strconv.Itoa(n)
	}
	r := newRoom(d.gateway, definition, d.fullName(definition, name), d.opened)
	d.rooms[r.name] = r
	if public {
		d.public[definition.Name] = append(d.public[definition.Name], r)
	}
	return r
}

// release frees a seat and its token. It reports whether that was the last, which unlists the room.
func (d *directory) release(r *room, token string) (last bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.resumable, token)
	d.players--
	if r.reserved--; r.reserved == 0 {
		d.remove(r)
	}
	return r.reserved == 0
}

// unlist keeps newcomers out of a room that has failed.
func (d *directory) unlist(r *room) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.remove(r)
}

func (d *directory) remove(r *room) {
	if d.rooms[r.name] == r {
		delete(d.rooms, r.name)
		d.public[r.game.Name] = slices.DeleteFunc(d.public[r.game.Name], func(other *room) bool { return other == r })
	}
}

func (d *directory) addToken(token string, r *room) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.resumable[token] = r
}

func (d *directory) roomOf(token string) (*room, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := d.resumable[token]; r != nil {
		return r, nil
	}
	return nil, errNoSuchSeat
}
