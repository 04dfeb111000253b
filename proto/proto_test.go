package proto_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"flag"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/arena/arena/proto"
)

func init() { _ = flag.Set("rapid.seed", "1") }

type coreMessage interface {
	Append(dst []byte) []byte
	Decode(body []byte) error
}

// blank returns an empty message of a core type, or nil.
func blank(t proto.Type) coreMessage {
	return map[proto.Type]coreMessage{
		proto.TypeJoin: &proto.Join{}, proto.TypeInput: &proto.Input{},
		proto.TypeWelcome: &proto.Welcome{}, proto.TypeState: &proto.State{},
		proto.TypePlayerLeft: &proto.PlayerLeft{}, proto.TypeClose: &proto.Close{},
	}[t]
}

func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

// coreSamples pins version 1 of the wire, byte for byte.
var coreSamples = map[string]coreMessage{
	"0009 01 01 02c3a9 0172 0174":                 &proto.Join{Name: "é", Room: "r", Token: "t"},
	"0006 02 01020304 09":                         &proto.Input{Seq: 0x01020304, Keys: proto.Up | proto.Right},
	"000b 81 0102 14 03e8 01f4 0172 00":           &proto.Welcome{ID: 258, TickRate: 20, Width: 1000, Height: 500, Room: "r"},
	"0004 83 0102 05":                             &proto.PlayerLeft{ID: 258, Reason: proto.ReasonSlow},
	"0005 84 0b 026e6f":                           &proto.Close{Reason: proto.ReasonRoomFailed, Text: "no"},
	"0011 82 00000001 0000000200000003 0000 0000": &proto.State{Tick: 1, Ack: 2, TickMicros: 3},
	"001d 82 00000001 0000000200000003 0001 0004000500060007 0001 00080009": &proto.State{
		Tick: 1, Ack: 2, TickMicros: 3,
		Players: []proto.Player{{ID: 4, X: 5, Y: 6, Score: 7}}, Coins: []proto.Coin{{X: 8, Y: 9}},
	},
}

func TestCoreMessagesOnTheWire(t *testing.T) {
	for text, want := range coreSamples {
		wire := unhex(text)
		if got := want.Append([]byte("kept")); string(got) != "kept"+string(wire) {
			t.Errorf("%+v encodes as %x, want %s", want, got[4:], text)
		}
		got, body := blank(proto.Type(wire[2])), wire[3:]
		if err := got.Decode(body); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s decodes as %+v, %v; want %+v", text, got, err, want)
		}
		for n := range body {
			if err := got.Decode(body[:n]); !errors.Is(err, proto.ErrMalformed) {
				t.Errorf("%s with a body cut to %d bytes: %v", text, n, err)
			}
		}
		if err := got.Decode(append(body, 0)); !errors.Is(err, proto.ErrMalformed) {
			t.Errorf("%s with a trailing byte: %v", text, err)
		}
	}
}

func TestJoinRules(t *testing.T) {
	for join, want := range map[proto.Join]error{
		{Name: strings.Repeat("😀", 32)}: nil,
		{Name: strings.Repeat("a", 33)}: proto.ErrMalformed,
		{Name: ""}:                      proto.ErrMalformed,
		{Name: "a\n"}:                   proto.ErrMalformed,
		{Name: "a\u0085"}:               proto.ErrMalformed,
		{Name: "\xff"}:                  proto.ErrMalformed,
		{Name: "a", Room: "\x1b"}:       proto.ErrMalformed,
		{Name: "a", Token: "\xff"}:      proto.ErrMalformed,
	} {
		if err := new(proto.Join).Decode(join.Append(nil)[3:]); !errors.Is(err, want) || (join.Validate() == nil) != (want == nil) {
			t.Errorf("%q: Decode says %v and Validate %v; want %v", join, err, join.Validate(), want)
		}
	}
	if err := new(proto.Join).Decode([]byte{2}); !errors.Is(err, proto.ErrVersion) {
		t.Errorf("another version, with another layout: %v", err)
	}
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	var got proto.Close
	if err := got.Decode(proto.Close{Text: strings.Repeat("é", 200)}.Append(nil)[3:]); err != nil || got.Text != strings.Repeat("é", 127) {
		t.Errorf("got %q, %v", got.Text, err)
	}
}

func TestCloseAsAnError(t *testing.T) {
	for message, want := range map[proto.Close]string{
		{Reason: proto.ReasonUnknownGame, Text: "\x1b[2J"}: `Close(unknown game) "\x1b[2J"`,
		{Reason: 200}: `Close(reason 200) ""`,
	} {
		if got := message.Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var anyCoreMessage = rapid.Custom(func(t *rapid.T) coreMessage {
	text := rapid.StringN(0, -1, 255)
	name := rapid.StringOfN(rapid.RuneFrom(nil, unicode.L, unicode.S), 1, 32, -1)
	welcome, state := rapid.Make[proto.Welcome]().Draw(t, "welcome"), rapid.Make[proto.State]().Draw(t, "state")
	welcome.Room, welcome.ResumeToken = text.Draw(t, "room"), text.Draw(t, "token")
	state.Players, state.Coins = append([]proto.Player(nil), state.Players...), append([]proto.Coin(nil), state.Coins...)
	return rapid.SampledFrom([]coreMessage{
		&proto.Join{Name: name.Draw(t, "name"), Room: name.Draw(t, "room"), Token: text.Draw(t, "token")},
		new(rapid.Make[proto.Input]().Draw(t, "input")),
		new(rapid.Make[proto.PlayerLeft]().Draw(t, "left")),
		&proto.Close{Reason: rapid.Make[proto.Reason]().Draw(t, "reason"), Text: text.Draw(t, "text")},
		&welcome, &state,
	}).Draw(t, "message")
})

func TestMessagesSurviveAnySplitAndMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(anyCoreMessage, 1, 10).Draw(t, "messages")
		var stream []byte
		for _, m := range want {
			stream = m.Append(stream)
		}
		var got []coreMessage
		framer := proto.Framer{Limit: proto.MaxServerFrame}
		for len(stream) > 0 {
			read := bytes.Clone(stream[:rapid.IntRange(1, len(stream)).Draw(t, "read size")])
			err := framer.Feed(read, func(f proto.Frame) error {
				got = append(got, blank(f.Type))
				return got[len(got)-1].Decode(f.Body)
			})
			if err != nil {
				t.Fatal(err)
			}
			clear(read) // a poller reuses its buffer
			stream = stream[len(read):]
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestASteadyTickDoesNotAllocate(t *testing.T) {
	sent := proto.State{Players: make([]proto.Player, 20), Coins: make([]proto.Coin, 10)}
	framer := proto.Framer{Limit: proto.MaxServerFrame}
	var state proto.State
	var input proto.Input
	var stream []byte
	handle := func(f proto.Frame) error {
		if f.Type == proto.TypeInput {
			return input.Decode(f.Body)
		}
		return state.Decode(f.Body)
	}
	allocations := testing.AllocsPerRun(100, func() {
		stream = proto.Input{Seq: 7}.Append(sent.Append(stream[:0]))
		proto.SetAck(stream, 9)
		if err := errors.Join(framer.Feed(stream[:50], handle), framer.Feed(stream[50:], handle)); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 || state.Ack != 9 || input.Seq != 7 {
		t.Errorf("%v allocations, ack %d, seq %d; want 0, 9, 7", allocations, state.Ack, input.Seq)
	}
}
