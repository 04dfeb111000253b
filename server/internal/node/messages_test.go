package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
)

// The values are made by reflection, so a field that the codec forgets fails these.

func TestEveryFieldOfABatchCrosses(t *testing.T) {
	var got backend.Batch
	rapid.Check(t, func(t *rapid.T) {
		sent := rapid.Make[backend.Batch]().Draw(t, "batch")
		for i, e := range sent.Events {
			sent.Events[i] = withOwnDetail(e)
		}
		if sent.Begin != nil {
			sent.Begin.TickRate &= math.MaxUint8
		}
		err := decodeBatch(appendBatch(nil, &sent), &got)
		if err != nil || fmt.Sprint(got.Begin, got.Events) != fmt.Sprint(sent.Begin, sent.Events) {
			t.Fatalf("got %+v and %v", got, err)
		}
	})
}

// withOwnDetail gives e a valid kind, and clears the fields that belong to other kinds.
func withOwnDetail(e game.Event) game.Event {
	e.Kind = e.Kind%game.Lagged + 1
	if e.Kind != game.Joined {
		e.Name = ""
	}
	if e.Kind != game.Left {
		e.Reason = 0
	}
	if e.Kind != game.Pressed {
		e.Keys = 0
	}
	if e.Kind != game.Sent {
		e.Message = proto.Frame{}
	}
	return e
}

func TestEveryFieldOfAResultCrosses(t *testing.T) {
	var got backend.Result
	rapid.Check(t, func(t *rapid.T) {
		sent := backend.Result{Output: rapid.Make[game.Output]().Draw(t, "output"), Step: time.Duration(rapid.Int64Min(0).Draw(t, "step"))}
		if err := decodeResult(appendResult(nil, &sent), &got); err != nil || fmt.Sprint(got) != fmt.Sprint(sent) {
			t.Fatalf("got %+v and %v", got, err)
		}
	})
}

func TestALengthOverTheLimitIsRefusedAtOnce(t *testing.T) {
	if err := eachMessage(strings.NewReader("\x02\x00\x00\x00\x01\xff\xff\xff\xff"), nil); !errors.Is(err, errMalformed) {
		t.Errorf("got %v", err)
	}
}

// linkedRoom returns room 1 of a link that leads nowhere.
func linkedRoom(receive func(*backend.Result)) (*link, *room) {
	c := &Backend{ctx: context.Background(), log: func(slog.Level, string, ...slog.Attr) {}}
	l := newLink(c, offer{})
	r := &room{backend: c, game: &game.Definition{}, receive: receive, link: l, id: 1}
	l.stream, l.rooms[1] = io.Discard, r
	return l, r
}

func TestAStepOverTheLimitFailsItsRoomAndNotTheStream(t *testing.T) {
	huge := make([]byte, maxBody)
	var failure string
	_, r := linkedRoom(func(result *backend.Result) { failure = fmt.Sprint(result.Err) })
	r.Post(&backend.Batch{Events: []game.Event{{Kind: game.Sent, Message: proto.Frame{Body: huge}}}})
	if !strings.Contains(failure, "32 MiB") {
		t.Errorf("a huge batch gives %q", failure)
	}

	var stream bytes.Buffer
	server := sessionOf(&stream, &backend.Result{Output: game.Output{Messages: []game.Message{{Frame: huge}}}})
	_ = eachMessage(bytes.NewReader(openAndStep), server.handle)
	failure = ""
	l, r := linkedRoom(func(result *backend.Result) { failure = fmt.Sprint(result.Err) })
	r.Post(&backend.Batch{})
	if err := eachMessage(&stream, l.handle); !errors.Is(err, io.EOF) || !strings.Contains(failure, "32 MiB") {
		t.Errorf("a huge result gives %q and %v", failure, err)
	}
}

// instantRoom answers each batch at once.
type instantRoom struct{ answer func() }

func (r instantRoom) Post(*backend.Batch) { r.answer() }
func (instantRoom) Close()                {}

func sessionOf(stream io.Writer, result *backend.Result) *serverSession {
	open := func(_ string, receive func(*backend.Result)) (backend.Room, error) {
		return instantRoom{func() { receive(result) }}, nil
	}
	return &serverSession{stream: stream, rooms: map[uint32]*hostedRoom{}, open: open}
}

var openAndStep = append(message{openRoom, 1, []byte("coins")}.encode(), message{stepRoom, 1, appendBatch(nil, &backend.Batch{
	Begin: &game.Setup{Seed: 1, TickRate: 20}, Events: []game.Event{{Kind: game.Joined, Player: 1, Name: "a"}},
})}.encode()...)

// FuzzMessages gives the same bytes to a node and to a server, as all that their stream brings.
func FuzzMessages(f *testing.F) {
	result := &backend.Result{Step: time.Millisecond, Output: game.Output{
		Players: []proto.Player{{ID: 1}, {ID: 2}}, Coins: []proto.Coin{{X: 300}}, Messages: []game.Message{{To: 1, Frame: []byte("abc")}},
	}}
	answer := message{stepped, 1, appendResult(nil, result)}.encode()
	f.Add(append(bytes.Clone(openAndStep), message{kind: closeRoom, room: 1}.encode()...))
	f.Add(bytes.Repeat(answer, 2))
	f.Add(slices.Concat(message{kind: opened, room: 2}.encode(), message{kind: stopping}.encode(), answer, message{kind: drained}.encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		var answers bytes.Buffer
		_ = eachMessage(bytes.NewReader(data), sessionOf(&answers, result).handle)
		if err := eachMessage(&answers, func(message) error { return nil }); !errors.Is(err, io.EOF) {
			t.Errorf("the node's answers end in %v", err)
		}

		var results, failures int
		l, r := linkedRoom(func(got *backend.Result) {
			if flaw := backend.CheckOutput(&got.Output); failures > 0 || flaw != nil {
				t.Errorf("a result after %d failures, with the flaw %v", failures, flaw)
			}
			if got.Err == nil {
				results++
			} else {
				failures++
			}
		})
		r.Post(&backend.Batch{})
		l.down(eachMessage(bytes.NewReader(data), l.handle))
		if results > 1 || failures != 1 {
			t.Errorf("one batch and a lost stream gave %d results and %d failures", results, failures)
		}
	})
}
