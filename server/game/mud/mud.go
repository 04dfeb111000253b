// Package mud is a small event-driven game: players walk among nine places and
// hear of each other's moves. The map is [proto.Place].
package mud

import (
	"fmt"
	"slices"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

const (
	tickRate = 50  // a move waits for the next step, so steps are frequent
	roomSize = 256 // a Roster of the longest names still fits a frame
)

// Definition defines "mud".
func Definition() game.Definition {
	return game.Definition{
		Name: "mud", TickRate: tickRate, RoomSize: roomSize, Width: 3, Height: 3,
		Takes: []proto.Type{proto.TypeMove}, EventDriven: true,
		New: func(game.Setup) game.Game { return &world{} },
	}
}

type world struct{ walkers []proto.Walker }

// Step sends snapshots before any news, so that nobody hears of a player whom they do not know.
func (w *world) Step(events []game.Event, out *game.Output) {
	for _, e := range events {
		if e.Kind == game.Joined {
			w.walkers = append(w.walkers, proto.Walker{ID: e.Player, Place: proto.TownSquare, Name: e.Name})
		}
	}
	for _, e := range events {
		if e.Kind == game.Joined || e.Kind == game.Lagged {
			out.Send(e.Player, proto.Roster{Walkers: w.walkers})
		}
	}
	for _, e := range events {
		i := slices.IndexFunc(w.walkers, func(v proto.Walker) bool { return v.ID == e.Player })
		switch {
		case i < 0:
		case e.Kind == game.Joined:
			out.Send(game.Everyone, proto.Entered{Walker: w.walkers[i]})
		case e.Kind == game.Left:
			w.walkers = slices.Delete(w.walkers, i, i+1)
		case e.Kind == game.Sent:
			walk(&w.walkers[i], e.Message.Body, out)
		}
	}
}

func walk(walker *proto.Walker, body []byte, out *game.Output) {
	var move proto.Move
	if move.Decode(body) != nil || !slices.Contains(walker.Place.Exits(), move.To) {
		out.Send(walker.ID, proto.Refused{Type: proto.TypeMove, Text: fmt.Sprintf("no exit leads from %s to %s", walker.Place, move.To)})
		return
	}
	walker.Place = move.To
	out.Send(game.Everyone, proto.Moved{ID: walker.ID, To: move.To})
}
