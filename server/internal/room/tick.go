package room

import (
	"fmt"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/record"
)

// stepLimit is how long a result may take before the room counts as hung.
const stepLimit = 10 * time.Second

var errHung = fmt.Errorf("a step has run for %v", stepLimit)

// step is what has happened between two ticks.
type step struct {
	batch      backend.Batch
	departures []proto.PlayerLeft // sent with the first state that lacks those players
}

// Tick is a whole tick, from top to bottom. It never waits, so it takes two calls: one after the
// poll that read the players' inputs, which posts the batch, and one when the backend has answered.
func (r *Room) Tick(polled time.Duration) (next time.Duration, open bool) {
	if r.state == opening || r.state == closed {
		return gateway.Never, r.state != closed
	}

	// Drop the players who have run out of time, let in those whose turn has come, and stop waiting for an idle host.
	r.expireSeats()
	r.admitArrivals()
	r.sendNames()
	r.startOverdueMatch()

	// Begin the tick if it is due. An emptied room does not wait to tell its game of the last departure.
	if r.state != stepping && (polled >= r.schedule.due || r.emptied) {
		r.advanceSchedule()
		r.announceLobby()
		switch {
		case r.emptied && (r.state != playing || len(r.next.batch.Events) == 0):
			r.Close(nil)
			return gateway.Never, false
		case r.state == playing:
			r.collectInputs()
			r.postBatch()
		default:
			r.announceDepartures()
		}
	}

	// End the tick if the backend has run the game's step.
	result := r.result.Swap(nil)
	switch {
	case result != nil && result.Err != nil:
		r.fail(result.Err)
	case result != nil:
		r.sendStates(result)
		if result.Output.Over && r.match != nil {
			r.finishMatch(result.Output.Players)
		}
	case r.state == stepping && r.phase.Awake()-r.postedAt > stepLimit:
		r.fail(errHung)
	}

	switch {
	case r.state == stepping || r.state == closed:
		return gateway.Never, r.state != closed
	case r.emptied:
		return r.phase.Now(), true
	default:
		return r.schedule.due, true
	}
}

func (r *Room) advanceSchedule() {
	if late, skipped := r.schedule.take(r.phase.Now()); late {
		r.config.Monitor.Late(skipped)
	}
}

// announceDepartures is for a lobby, which has no state to send them with.
func (r *Room) announceDepartures() {
	if len(r.next.departures) == 0 {
		return
	}
	var frames []byte
	for _, m := range r.next.departures {
		frames = m.Append(frames)
	}
	r.broadcast(frames, len(r.next.departures))
	r.next.departures = r.next.departures[:0]
}

// collectInputs adds each seat's part to the next batch.
func (r *Room) collectInputs() {
	for _, s := range r.seats {
		if s.queued || !s.inGame {
			continue
		}
		s.played, s.messages = true, 0
		if s.keys != s.appliedKeys && r.pacer.spend(&s.log, record.MaxEventOverhead+1) {
			s.appliedKeys = s.keys
			r.addEvent(game.Event{Kind: game.Pressed, Player: s.id, Keys: s.keys})
		}
		if s.client != nil && s.client.enterStep(s.keys == s.appliedKeys) {
			r.addEvent(game.Event{Kind: game.Lagged, Player: s.id})
		}
	}
}

func (r *Room) postBatch() {
	reused := step{backend.Batch{Events: r.posted.batch.Events[:0]}, r.posted.departures[:0]}
	r.posted, r.next = r.next, reused
	if r.match != nil {
		r.recordStep(r.posted.batch.Events)
	}
	r.state, r.postedAt = stepping, r.phase.Awake()
	r.backend.Post(&r.posted.batch)
}

// sendStates sends each player the step's outcome, in one write.
func (r *Room) sendStates(result *backend.Result) {
	start, out := time.Now(), &result.Output
	r.state = playing
	r.tick++
	r.view.Set(proto.State{Tick: r.tick, TickMicros: r.tickMicros, Players: out.Players, Coins: out.Coins})
	for _, s := range r.seats {
		if s.client != nil && s.client.state != joining {
			r.sendState(s.id, s.client, out.Messages)
		}
	}
	work := result.Step + time.Since(start)
	roundedUp := (min(work, time.Hour) + time.Microsecond - 1).Microseconds()
	r.tickMicros = uint32(max(1, roundedUp))
	r.config.Monitor.Ticked(work)
}

func (r *Room) sendState(id uint16, c *client, messages []game.Message) {
	scratch := r.phase.Scratch()
	frames := c.appendMissed((*scratch)[:0])
	count := len(r.posted.departures)
	for _, m := range messages {
		if m.To == game.Everyone || m.To == id {
			frames = append(frames, m.Frame...)
			count++
		}
	}
	for _, m := range r.posted.departures {
		frames = m.Append(frames)
	}
	if !r.game.EventDriven {
		frames = c.conn.AppendProbe(frames)
		frames = r.view.Append(frames, &c.view, id, c.ack)
	}
	*scratch = frames
	if len(frames) > 0 {
		c.write(frames, count)
	}
}
