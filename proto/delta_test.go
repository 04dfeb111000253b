package proto_test

import (
	"bytes"
	"cmp"
	"slices"
	"testing"

	"github.com/arena/arena/proto"
)

// stateOf reads any bytes as a state, with ids and places close enough for deltas to hold moves.
func stateOf(data []byte) (s proto.State) {
	for b := range slices.Chunk(data[:min(len(data), 4000)/4*4], 4) {
		s.Tick, s.Ack = s.Tick<<8|uint32(b[1]), s.Ack<<8|uint32(b[2])
		x, y := uint16(int8(b[1])), uint16(b[2])
		if b[3] >= 0xf0 {
			s.Coins = append(s.Coins, proto.Coin{X: x, Y: y})
		} else {
			s.Players = append(s.Players, proto.Player{ID: uint16(b[0]), X: x, Y: y, Score: uint16(b[3] >> 6)})
		}
	}
	slices.SortFunc(s.Players, func(a, b proto.Player) int { return cmp.Compare(a.ID, b.ID) })
	s.Players = slices.CompactFunc(s.Players, func(a, b proto.Player) bool { return a.ID == b.ID })
	return s
}

// FuzzDelta holds that a delta leads from any state to any other. FuzzEveryDecoder tries damaged ones.
func FuzzDelta(f *testing.F) {
	f.Add(unhex("01101000 02202000 003030f0"), unhex("01171000 03202040 003031f0 000101f0"))
	f.Add(unhex("0100ff00 02000000"), unhex("01007f00 02008000"))
	f.Fuzz(func(t *testing.T, before, after []byte) {
		from, to := stateOf(before), stateOf(after)
		if err := from.ApplyDelta(to.AppendDelta(nil, &from)[3:]); err != nil || !bytes.Equal(from.Append(nil), to.Append(nil)) {
			t.Fatalf("got %+v, %v; want %+v", from, err, to)
		}
	})
}
