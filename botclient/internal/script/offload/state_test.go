package offload_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/arena/arena/botclient/internal/script/field"
	"github.com/arena/arena/botclient/internal/script/offload"
)

// BenchmarkReadState reads the state of a room of 20, which is 1.3 KB as JSON.
func BenchmarkReadState(b *testing.B) {
	var players []any
	for id := range 20 {
		x, y := 400.25+float64(id), 100.5+12.75*float64(id)
		players = append(players, map[string]any{"id": id, "name": fmt.Sprint("visitor", id), "x": x, "y": y, "energy": 250})
	}
	state := map[string]any{"room": "room-1", "tick": 1234, "ack": 1200, "seat": 3, "players": players}
	text, _ := json.Marshal(state)
	packed, _ := msgp.AppendIntf(nil, state)
	for codec, message := range map[field.Codec][]byte{field.JSON(): text, field.MessagePack(): packed} {
		rule := offload.StateRule{
			Filter: offload.Filter{Codec: codec}, Tick: offload.Path{Steps: field.Split("tick")}, Ack: offload.Path{Steps: field.Split("ack")},
		}
		b.Run(codec.Name(), func(b *testing.B) {
			for b.Loop() {
				if got, _, _ := rule.Read(message, false); got.Tick != 1234 || got.Ack != 1200 {
					b.Fatalf("got %+v", got)
				}
			}
		})
	}
}
