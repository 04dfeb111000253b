package native

import (
	"fmt"
	"math"
	"strings"

	"github.com/arena/arena/proto"
)

// playsCoins tells by a room's name whether it has the coin game's rules of movement.
func playsCoins(room string) bool {
	game, _, named := strings.Cut(room, "/")
	return !named || game == "coins" || game == "match"
}

// steering holds the server to its acks: a key that it says it has applied must move the bot that way.
type steering struct {
	applies bool
	keys    [64]proto.Keys // by seq
	newest  uint32         // the last seq that was sent

	known bool // the fields below hold the previous state
	ack   uint32
	x, y  axis
}

// axis follows one coordinate since the bot last moved along it.
type axis struct {
	position  uint16
	tick      uint32
	direction int
}

func (s *steering) sent(input proto.Input) {
	// An input that was skipped for being late left the keys as they were.
	held := s.keys[s.newest%uint32(len(s.keys))]
	for skipped := range min(input.Seq-s.newest, uint32(len(s.keys))) {
		s.keys[(input.Seq-skipped)%uint32(len(s.keys))] = held
	}
	s.keys[input.Seq%uint32(len(s.keys))] = input.Keys
	s.newest = input.Seq
}

func (s *steering) forget() { s.known = false }

// check says what is wrong with the bot's place in a state, if anything. step is how far a player moves in a tick.
// It speaks once for each session, since one such fault is all that a verdict needs.
func (s *steering) check(me proto.Player, state *proto.State, step float64) (problem string) {
	if !s.applies {
		return ""
	}
	dx, dy := s.heldThroughout(state.Ack)
	before := s.ack
	fromX, fromY := s.x.position, s.y.position
	followsX := s.x.follows(dx, me.X, state.Tick, step)
	followsY := s.y.follows(dy, me.Y, state.Tick, step)
	s.known, s.ack = true, state.Ack
	if followsX && followsY {
		return ""
	}
	s.applies = false
	return fmt.Sprintf("with inputs %d to %d acked, which all head (%+d, %+d), player %d went from (%d, %d) to (%d, %d)",
		before, state.Ack, dx, dy, me.ID, fromX, fromY, me.X, me.Y)
}

// heldThroughout returns the direction on each axis that all inputs since the previous state's ack share, or 0.
// It takes in one input on either side, for a server whose ack is a moment ahead of its step or behind it.
func (s *steering) heldThroughout(ack uint32) (dx, dy int) {
	if !s.known || s.ack == 0 || ack < s.ack || ack > s.newest || s.newest-s.ack >= uint32(len(s.keys)) {
		return 0, 0
	}
	all, some := ^proto.Keys(0), proto.Keys(0)
	for seq := s.ack; seq <= min(ack+1, s.newest); seq++ {
		keys := s.keys[seq%uint32(len(s.keys))]
		all &= keys
		some |= keys
	}
	direction := func(back, forth proto.Keys) int {
		switch {
		case all&forth != 0 && some&back == 0:
			return +1
		case all&back != 0 && some&forth == 0:
			return -1
		default:
			return 0
		}
	}
	return direction(proto.Left, proto.Right), direction(proto.Up, proto.Down)
}

// follows reports whether a new position fits a direction. Rounding and walls may keep it still.
func (a *axis) follows(direction int, position uint16, tick uint32, step float64) bool {
	moved := (int(position) - int(a.position)) * direction
	atWall := (direction < 0 && position == 0) || (direction > 0 && position >= arenaSize)
	if direction == 0 || direction != a.direction || moved != 0 || atWall {
		*a = axis{position: position, tick: tick, direction: direction}
		return moved >= 0
	}
	const beyondRounding = 2
	return float64(tick-a.tick)*step/math.Sqrt2 < beyondRounding
}
