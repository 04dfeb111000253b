package matches

import (
	"slices"
	"testing"

	"github.com/arena/arena/proto"
)

func TestEqualScoresShareAPlace(t *testing.T) {
	for _, c := range []struct {
		scores []uint16
		places []int
		winner string
	}{
		{[]uint16{0, 0}, []int{1, 1}, "(a draw)"},
		{[]uint16{5, 5, 2}, []int{1, 1, 3}, "(a draw)"},
		{[]uint16{5, 2, 2}, []int{1, 2, 2}, "a"},
		{[]uint16{0}, []int{1}, "a"},
	} {
		var standings []proto.Standing
		for i, score := range c.scores {
			standings = append(standings, proto.Standing{Name: string(rune('a' + i)), Score: score})
		}
		if !slices.Equal(places(standings), c.places) || winner(standings) != c.winner {
			t.Errorf("%v: got %v and %q", c.scores, places(standings), winner(standings))
		}
	}
}
