package native

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/proto"
)

// The wanderer's own measures.
const (
	moveToBroadcast = "move_to_broadcast" // from a Move's planned time to the Moved that everyone is sent
	missedMessages  = "missed"
)

const (
	maxOpenMoves = 1024
	// A move that is still unanswered at the end counts only once it is this old.
	moveTimeout = 250 * time.Millisecond
)

// NewWanderer returns the driver for one session of a bot that walks the MUD at random.
func (f *Factory) NewWanderer(session *swarm.Session) swarm.Driver {
	session.Room = cmp.Or(session.Room, "mud/")
	d := f.newDriver(session)
	d.game = &wanderer{driver: d, heading: proto.TownSquare, places: map[uint16]proto.Place{}}
	return d
}

type wanderer struct {
	*driver
	heading proto.Place // where it will be once its open moves are through
	open    []openMove
	places  map[uint16]proto.Place // of everyone
	lost    bool                   // it has missed messages, so its open moves may have been among them
}

type openMove struct {
	to      proto.Place
	planned time.Duration
}

func (w *wanderer) welcomed(at time.Duration) {
	w.session.JoinedWithoutStates(w.welcome.Room, at)
	_ = w.session.Meter.Count(missedMessages, 0) // so that it can be required to stay 0
}

func (w *wanderer) keepAlive() { send(w.driver, proto.KeepAlive{}) }

// input moves on the plan, without waiting for earlier moves: a slow server must not get less load.
func (w *wanderer) input(int64) {
	if len(w.open) == maxOpenMoves {
		w.keepAlive()
		return
	}
	exits := w.heading.Exits()
	w.heading = exits[w.session.Random.IntN(len(exits))]
	w.open = append(w.open, openMove{to: w.heading, planned: w.session.InputPlanned()})
	send(w.driver, proto.Move{To: w.heading})
}

func (w *wanderer) stop() {
	for now := w.session.Now(); len(w.open) > 0 && now-w.open[0].planned > moveTimeout; {
		w.closeMove(now)
	}
}

func (w *wanderer) closeMove(at time.Duration) {
	_ = w.session.RecordRoundTrip(moveToBroadcast, at-w.open[0].planned, at) // the name is a valid one
	w.open = slices.Delete(w.open, 0, 1)
}

func (w *wanderer) handle(frame proto.Frame, at time.Duration) error {
	switch frame.Type {
	case proto.TypeMoved:
		return decoded(frame, func(m proto.Moved) { w.moved(m, at) })
	case proto.TypeEntered:
		return decoded(frame, func(m proto.Entered) { w.places[m.Walker.ID] = m.Walker.Place })
	case proto.TypePlayerLeft:
		return decoded(frame, func(m proto.PlayerLeft) { delete(w.places, m.ID) })
	case proto.TypeRoster:
		return decoded(frame, func(m proto.Roster) {
			clear(w.places)
			for _, walker := range m.Walkers {
				w.places[walker.ID] = walker.Place
			}
		})
	case proto.TypeMissed:
		return decoded(frame, func(m proto.Missed) {
			w.lost = true
			_ = w.session.Meter.Count(missedMessages, int64(m.Count))
		})
	case proto.TypeRefused:
		return decoded(frame, func(m proto.Refused) {
			w.session.Meter.Violation("a legal move that was refused", w.session.Secrets.Hide(m.Text), at)
		})
	default:
		return nil
	}
}

func (w *wanderer) moved(m proto.Moved, at time.Duration) {
	if from, known := w.places[m.ID]; !known || !slices.Contains(from.Exits(), m.To) {
		w.session.Meter.Violation("a move without an exit", fmt.Sprintf("player %d went to %s", m.ID, m.To), at)
	}
	w.places[m.ID] = m.To
	if m.ID != w.welcome.ID {
		return
	}
	answered := slices.IndexFunc(w.open, func(move openMove) bool { return move.to == m.To })
	if answered != 0 && !w.lost {
		w.session.Meter.Violation("a move that the bot did not ask for", "to "+m.To.String(), at)
	}
	for range answered + 1 {
		w.closeMove(at)
	}
}

// decoded calls use with a frame's message, if that is well formed.
func decoded[M any, P interface {
	*M
	Decode([]byte) error
}](frame proto.Frame, use func(M)) error {
	var message M
	err := P(&message).Decode(frame.Body)
	if err == nil {
		use(message)
	}
	return err
}
