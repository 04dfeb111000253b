package view

import (
	"math/bits"
	"slices"

	"github.com/arena/arena/proto"
)

// maxCellsAcross keeps the grid small when the radius is tiny against the map.
const maxCellsAcross = 64

type circle struct{ x, y, radius int }

func (c circle) holds(x, y uint16) bool {
	dx, dy, radius := int64(x)-int64(c.x), int64(y)-int64(c.y), int64(c.radius)
	return dx*dx+dy*dy <= radius*radius
}

// grid sorts players into square cells at least one radius wide, so that a
// search looks into nine of them at most.
type grid struct {
	players      []proto.Player
	cell, across int
	first        []int    // for each cell, 1 + the index of a player in it, or 0
	next         []int    // for each player, the same for another in its cell
	found        []uint64 // a bit for each player, which gives them back in order without a sort
}

func (g *grid) fill(players []proto.Player, radius int) {
	extent := 0
	for _, p := range players {
		extent = max(extent, int(p.X), int(p.Y))
	}
	g.players, g.cell = players, max(radius, extent/maxCellsAcross+1)
	g.across = extent/g.cell + 1
	g.first, g.next = zeroed(g.first, g.across*g.across), zeroed(g.next, len(players))
	for i, p := range players {
		cell := int(p.Y)/g.cell*g.across + int(p.X)/g.cell
		g.next[i], g.first[cell] = g.first[cell], i+1
	}
}

// appendWithin adds the players in c to dst, in the order that fill got them.
func (g *grid) appendWithin(dst []proto.Player, c circle) []proto.Player {
	g.found = zeroed(g.found, len(g.players)/64+1)
	for row := max(0, c.y/g.cell-1); row <= min(c.y/g.cell+1, g.across-1); row++ {
		for column := max(0, c.x/g.cell-1); column <= min(c.x/g.cell+1, g.across-1); column++ {
			for i := g.first[row*g.across+column] - 1; i >= 0; i = g.next[i] - 1 {
				if p := g.players[i]; c.holds(p.X, p.Y) {
					g.found[i/64] |= 1 << (i % 64)
				}
			}
		}
	}
	for i, word := range g.found {
		for ; word != 0; word &= word - 1 {
			dst = append(dst, g.players[i*64+bits.TrailingZeros64(word)])
		}
	}
	return dst
}

func zeroed[T int | uint64](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
