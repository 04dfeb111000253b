package proto_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/proto"
)

type codec interface {
	proto.Message
	Decode(body []byte) error
}

var (
	specState = proto.State{
		Tick: 100, Ack: 7, TickMicros: 250,
		Players: []proto.Player{{ID: 2, X: 500, Y: 300, Score: 3}}, Coins: []proto.Coin{{X: 10, Y: 990}},
	}
	specSettings = proto.Settings{Seconds: 30, Coins: 5}
	specWalker   = proto.Walker{ID: 2, Place: proto.TownSquare, Name: "Ada"}

	specMessages = []codec{
		&proto.Join{Name: "Ada", Room: "red"},
		&proto.Input{Seq: 7, Keys: proto.Up | proto.Right},
		&proto.Welcome{ID: 2, TickRate: 20, Width: 1000, Height: 1000, Room: "red"},
		&specState,
		&proto.PlayerLeft{ID: 2, Reason: proto.ReasonIdle},
		&proto.Close{Reason: proto.ReasonCapacity, Text: "full"},
		&proto.Leave{}, &proto.KeepAlive{}, &proto.Subscribe{Deltas: true},
		new(proto.Command("hi")), new(proto.Notice("ok")), &proto.Padding{Size: 3},
		&proto.Refused{Type: proto.TypeStart, Text: "no"}, &proto.Named{ID: 2, Name: "Ada"},
		&proto.Resume{Token: "ABC"}, &proto.Configure{Settings: specSettings}, &proto.Start{},
		&proto.Lobby{Playing: true, LastTick: 600, Host: 2, Settings: specSettings,
			Members: []proto.Member{{ID: 2, Connected: true, Name: "Ada"}}},
		&proto.Results{Match: 42, Standings: []proto.Standing{{ID: 2, Score: 3, Name: "Ada"}}},
		&proto.Move{To: 1}, &proto.Missed{Count: 70}, &proto.Roster{Walkers: []proto.Walker{specWalker}},
		&proto.Entered{Walker: specWalker}, &proto.Moved{ID: 2, To: 1},
	}
)

// specExamples returns the frames that PROTOCOL.md shows in hex, by name.
func specExamples(t testing.TB) map[string][]byte {
	spec, err := os.ReadFile("../PROTOCOL.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := map[string][]byte{}
	for _, line := range regexp.MustCompile(`(?m)^(\w+) +([0-9a-f]{4} [0-9a-f ]+)\r?$`).FindAllStringSubmatch(string(spec), -1) {
		examples[line[1]], err = hex.DecodeString(strings.ReplaceAll(line[2], " ", ""))
		if err != nil {
			t.Fatal(line[1], err)
		}
	}
	return examples
}

func blankLike(m codec) codec { return reflect.New(reflect.TypeOf(m).Elem()).Interface().(codec) }

func TestSpecExamples(t *testing.T) {
	examples := specExamples(t)
	if len(examples) != len(specMessages)+1 {
		t.Errorf("PROTOCOL.md has %d examples; want %d and Delta", len(examples), len(specMessages))
	}
	for _, m := range specMessages {
		name := reflect.TypeOf(m).Elem().Name()
		if got := m.Append(nil); !bytes.Equal(got, examples[name]) {
			t.Fatalf("%s is %x; PROTOCOL.md has %x", name, got, examples[name])
		}
		body, decoded := examples[name][3:], blankLike(m)
		if err := decoded.Decode(body); err != nil || !reflect.DeepEqual(decoded, m) {
			t.Errorf("%s decodes as %+v, %v", name, decoded, err)
		}
		if slices.Contains([]string{"Command", "Notice", "Padding"}, name) {
			continue // any body will do
		}
		for size := range len(body) + 2 {
			if err := decoded.Decode(append(bytes.Clone(body), 0)[:size]); size != len(body) && !errors.Is(err, proto.ErrMalformed) {
				t.Errorf("%s with %d bytes, not %d: %v", name, size, len(body), err)
			}
		}
	}
}

func TestSpecDelta(t *testing.T) {
	example := specExamples(t)["Delta"]
	next := proto.State{
		Tick: 101, Ack: 8, TickMicros: 200,
		Players: []proto.Player{{ID: 2, X: 507, Y: 293, Score: 3}}, Coins: []proto.Coin{{X: 100, Y: 200}},
	}
	if got := next.AppendDelta(nil, &specState); !bytes.Equal(got, example) {
		t.Errorf("Delta is %x; PROTOCOL.md has %x", got, example)
	}
}

// FuzzEveryDecoder checks that whatever decodes also survives a round trip.
func FuzzEveryDecoder(f *testing.F) {
	for _, frame := range specExamples(f) {
		f.Add(frame[3:])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		body = body[:min(len(body), proto.MaxServerFrame-1)]
		for _, m := range specMessages {
			first, second := blankLike(m), blankLike(m)
			if first.Decode(body) == nil && (second.Decode(first.Append(nil)[3:]) != nil || !reflect.DeepEqual(first, second)) {
				t.Errorf("%+v came back as %+v", first, second)
			}
		}
		state := proto.State{Players: slices.Clone(specState.Players), Coins: slices.Clone(specState.Coins)}
		if err := state.ApplyDelta(body); err != nil && !errors.Is(err, proto.ErrMalformed) {
			t.Error(err)
		}
	})
}
