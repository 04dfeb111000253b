package proto_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/arena/arena/proto"
)

// A client finds the states in a server's stream, however reads have cut it.
func Example() {
	stream := proto.Welcome{ID: 1, TickRate: 20, Width: 1000, Height: 1000}.Append(nil)
	stream = proto.State{Tick: 7, Players: []proto.Player{{ID: 1, X: 40, Y: 60}}}.Append(stream)

	var state proto.State
	handle := func(frame proto.Frame) error {
		if frame.Type != proto.TypeState {
			return nil // a client skips what it does not know
		}
		return state.Decode(frame.Body)
	}
	framer := proto.Framer{Limit: proto.MaxServerFrame}
	for read := range slices.Chunk(stream, 5) {
		if err := framer.Feed(read, handle); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("tick %d: %+v\n", state.Tick, state.Players)
	// Output: tick 7: [{ID:1 X:40 Y:60 Score:0}]
}
