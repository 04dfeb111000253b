// Package matchmaker decides where a new connection goes. It authenticates a Join, chooses or
// opens its room, and reserves a seat there. A Resume goes to the room that its token belongs to.
package matchmaker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/room"
)

// maxAttempts bounds how often a Join tries again because other Joins took the space that it had made.
const maxAttempts = 16

// Config has no defaults.
type Config struct {
	Games                []game.Definition // with their own rate and size; the first is for rooms that name none
	MaxPlayers, MaxRooms int
	Authenticate         func(context.Context, proto.Join) error // may be nil
	Loops                *gateway.Loops
	Room                 room.Config
}

// Matchmaker hands out seats under one lock, so that none is given twice.
type Matchmaker struct {
	config         Config
	authenticating chan struct{} // a semaphore
	freed          atomic.Uint64 // counts the seats that rooms have released or offered

	mu        sync.Mutex
	players   int
	opened    int                   // rooms ever
	rooms     map[string]*listing   // by name
	open      map[string][]*listing // by game: the rooms for players who name none, the oldest first
	resumable map[string]*listing   // by token
	offering  []*listing            // those with offers

	lastEmptied <-chan struct{} // Closed of the room that lost its last seat most recently
}

// New returns a Matchmaker with no rooms.
func New(config Config) *Matchmaker {
	return &Matchmaker{
		config: config, authenticating: make(chan struct{}, maxAuthenticating),
		rooms: map[string]*listing{}, open: map[string][]*listing{}, resumable: map[string]*listing{},
	}
}

// Admit is for [gateway.Acceptor].
func (m *Matchmaker) Admit(ctx context.Context, first proto.Frame) (func(*gateway.Pending), error) {
	switch first.Type {
	case proto.TypeJoin:
		return m.admitJoin(ctx, first.Body)
	case proto.TypeResume:
		return m.admitResume(first.Body)
	default:
		return nil, fmt.Errorf("%w: the first frame must be Join, not type %#02x", proto.ErrMalformed, uint8(first.Type))
	}
}

func (m *Matchmaker) admitJoin(ctx context.Context, body []byte) (func(*gateway.Pending), error) {
	var join proto.Join
	if err := join.Decode(body); err != nil {
		return nil, err
	}
	if err := m.authenticate(ctx, join); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		emptied := m.lastEmptiedRoom()
		l, token, err := m.reserve(ctx, join.Room)
		if err != nil {
			return nil, err
		}
		err = l.room.Open()
		if err == nil {
			return func(p *gateway.Pending) { l.room.Join(p, join.Name, token) }, nil
		}
		m.abandon(l, token)
		refusal, _ := errors.AsType[proto.Close](err)
		if refusal.Reason != proto.ReasonCapacity || attempt == maxAttempts || !m.makeSpaceInBackend(ctx, emptied) {
			return nil, err
		}
	}
}

func (m *Matchmaker) lastEmptiedRoom() <-chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lastEmptied
}

// makeSpaceInBackend is for nodes, which have a limit on rooms of their own. It waits for a room to close: one that has
// emptied since lastEmptiedRoom returned earlier, or else a deserted one. It reports whether there was such a room.
func (m *Matchmaker) makeSpaceInBackend(ctx context.Context, earlier <-chan struct{}) bool {
	m.config.Loops.FindHangUps(ctx)
	m.mu.Lock()
	closed := m.lastEmptied
	if closed == earlier {
		if l := m.evictDesertedRoom(); l != nil {
			closed = l.room.Closed()
		}
	}
	m.mu.Unlock()
	if closed == earlier {
		return false
	}
	select {
	case <-closed:
		return true
	case <-ctx.Done():
		return false
	}
}

func (m *Matchmaker) admitResume(body []byte) (func(*gateway.Pending), error) {
	var resume proto.Resume
	if err := resume.Decode(body); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.resumable[resume.Token]
	if l == nil {
		return nil, room.ErrNoSuchSeat
	}
	return func(p *gateway.Pending) { l.room.Resume(p, resume.Token) }, nil
}

// Players counts the seats that are taken, held ones too.
func (m *Matchmaker) Players() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.players
}

// Rooms counts the rooms that have players.
func (m *Matchmaker) Rooms() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.rooms)
}
