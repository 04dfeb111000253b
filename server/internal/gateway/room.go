package gateway

import (
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/view"
)

const (
	// stepLimit is how long a result may take before the room counts as hung.
	stepLimit = 10 * time.Second
	// sweepInterval is how often a room looks for seats that have run out of time.
	sweepInterval = 100 * time.Millisecond
)

var errRoomFailed = proto.Close{Reason: proto.ReasonRoomFailed, Text: "the room's game has failed"}

// room is gateway's half of a room. The fields after the first group belong to its loop.
type room struct {
	name     string
	game     *game.Definition
	config   *Config
	loop     *loop
	phase    *phase
	open     func() error // sets backend
	backend  backend.Room
	reserved int         // seats given out; under the directory's lock
	underWay atomic.Bool // whether a match is being played, so that strangers go elsewhere

	schedule schedule
	seats    []*seat // in order of joining
	lastID   uint16
	seeds    *rand.PCG
	match    *match // nil in a drop-in room
	view     view.Room

	next, posted step
	stepping     bool          // whether the posted step's result is still to come
	postedAt     time.Duration // on the awake clock, like sweepAt
	sweepAt      time.Duration
	tick         uint32
	tickMicros   uint32
	abandoned    bool // the last seat is gone
	closed       bool
	closedBy     error // what a pending who was on its way in is told
}

// step is what has happened between two ticks.
type step struct {
	batch      backend.Batch
	departures []proto.PlayerLeft // sent with the first state that lacks those players
}

func newRoom(t *Gateway, definition *game.Definition, name string, serial int) *room {
	r := &room{
		name: name, game: definition, config: &t.config, loop: t.loops[serial%len(t.loops)],
		seeds: rand.NewPCG(t.config.Seed, uint64(serial)), view: view.Room{Radius: t.config.ViewRadius},
	}
	r.phase = &r.loop.phases[serial/len(t.loops)%phases]
	r.open = sync.OnceValue(func() error { return t.openRoom(r) })
	if definition.Match {
		r.match = &match{room: r, settings: defaultSettings}
	} else {
		r.begin(proto.Settings{})
	}
	return r
}

// begin makes the next batch start a new game.
func (r *room) begin(settings proto.Settings) game.Setup {
	setup := game.Setup{Seed: r.seeds.Uint64(), TickRate: r.game.TickRate, Settings: settings}
	r.next.batch = backend.Batch{Begin: &setup}
	return setup
}

func (r *room) playing() bool { return r.match == nil || r.match.stage == playing }

// lossy reports whether a client that falls behind misses messages, in place of
// being dropped. In a match it could miss Lobby or Results, which no snapshot restores.
func (r *room) lossy() bool { return r.game.EventDriven && r.match == nil }

// tell queues an event for the game, if one is running.
func (r *room) tell(e game.Event) {
	if r.playing() {
		r.next.batch.Events = append(r.next.batch.Events, e)
	}
}

// advance is the room's part of each frame of its phase.
func (r *room) advance() {
	l := r.loop
	if l.awake >= r.sweepAt {
		r.sweepAt = l.awake + sweepInterval
		r.sweep()
	}
	switch {
	case r.closed:
	case r.stepping:
		if l.awake-r.postedAt > stepLimit {
			r.fail("a step has run for " + stepLimit.String())
		}
	case r.abandoned && (len(r.next.batch.Events) == 0 || !r.playing()):
		r.close(nil)
	case r.abandoned:
		r.post() // the game hears of the last departure too
	default:
		if l.now >= r.schedule.due {
			r.startTick()
		}
		if !r.stepping {
			r.phase.wakeBy(r.schedule.due)
		}
	}
}

func (r *room) startTick() {
	if late, skipped := r.schedule.take(r.loop.now); late {
		r.config.Monitor.Late(skipped)
	}
	if r.match != nil {
		r.match.announce()
	}
	if r.playing() {
		r.post()
		return
	}
	for _, m := range r.next.departures {
		r.broadcast(m)
	}
	r.next.departures = r.next.departures[:0]
}

func (r *room) post() {
	for _, s := range r.seats {
		s.prepare()
	}
	r.next, r.posted = step{backend.Batch{Events: r.posted.batch.Events[:0]}, r.posted.departures[:0]}, r.next
	if r.match != nil {
		r.match.note(r.posted.batch.Events)
	}
	r.stepping, r.postedAt = true, r.loop.awake
	r.backend.Post(&r.posted.batch)
}

// receive ends a tick: it sends each player the step's outcome, in one write.
func (r *room) receive(result *backend.Result) {
	if result.Failure != "" {
		r.fail(result.Failure)
	}
	if r.closed || !r.stepping {
		return
	}
	start, out := time.Now(), &result.Output
	r.stepping = false
	r.tick++
	r.view.Set(proto.State{Tick: r.tick, TickMicros: r.tickMicros, Players: out.Players, Coins: out.Coins})
	for _, s := range r.seats {
		if s.client != nil && s.client.inStep {
			s.client.deliver(out.Messages)
		}
	}
	work := result.Step + time.Since(start)
	r.tickMicros = uint32(max(1, (min(work, time.Hour)+time.Microsecond-1)/time.Microsecond))
	r.config.Monitor.Ticked(work)
	if out.Over && r.match != nil {
		r.match.finish(out.Players)
	}
	if r.abandoned {
		r.phase.wakeBy(0)
	}
	r.phase.wakeBy(r.schedule.due)
}

func (r *room) broadcast(m proto.Message) {
	frame := m.Append(nil)
	for _, s := range r.seats {
		if s.client != nil {
			s.client.send(frame, 1)
		}
	}
}

func (r *room) fail(cause string) {
	if !r.closed {
		r.config.Monitor.Error("a room failed", slog.String("room", r.name), slog.String("cause", cause))
		r.close(errRoomFailed)
	}
}

// close sends away whoever is still in the room.
func (r *room) close(cause error) {
	if r.closed {
		return
	}
	r.closed, r.closedBy = true, cause
	r.loop.gateway.directory.unlist(r)
	for len(r.seats) > 0 {
		s := r.seats[len(r.seats)-1]
		if s.client != nil {
			s.client.hangUp(cause)
		}
		s.vacate(proto.ReasonLeft)
	}
	if r.open() == nil { // a failure can overtake the opening, which sets r.backend
		r.backend.Close()
	}
}
