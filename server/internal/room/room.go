// Package room runs one room: its seats, its lobby and its ticks. It knows no game and no socket.
// For each tick it posts a batch of events to a backend, and sends the result to its players. [Room.Tick] has the order.
package room

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/monitor"
	"github.com/arena/arena/server/internal/record"
	"github.com/arena/arena/server/internal/view"
)

const openTimeout = 3 * time.Second

var errFailed = proto.Close{Reason: proto.ReasonRoomFailed, Text: "the room's game has failed"}

// Config is what all rooms share. It has no defaults.
type Config struct {
	ViewRadius int
	Grace      time.Duration
	Seed       uint64
	Backend    backend.Backend
	Monitor    *monitor.Monitor
	// Settings are a lobby's until its host changes them.
	Settings proto.Settings
	// GameMessages has the types that a game may take, each with the check that its body is well formed.
	GameMessages map[proto.Type]func(body []byte) error
	// Save, which may be nil, must not block. It calls done once, with 0 if the match is not stored.
	Save func(m *record.Match, done func(id uint32))
}

// Listing is a room's entry with the matchmaker, which reserves each seat before the room fills it.
type Listing interface {
	// Release frees a seat. It reports whether that was the last, in which case nobody else will come.
	Release(token string) (last bool)
	// Offer lets the matchmaker take a held seat, which it does with [Room.Evict]. connected is how long its player has been.
	Offer(token string, connected time.Duration)
	// Retain withdraws any offer. It reports false if the seat has been taken.
	Retain(token string) bool
	// IsOpen reports whether players who name no room are sent here.
	IsOpen() bool
	// SetUnderWay says whether a match is being played, so that strangers are sent elsewhere.
	SetUnderWay(bool)
	// Unlist keeps newcomers out for good.
	Unlist()
}

type state uint8

const (
	opening  state = iota // no player has arrived yet
	inLobby               // a match waits for its host
	playing               // between two steps of the game
	stepping              // a batch is posted, and its result has not been sent
	saving                // a match is over, and its results wait for the database
	closed
)

// Room belongs to its phase's loop. Only Open, Closed, Join, Resume and Evict may be called from elsewhere.
type Room struct {
	name    string
	game    *game.Definition
	config  *Config
	phase   *gateway.Phase
	listing Listing
	open    func() error // sets backend, once
	backend backend.Room
	result  atomic.Pointer[backend.Result] // from the backend's goroutine
	closed  chan struct{}

	state      state
	emptied    bool  // the last seat is gone, so the room closes once the game has heard of that
	closeCause error // for a player who was on the way in

	seats  []*seat // in order of joining
	joined int     // players ever
	lastID uint16
	seeds  *rand.PCG
	match  *match // nil in a drop-in room
	view   view.Room
	pacer  pacer

	schedule           schedule
	next, posted       step
	postedAt, expireAt time.Duration // on the awake clock
	tick, tickMicros   uint32
}

// New returns a room that is not open yet. serial makes its seeds differ from other rooms'.
func New(config *Config, definition *game.Definition, name string, serial int, phase *gateway.Phase, listing Listing) *Room {
	r := &Room{
		name: name, game: definition, config: config, phase: phase, listing: listing,
		seeds: rand.NewPCG(config.Seed, uint64(serial)), view: view.Room{Radius: config.ViewRadius},
		pacer: newPacer(definition), closed: make(chan struct{}),
	}
	r.open = sync.OnceValue(r.openBackend)
	if definition.Match {
		r.match = &match{settings: config.Settings}
	}
	return r
}

// Open blocks until the backend has taken the room. Its error is the Close for those who wanted to join.
func (r *Room) Open() error { return r.open() }

func (r *Room) openBackend() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
	defer cancel()
	r.backend, err = r.config.Backend.Open(ctx, r.game.Name, func(result *backend.Result) {
		r.result.Store(result)
		r.phase.Post(r, nil)
	})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, backend.ErrCapacity):
		return proto.Close{Reason: proto.ReasonCapacity, Text: "the server has no space for another room"}
	default:
		r.config.Monitor.Error("a room could not open", slog.String("room", r.name), slog.String("cause", err.Error()))
		return errFailed
	}
}

// start begins the ticks, for the first player.
func (r *Room) start() {
	offset := r.phase.Add(r, r.period())
	r.schedule = newSchedule(r.game.TickRate, offset, r.phase.Now())
	if r.match != nil {
		r.state = inLobby
	} else {
		r.beginGame(proto.Settings{})
	}
}

// beginGame makes the next batch start a new game.
func (r *Room) beginGame(settings proto.Settings) game.Setup {
	setup := game.Setup{Seed: r.seeds.Uint64(), TickRate: r.game.TickRate, Settings: settings}
	r.next.batch = backend.Batch{Begin: &setup}
	r.state = playing
	return setup
}

func (r *Room) period() time.Duration { return time.Second / time.Duration(r.game.TickRate) }

func (r *Room) hasGame() bool { return r.state == playing || r.state == stepping }

// addEvent queues an event for the game, if one is running.
func (r *Room) addEvent(e game.Event) {
	if r.hasGame() {
		r.next.batch.Events = append(r.next.batch.Events, e)
	}
}

// broadcast sends the frames of count messages to everyone, in one write each.
func (r *Room) broadcast(frames []byte, count int) {
	for _, s := range r.seats {
		if s.client != nil {
			s.client.write(frames, count)
		}
	}
}

func (r *Room) fail(cause error) {
	r.config.Monitor.Error("a room failed", slog.String("room", r.name), slog.String("cause", cause.Error()))
	r.Close(errFailed)
}

// Close sends away whoever is still in the room.
func (r *Room) Close(cause error) {
	if r.state == closed {
		return
	}
	r.state, r.closeCause = closed, cause
	r.listing.Unlist()
	for _, s := range r.seats {
		if s.client != nil {
			s.client.conn.Close(cause)
		}
		r.listing.Release(s.token)
	}
	r.seats = nil
	r.backend.Close()
	close(r.closed)
}

// Closed is closed once the room has given its place in the backend up.
func (r *Room) Closed() <-chan struct{} { return r.closed }
