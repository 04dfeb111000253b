// Package gateway owns the sockets, the seats and the clock. It knows no game:
// for each tick of a room it posts a batch to a backend, and sends out the result.
//
// A connection waits at the acceptor, on a goroutine of its own, until it has sent
// Join and the directory has given it a seat. Then it moves to the loop that
// runs its room. A loop is one goroutine, and nothing that it owns needs a lock.
package gateway

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/monitor"
	"github.com/arena/arena/server/internal/record"
)

// Config has no defaults: the server fills everything in.
type Config struct {
	Games                []game.Definition // with their own rate and size; the first is for rooms that name none
	MaxPlayers, MaxRooms int
	ViewRadius           int
	Grace                time.Duration
	Seed                 uint64
	Backend              backend.Backend
	Monitor              *monitor.Monitor
	// Authenticate may be nil.
	Authenticate func(context.Context, proto.Join) error
	// Save, which may be nil, must not block. It calls done once, with 0 if the match is not stored.
	Save func(m *record.Match, done func(id uint32))
}

// Gateway serves the connections that it is given.
type Gateway struct {
	config    Config
	acceptor  acceptor
	directory directory
	hooks     chan struct{} // a token for each running Authenticate
	loops     []*loop
	running   sync.WaitGroup
}

var errShutdown = proto.Close{Reason: proto.ReasonShutdown, Text: "the server is shutting down"}

// New starts a loop for each processor.
func New(config Config) *Gateway {
	t := &Gateway{config: config, hooks: make(chan struct{}, maxWaiting)}
	t.directory = directory{gateway: t, rooms: map[string]*room{}, public: map[string][]*room{}, resumable: map[string]*room{}}
	for range runtime.GOMAXPROCS(0) {
		l := newLoop(t)
		t.loops = append(t.loops, l)
		t.running.Go(l.run)
	}
	return t
}

// Stop sends everyone Close(shutdown). It returns when all connections have
// ended, which takes little more than poll.Linger. It is called once.
func (t *Gateway) Stop() {
	t.acceptor.shut()
	for _, l := range t.loops {
		l.mailbox.put(event{task: l.closeRooms})
	}
	t.acceptor.inside.Wait()
	for _, l := range t.loops {
		l.mailbox.put(event{task: func() { l.closeRooms(); l.stopping = true }})
	}
	t.running.Wait()
}

// Players counts the seats that are taken, held ones too.
func (t *Gateway) Players() int {
	t.directory.mu.Lock()
	defer t.directory.mu.Unlock()
	return t.directory.players
}

// Rooms counts the open rooms.
func (t *Gateway) Rooms() int {
	t.directory.mu.Lock()
	defer t.directory.mu.Unlock()
	return len(t.directory.rooms)
}

// Waiting counts the connections that have no seat.
func (t *Gateway) Waiting() int {
	t.acceptor.mu.Lock()
	defer t.acceptor.mu.Unlock()
	return t.acceptor.waiting.Len()
}
