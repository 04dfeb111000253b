package record

import (
	"reflect"
	"testing"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

func sample() (m Match, steps [][]game.Event) {
	steps = make([][]game.Event, 400)
	steps[0] = []game.Event{{Kind: game.Joined, Player: 300, Name: "Ada"}, {Kind: game.Pressed, Player: 300, Keys: proto.Up}}
	steps[1] = []game.Event{{Kind: game.Sent, Player: 1, Message: proto.Frame{Type: proto.TypeCommand, Body: make([]byte, 1000)}}}
	steps[390] = []game.Event{{Kind: game.Unattended, Player: 1}, {Kind: game.Left, Player: 1, Reason: proto.ReasonIdle}}
	for _, events := range steps {
		m.AddStep(events)
	}
	return m, steps
}

func TestEventsComeBackInTheirSteps(t *testing.T) {
	m, want := sample()
	var got [][]game.Event
	err := m.EachStep(func(events []game.Event) error {
		got = append(got, append([]game.Event(nil), events...))
		return nil
	})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzEachStep(f *testing.F) {
	m, _ := sample()
	for _, size := range []int{1, 4, 7, 20, len(m.Events)} {
		f.Add(m.Events[:size])
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		m, steps := Match{Steps: 400, Events: log}, 0
		if err := m.EachStep(func([]game.Event) error { steps++; return nil }); err == nil && steps != m.Steps {
			t.Errorf("%d steps", steps)
		}
	})
}
