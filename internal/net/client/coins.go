package client

import (
	"math"

	"github.com/arena/arena/proto"
)

// Find returns the player with this id, if the state lists it.
func Find(state proto.State, id uint16) (proto.Player, bool) {
	for _, p := range state.Players {
		if p.ID == id {
			return p, true
		}
	}
	return proto.Player{}, false
}

// Chase returns the keys that take a player toward the nearest coin, or none if there is no coin.
func Chase(me proto.Player, coins []proto.Coin) proto.Keys {
	var dx, dy int
	nearest := math.MaxInt
	for _, coin := range coins {
		x, y := int(coin.X)-int(me.X), int(coin.Y)-int(me.Y)
		if x*x+y*y < nearest {
			dx, dy, nearest = x, y, x*x+y*y
		}
	}
	return toward(dx, proto.Left, proto.Right) | toward(dy, proto.Up, proto.Down)
}

func toward(distance int, back, forth proto.Keys) proto.Keys {
	const closeEnough = 5 // half a step, or the player would swing to and fro
	switch {
	case distance < -closeEnough:
		return back
	case distance > closeEnough:
		return forth
	default:
		return 0
	}
}
