package view

import (
	"flag"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/arena/arena/proto"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// visible is the definition of a view, with no grid.
func visible(s proto.State, me proto.Player, radius int) proto.State {
	far := func(x, y uint16) bool {
		return radius > 0 && math.Pow(float64(x)-float64(me.X), 2)+math.Pow(float64(y)-float64(me.Y), 2) > float64(radius*radius)
	}
	s.Players = slices.DeleteFunc(slices.Clone(s.Players), func(p proto.Player) bool { return far(p.X, p.Y) })
	s.Coins = slices.DeleteFunc(slices.Clone(s.Coins), func(c proto.Coin) bool { return far(c.X, c.Y) })
	return s
}

// nextState lets players come, go, walk, jump and score, and coins change.
func nextState(t *rapid.T, players map[uint16]proto.Player, side uint16) proto.State {
	place := rapid.Uint16Range(0, side)
	for _, id := range rapid.SliceOfN(rapid.Uint16Range(1, 200), 0, 150).Draw(t, "ids") {
		p, present := players[id]
		switch action := rapid.IntRange(0, 9).Draw(t, "action"); {
		case !present || action == 9:
			players[id] = proto.Player{ID: id, X: place.Draw(t, "x"), Y: place.Draw(t, "y"), Score: uint16(action)}
		case action == 8:
			delete(players, id)
		default:
			stride := rapid.IntRange(-1<<action-1, 1<<action+1)
			p.X, p.Y = p.X+uint16(stride.Draw(t, "dx")), p.Y+uint16(stride.Draw(t, "dy"))
			players[id] = p
		}
	}
	s := proto.State{Tick: rapid.Uint32().Draw(t, "tick"), TickMicros: rapid.Uint32().Draw(t, "micros")}
	for _, id := range slices.Sorted(maps.Keys(players)) {
		s.Players = append(s.Players, players[id])
	}
	for _, x := range rapid.SliceOfN(place, 0, 6).Draw(t, "coins") {
		s.Coins = append(s.Coins, proto.Coin{X: x, Y: x / 2})
	}
	return s
}

func TestAClientsViewAlwaysEqualsTheFullState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		room := Room{Radius: rapid.SampledFrom([]int{0, 1, 30, 113, 5000}).Draw(t, "radius")}
		side := rapid.SampledFrom([]uint16{50, 1000, math.MaxUint16}).Draw(t, "side")
		players, clients, views := map[uint16]proto.Player{}, make([]Client, 201), make([]proto.State, 201)
		for range 12 {
			state := nextState(t, players, side)
			room.Set(state)
			for _, me := range state.Players {
				if n := rapid.IntRange(0, 7).Draw(t, "subscribe"); n < 2 {
					clients[me.ID].SetDeltas(n == 0)
				}
				state.Ack = rapid.Uint32().Draw(t, "ack")
				got, want := &views[me.ID], visible(state, me, room.Radius)
				frame, decode := room.Append(nil, &clients[me.ID], me.ID, state.Ack), got.Decode
				if proto.Type(frame[2]) == proto.TypeDelta {
					decode = got.ApplyDelta
				}
				if err := decode(frame[3:]); err != nil || !slices.Equal(got.Append(nil), want.Append(nil)) {
					t.Fatalf("player %d sees %+v, %v; want %+v", me.ID, got, err, want)
				}
			}
		}
	})
}

func BenchmarkRoomOf500(b *testing.B) {
	var state proto.State
	for i := range uint32(500) {
		state.Players = append(state.Players, proto.Player{ID: uint16(i + 1), X: uint16(i * 7919 % 1000), Y: uint16(i * i * 31 % 997)})
	}
	room, clients := Room{Radius: 115}, make([]Client, len(state.Players))
	var frame []byte
	for b.Loop() {
		room.Set(state)
		for i := range clients {
			clients[i].deltas = true
			frame = room.Append(frame[:0], &clients[i], uint16(i+1), 0)
		}
	}
}
