package coins

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

// staged returns a world with no coins, and players 1, 2... at the given places, in units.
func staged(rate int, places ...point) *world {
	w := newWorld(game.Setup{TickRate: rate}, 0, 0)
	for i, at := range places {
		w.players = append(w.players, player{id: uint16(i + 1), at: point{at.x * w.unit, at.y * w.unit}})
	}
	return w
}

func run(g game.Game, steps int, first ...game.Event) (out game.Output) {
	for range steps {
		out = game.Output{}
		g.Step(first, &out)
		first = nil
	}
	return out
}

func press(keys proto.Keys) game.Event { return game.Event{Kind: game.Pressed, Player: 1, Keys: keys} }

func TestASecondOfMovementAtAnyRate(t *testing.T) {
	for keys, want := range map[proto.Keys][2]uint16{
		0: {500, 500}, proto.Up: {500, 300}, proto.Down: {500, 700}, proto.Left: {300, 500}, proto.Right: {700, 500},
		proto.Up | proto.Right: {641, 359}, proto.Left | proto.Right: {500, 500}, proto.Left | proto.Right | proto.Down: {500, 700},
	} {
		for _, rate := range []int{1, 20, 60, 255} {
			if p := run(staged(rate, point{500, 500}), rate, press(keys)).Players[0]; [2]uint16{p.X, p.Y} != want {
				t.Errorf("keys %04b at %d Hz lead to %+v, want %v", keys, rate, p, want)
			}
		}
	}
}

func TestWallsStopAPlayer(t *testing.T) {
	if p := run(staged(20, point{3, 997}), 5, press(proto.Left|proto.Down)).Players[0]; p.X != 0 || p.Y != 1000 {
		t.Errorf("got %+v", p)
	}
}

func TestAnUnattendedBodyStandsStill(t *testing.T) {
	w := staged(20, point{500, 500})
	run(w, 1, press(proto.Right))
	if p := run(w, 9, game.Event{Kind: game.Unattended, Player: 1}).Players[0]; p.X != 510 {
		t.Errorf("got %+v", p)
	}
}

func TestOneCoinGoesToOnePlayer(t *testing.T) {
	for name, test := range map[string]struct {
		first, second point
		scores        [2]uint16
	}{
		"out of reach":  {point{521, 500}, point{515, 515}, [2]uint16{0, 0}},
		"just in reach": {point{0, 0}, point{512, 516}, [2]uint16{0, 1}},
		"the nearer":    {point{510, 500}, point{500, 509}, [2]uint16{0, 1}},
		"a tie":         {point{510, 500}, point{490, 500}, [2]uint16{1, 0}},
	} {
		w := staged(20, test.first, test.second)
		w.coins = []point{{500 * w.unit, 500 * w.unit}}
		out := run(w, 1)
		moved := out.Coins[0] != proto.Coin{X: 500, Y: 500}
		if [2]uint16{out.Players[0].Score, out.Players[1].Score} != test.scores || moved != (test.scores != [2]uint16{}) {
			t.Errorf("%s: got %+v", name, out)
		}
	}
}

func TestAScoreDoesNotWrap(t *testing.T) {
	w := staged(20, point{})
	w.players[0].score, w.coins = math.MaxUint16-1, []point{{}, {}, {}}
	if score := run(w, 1).Players[0].Score; score != math.MaxUint16 {
		t.Errorf("got %d", score)
	}
}

func TestTheSeedDecidesEverything(t *testing.T) {
	coins := func(seed uint64) []proto.Coin {
		return run(DropIn().New(game.Setup{Seed: seed, TickRate: 20}), 100, game.Event{Kind: game.Joined, Player: 1}, press(proto.Up)).Coins
	}
	if len(coins(1)) != 10 || !slices.Equal(coins(1), coins(1)) || slices.Equal(coins(1), coins(2)) {
		t.Error(coins(1), coins(1), coins(2))
	}
}

func ExampleMatch() {
	g := Match().New(game.Setup{Seed: 7, TickRate: 2, Settings: proto.Settings{Seconds: 1, Coins: 1}})
	for _, e := range []game.Event{{Kind: game.Joined, Player: 1}, {Kind: game.Pressed, Player: 1, Keys: proto.Left}} {
		var out game.Output
		g.Step([]game.Event{e}, &out)
		fmt.Println(out.Players, out.Over)
	}
	// Output:
	// [{1 478 821 0}] false
	// [{1 378 821 0}] true
}
