// Package matchmaker decides where a new connection goes. It authenticates a Join, chooses or
// opens its room, and reserves a seat there. A Resume goes to the room that its token belongs to.
package matchmaker

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/room"
)

// maxOpenAttempts allows for other Joins that take the space that one has made.
const maxOpenAttempts = 16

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

	mu        sync.Mutex
	players   int
	opened    int                   // rooms ever
	rooms     map[string]*listing   // by name
	public    map[string][]*listing // by game: the rooms for players who name none, the oldest first
	resumable map[string]*listing   // by token
	offering  []*listing            // those with offers
}

// New returns a Matchmaker with no rooms.
func New(config Config) *Matchmaker {
	return &Matchmaker{
		config: config, authenticating: make(chan struct{}, maxAuthenticating),
		rooms: map[string]*listing{}, public: map[string][]*listing{}, resumable: map[string]*listing{},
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
		l, token, err := m.reserve(join.Room)
		if err != nil {
			return nil, err
		}
		err = l.room.Open()
		if err == nil {
			return func(p *gateway.Pending) { l.room.Join(p, join.Name, token) }, nil
		}
		l.Unlist()
		l.Release(token)
		refusal, _ := errors.AsType[proto.Close](err)
		if refusal.Reason != proto.ReasonCapacity || attempt == maxOpenAttempts || !m.makeSpaceInBackend(ctx) {
			return nil, err
		}
	}
}

// makeSpaceInBackend closes a deserted room, since nodes have a limit on rooms of their own. It reports whether there was one.
func (m *Matchmaker) makeSpaceInBackend(ctx context.Context) bool {
	m.mu.Lock()
	l := m.evictDesertedRoom()
	m.mu.Unlock()
	if l == nil {
		return false
	}
	select {
	case <-l.room.Closed():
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

// Rooms counts the open rooms.
func (m *Matchmaker) Rooms() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.rooms)
}
