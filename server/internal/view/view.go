// Package view encodes a room's state as each client sees it: the whole room or
// what is near, in full or as a delta. It allocates nothing once it is warm.
package view

import (
	"cmp"
	"slices"

	"github.com/arena/arena/proto"
)

// Room holds one room's current state.
type Room struct {
	// Radius is how far a player sees. At 0 everyone sees everything.
	Radius int

	state   proto.State
	encoded []byte // state, once a client has needed it whole
	grid    grid
	near    proto.State
}

// Client is what one connection has been sent. The zero value gets full states.
type Client struct {
	deltas bool
	based  bool // whether base was sent
	base   proto.State
}

// SetDeltas turns deltas on or off. Either way, the next state is a full one.
func (c *Client) SetDeltas(on bool) { c.deltas, c.based = on, false }

// Set makes state current. Its players are in ascending order of id, and its slices are borrowed.
func (r *Room) Set(state proto.State) {
	r.state, r.encoded = state, r.encoded[:0]
	if r.Radius > 0 {
		r.grid.fill(state.Players, r.Radius)
	}
}

// Append adds to dst the State or Delta frame for c, who plays id.
func (r *Room) Append(dst []byte, c *Client, id uint16, ack uint32) []byte {
	seen := r.seenBy(id)
	seen.Ack = ack
	switch {
	case c.based:
		dst = seen.AppendDelta(dst, &c.base)
	case seen != &r.state:
		dst = seen.Append(dst)
	default:
		if len(r.encoded) == 0 {
			r.encoded = seen.Append(r.encoded)
		}
		proto.SetAck(r.encoded, ack)
		dst = append(dst, r.encoded...)
	}
	if c.deltas {
		c.based, c.base.Tick, c.base.Ack = true, seen.Tick, ack
		c.base.Players = append(c.base.Players[:0], seen.Players...)
		c.base.Coins = append(c.base.Coins[:0], seen.Coins...)
	}
	return dst
}

// seenBy returns what a player sees. One whom the game gives no body sees everything.
func (r *Room) seenBy(id uint16) *proto.State {
	if r.Radius == 0 {
		return &r.state
	}
	i, found := slices.BinarySearchFunc(r.state.Players, id, func(p proto.Player, id uint16) int { return cmp.Compare(p.ID, id) })
	if !found {
		return &r.state
	}
	sight := circle{int(r.state.Players[i].X), int(r.state.Players[i].Y), r.Radius}
	r.near.Tick, r.near.TickMicros = r.state.Tick, r.state.TickMicros
	r.near.Players = r.grid.appendWithin(r.near.Players[:0], sight)
	r.near.Coins = r.near.Coins[:0]
	for _, c := range r.state.Coins {
		if sight.holds(c.X, c.Y) {
			r.near.Coins = append(r.near.Coins, c)
		}
	}
	return &r.near
}
