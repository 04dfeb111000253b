//go:build linux

package main

import (
	"math"

	"github.com/arena/arena/proto"
)

const (
	fieldSize = 1000
	step      = 200.0 / tickRate

	// Where a State frame has the position of its first player, and how far on that of the next.
	firstPosition = 19
	playerSize    = 8
)

// player is as much of the game as arena's bots insist on: an acked key moves them that way.
type player struct {
	offset int // of its position in a State frame
	keys   proto.Keys
	x, y   float64
}

func newPlayer(id uint16) player {
	return player{offset: firstPosition + playerSize*int(id-1), x: fieldSize / 2, y: fieldSize / 2}
}

// move takes one step, and returns the position as a State has it.
func (p *player) move() uint32 {
	dx := p.held(proto.Right) - p.held(proto.Left)
	dy := p.held(proto.Down) - p.held(proto.Up)
	scale := step / max(1, math.Sqrt(dx*dx+dy*dy))
	p.x = min(max(p.x+dx*scale, 0), fieldSize)
	p.y = min(max(p.y+dy*scale, 0), fieldSize)
	return uint32(math.Round(p.x))<<16 | uint32(math.Round(p.y))
}

func (p *player) held(key proto.Keys) float64 {
	if p.keys&key == 0 {
		return 0
	}
	return 1
}
