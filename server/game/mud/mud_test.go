package mud_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/game/mud"
)

func move(to proto.Place) game.Event {
	return game.Event{Kind: game.Sent, Player: 1, Message: proto.Frame{Type: proto.TypeMove, Body: []byte{byte(to)}}}
}

func TestExitsJoinOrthogonalNeighbours(t *testing.T) {
	for from, want := range [][]proto.Place{{1, 3}, {0, 2, 4}, {1, 5}, {0, 4, 6}, {1, 3, 5, 7}, {2, 4, 8}, {3, 7}, {4, 6, 8}, {5, 7}, nil} {
		if got := proto.Place(from).Exits(); !slices.Equal(got, want) {
			t.Errorf("%s leads to %v, want %v", proto.Place(from), got, want)
		}
	}
}

func TestANewcomersFirstMessageIsItsRoster(t *testing.T) {
	var out game.Output
	mud.Definition().New(game.Setup{}).Step([]game.Event{{Kind: game.Joined, Player: 1}, move(1), {Kind: game.Joined, Player: 2}}, &out)
	first := slices.IndexFunc(out.Messages, func(m game.Message) bool { return m.To != 1 })
	if m := out.Messages[first]; m.To != 2 || proto.Type(m.Frame[2]) != proto.TypeRoster {
		t.Errorf("got %+v", m)
	}
}

func Example() {
	world := mud.Definition().New(game.Setup{})
	world.Step([]game.Event{{Kind: game.Joined, Player: 1, Name: "Ada"}}, &game.Output{})
	var out game.Output
	world.Step([]game.Event{move(8), move(200)}, &out)
	for _, m := range out.Messages {
		var refused proto.Refused
		if refused.Decode(m.Frame[3:]) == nil {
			fmt.Println(refused.Text)
		}
	}
	// Output:
	// no exit leads from Town Square to Graveyard
	// no exit leads from Town Square to place 200
}
