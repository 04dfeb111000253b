package backend_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/testkit/natspipe"
	"github.com/arena/arena/internal/testkit/natstest"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/game/coins"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/node"
	"github.com/arena/arena/server/internal/sim"
)

const maxRooms = 8

// puppet does as its events say.
type puppet struct{}

func (puppet) Step(events []game.Event, out *game.Output) {
	for _, e := range events {
		switch {
		case e.Name == "panic":
			panic("on request")
		case e.Name == "sleep":
			time.Sleep(10 * time.Second)
		case e.Kind == game.Sent:
			out.Messages = append(out.Messages, game.Message{To: e.Player, Frame: bytes.Clone(e.Message.Body)})
		default:
			out.Players = append(out.Players, proto.Player{ID: e.Player})
		}
	}
}

var games = []game.Definition{coins.DropIn(), {Name: "puppet", New: func(game.Setup) game.Game { return puppet{} }}}

func local(t testing.TB) backend.Backend {
	pool := sim.NewPool(games, maxRooms)
	t.Cleanup(pool.Close)
	return pool
}

func remote(t testing.TB, connect func() *nats.Conn) backend.Backend {
	n := node.Node{Conn: connect(), Name: "n", Games: games, MaxRooms: maxRooms, Drain: time.Second, Log: slog.New(slog.DiscardHandler)}
	var serving sync.WaitGroup
	serving.Go(func() { _ = n.Serve(t.Context()) })
	t.Cleanup(serving.Wait)
	c, err := node.NewBackend(connect(), games, func(slog.Level, string, ...slog.Attr) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// onBoth runs a test on each kind of backend, under a fake clock.
func onBoth(t *testing.T, test func(*testing.T, backend.Backend)) {
	t.Run("local", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(t, local(t)) })
	})
	t.Run("nats", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(t, remote(t, natspipe.Start(t).Connect)) })
	})
}

type room struct {
	backend.Room
	results chan *backend.Result
}

func open(t testing.TB, c backend.Backend, gameName string) room {
	t.Helper()
	results := make(chan *backend.Result, 2)
	r, err := c.Open(t.Context(), gameName, func(result *backend.Result) { results <- result })
	if err != nil {
		t.Fatal(err)
	}
	return room{r, results}
}

func (r room) step(batch *backend.Batch) *backend.Result {
	r.Post(batch)
	return <-r.results
}

func first(events ...game.Event) *backend.Batch {
	return &backend.Batch{Begin: &game.Setup{Seed: 1<<63 + 7, TickRate: 20}, Events: events}
}

func crowd(players uint16) (events []game.Event) {
	for id := range players {
		events = append(events, game.Event{Kind: game.Joined, Player: id + 1, Name: "bot"})
	}
	return events
}

func TestRoomsPlayAsTheGameDoesByItself(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		var rooms sync.WaitGroup
		for seed := range uint16(maxRooms) {
			r, alone := open(t, c, "coins"), sim.Stepper{New: games[0].New}
			rooms.Go(func() {
				defer r.Close()
				batch := first(crowd(1 + seed)...)
				batch.Begin.Seed += uint64(seed)
				for step := range uint16(50) {
					if got, want := r.step(batch), alone.Step(batch); got.Err != nil || !reflect.DeepEqual(got.Output, want.Output) {
						t.Errorf("room %d, step %d: got %+v, want %+v", seed, step, got, want)
						return
					}
					batch = &backend.Batch{Events: []game.Event{{Kind: game.Pressed, Player: 1, Keys: proto.Keys(step % 16)}}}
				}
			})
		}
		rooms.Wait()
	})
}

func TestBeginStartsAfresh(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		r := open(t, c, "coins")
		r.step(first(crowd(3)...))
		if got := r.step(first(crowd(1)...)).Output.Players; len(got) != 1 {
			t.Errorf("the new game has %v", got)
		}
	})
}

func TestPlayersComeInOrder(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		got := open(t, c, "puppet").step(first(game.Event{Player: 9}, game.Event{Player: 2})).Output.Players
		if !reflect.DeepEqual(got, []proto.Player{{ID: 2}, {ID: 9}}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestMegabytesCrossBothWays(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		body := bytes.Repeat([]byte("0123456"), 300_000)
		got := open(t, c, "puppet").step(first(game.Event{Kind: game.Sent, Player: 5, Message: proto.Frame{Body: body}}))
		if !reflect.DeepEqual(got.Output.Messages, []game.Message{{To: 5, Frame: body}}) {
			t.Errorf("the echo differs; error: %v", got.Err)
		}
	})
}

func TestAFullSimulationRefusesUntilARoomCloses(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		var last room
		for range maxRooms {
			last = open(t, c, "coins")
		}
		start := time.Now()
		if _, err := c.Open(t.Context(), "coins", nil); !errors.Is(err, backend.ErrCapacity) || time.Since(start) > 0 {
			t.Fatalf("got %v after %v", err, time.Since(start))
		}
		last.Close()
		open(t, c, "coins")
	})
}

func TestAnUnknownGameIsNamed(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		if _, err := c.Open(context.Background(), "chess", nil); err == nil || !strings.Contains(err.Error(), `no game "chess"`) {
			t.Errorf("got %v", err)
		}
	})
}

func TestABrokenGameFailsOnlyItsRoom(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		healthy := open(t, c, "coins")
		for cause, events := range map[string][]game.Event{
			"panicked: on request": {{Kind: game.Joined, Name: "panic"}},
			"player 1 twice":       {{Player: 1}, {Player: 1}},
			"showed 4097 players":  crowd(game.MaxPlayers + 1),
		} {
			r := open(t, c, "puppet")
			if got := r.step(first(events...)).Err; got == nil || !strings.Contains(got.Error(), cause) {
				t.Errorf("got %q, want %q", got, cause)
			}
			r.Close()
			if got := healthy.step(first(crowd(2)...)); len(got.Output.Players) != 2 {
				t.Errorf("after %q the other room gives %+v", cause, got)
			}
		}
	})
}

func TestASlowStepIsTimedAndDelaysNoOtherRoom(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		slow, other := open(t, c, "puppet"), open(t, c, "coins")
		start := time.Now()
		slow.Post(first(game.Event{Kind: game.Joined, Name: "sleep"}))
		if other.step(first()); time.Since(start) > 0 {
			t.Errorf("the other room waited %v", time.Since(start))
		}
		if got := <-slow.results; got.Step != 10*time.Second || got.Err != nil {
			t.Errorf("got %+v", got)
		}
	})
}

func TestClosingAHungRoomFreesItsPlaceAndItsWorker(t *testing.T) {
	onBoth(t, func(t *testing.T, c backend.Backend) {
		open(t, c, "coins")
		start := time.Now()
		for range 100 {
			r := open(t, c, "puppet")
			r.Post(first(game.Event{Kind: game.Joined, Name: "sleep"}))
			synctest.Wait()
			r.Close()
		}
		if open(t, c, "coins").step(first()); time.Since(start) > 0 {
			t.Errorf("a new room waited %v", time.Since(start))
		}
		time.Sleep(time.Minute) // the steps end, with nobody to tell
	})
}

// BenchmarkStep times one step of a coin room of 20 players, from Post to its result.
// Over NATS that is four hops on loopback TCP, with all three parties in this process.
func BenchmarkStep(b *testing.B) {
	run := func(b *testing.B, c backend.Backend) {
		r := open(b, c, "coins")
		defer r.Close()
		r.step(first(crowd(20)...))
		batch := &backend.Batch{Events: []game.Event{{Kind: game.Pressed, Player: 1, Keys: 1}}}
		b.ReportAllocs()
		for b.Loop() {
			if err := r.step(batch).Err; err != nil {
				b.Fatal(err)
			}
		}
	}
	b.Run("local", func(b *testing.B) { run(b, local(b)) })
	b.Run("nats", func(b *testing.B) { run(b, remote(b, natstest.Start(b).Connect)) })
}
