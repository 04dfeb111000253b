// Package coins is the game in which players run about a square and pick up coins.
//
// It uses integers only, so a match replays bit for bit on any processor.
package coins

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

const (
	side        = 1000 // units, both edges included
	reach       = 20   // units from a player to a coin that it takes
	dropInCoins = 10

	// A unit is 1000 × the tick rate grains, so that a step is the same whole
	// number of grains at any rate: 200 units a second, or that over √2 on each axis.
	grainsPerHertz = 1000
	straightStep   = 200_000
	diagonalStep   = 141_421
)

// DropIn defines "coins": an endless game that players enter and leave at will.
func DropIn() game.Definition {
	return game.Definition{Name: "coins", Width: side, Height: side, New: func(setup game.Setup) game.Game {
		return newWorld(setup, dropInCoins, 0)
	}}
}

// Match defines "match": the same game against the clock, with the host's settings.
func Match() game.Definition {
	return game.Definition{Name: "match", Width: side, Height: side, Match: true, New: func(setup game.Setup) game.Game {
		return newWorld(setup, int(setup.Settings.Coins), int(setup.Settings.Seconds)*setup.TickRate)
	}}
}

// point is a position in grains.
type point struct{ x, y int64 }

type player struct {
	id, score uint16
	keys      proto.Keys
	at        point
}

type world struct {
	random    *rand.PCG
	unit      int64    // in grains
	players   []player // in order of joining
	coins     []point
	ticksLeft int // 0 in an endless game
}

func newWorld(setup game.Setup, coins, ticks int) *world {
	w := &world{random: rand.NewPCG(setup.Seed, 0), unit: grainsPerHertz * int64(setup.TickRate), ticksLeft: ticks}
	for range coins {
		w.coins = append(w.coins, w.anywhere())
	}
	return w
}

func (w *world) Step(events []game.Event, out *game.Output) {
	for _, e := range events {
		w.apply(e)
	}
	for i := range w.players {
		w.move(&w.players[i])
	}
	for i, coin := range w.coins {
		if taker := w.nearest(coin); taker != nil {
			taker.score = min(taker.score, math.MaxUint16-1) + 1
			w.coins[i] = w.anywhere()
		}
	}
	for _, p := range w.players {
		out.Players = append(out.Players, proto.Player{ID: p.id, X: w.round(p.at.x), Y: w.round(p.at.y), Score: p.score})
	}
	for _, c := range w.coins {
		out.Coins = append(out.Coins, proto.Coin{X: w.round(c.x), Y: w.round(c.y)})
	}
	if w.ticksLeft > 0 {
		w.ticksLeft--
		out.Over = w.ticksLeft == 0
	}
}

func (w *world) apply(e game.Event) {
	i := slices.IndexFunc(w.players, func(p player) bool { return p.id == e.Player })
	switch {
	case e.Kind == game.Joined:
		w.players = append(w.players, player{id: e.Player, at: w.anywhere()})
	case i < 0:
	case e.Kind == game.Left:
		w.players = slices.Delete(w.players, i, i+1)
	case e.Kind == game.Pressed:
		w.players[i].keys = e.Keys
	case e.Kind == game.Unattended:
		w.players[i].keys = 0
	}
}

func (w *world) move(p *player) {
	dx, dy := axis(p.keys, proto.Left, proto.Right), axis(p.keys, proto.Up, proto.Down)
	step := int64(straightStep)
	if dx != 0 && dy != 0 {
		step = diagonalStep
	}
	p.at.x = max(0, min(p.at.x+dx*step, side*w.unit))
	p.at.y = max(0, min(p.at.y+dy*step, side*w.unit))
}

func axis(held, less, more proto.Keys) (direction int64) {
	if held&less != 0 {
		direction--
	}
	if held&more != 0 {
		direction++
	}
	return direction
}

// nearest returns who takes coin, if anyone. A tie goes to whoever joined first.
func (w *world) nearest(coin point) (taker *player) {
	best := reach*reach*w.unit*w.unit + 1
	for i, p := range w.players {
		dx, dy := p.at.x-coin.x, p.at.y-coin.y
		if squared := dx*dx + dy*dy; squared < best {
			best, taker = squared, &w.players[i]
		}
	}
	return taker
}

// anywhere draws straight from PCG, whose output is fixed for a seed.
func (w *world) anywhere() point {
	coordinate := func() int64 { return int64(w.random.Uint64()%(side+1)) * w.unit }
	return point{coordinate(), coordinate()}
}

func (w *world) round(grains int64) uint16 { return uint16((grains + w.unit/2) / w.unit) }
