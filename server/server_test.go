package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

func TestTenMinutesOfTicksDoNotDrift(t *testing.T) {
	slow := withGame(game.Definition{Name: "slow"}, func([]game.Event, *game.Output) { time.Sleep(7 * time.Millisecond) })
	withRig(t, server.Config{Games: slow}, func(r *rig) {
		p := r.join("a", "slow/x")
		pass(10*time.Minute + 10*time.Millisecond)
		states := p.states()
		want(r, "states", len(states), 12_000)
		want(r, "the first tick_us", states[0].TickMicros, 0)
		for i, s := range states[1:] {
			if s.Tick != uint32(i+2) || s.TickMicros != 7000 {
				r.Fatalf("state %d is %+v", i+2, s)
			}
		}
		if line := "players=1 rooms=1 count=200 p50=7ms p99=7ms max=7ms late=0 skipped=0"; strings.Count(r.log.String(), line) < 59 {
			r.Errorf("the log lacks %q every 10 s:\n%s", line, r.log.String())
		}
	})
}

func TestAnInputJustBeforeATickGetsIn(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		p := r.join("a", "")
		want(r, "Welcome", p.Welcome, proto.Welcome{ID: 1, TickRate: 20, Width: 1000, Height: 1000, Room: "open-1"})
		pass(2*tick - time.Millisecond)
		before := p.sees(p.ID)
		p.send(proto.Input{Seq: 1, Keys: proto.Left}, proto.Input{Seq: 2, Keys: proto.Right})
		pass(time.Millisecond)
		want(r, "ack", p.state().Ack, 2)
		want(r, "x", p.sees(p.ID).X, before.X+10)

		p.send(proto.Input{Seq: 2, Keys: proto.Left}, proto.Input{Seq: 9, Keys: 16 | proto.Left})
		pass(tick)
		want(r, "ack after an old seq and a bad key", p.state().Ack, 2)
		want(r, "x with the keys still held", p.sees(p.ID).X, before.X+20)

		for seq := range uint32(5) {
			p.send(proto.Input{Seq: 3 + seq, Keys: proto.Right})
			pass(tick / 5)
		}
		want(r, "x after five inputs in a tick", p.sees(p.ID).X, before.X+30)
		p.wantOpen()
	})
}

func TestRoomsFillInTurnAndByName(t *testing.T) {
	withRig(t, server.Config{RoomSize: 2, MaxRooms: 5}, func(r *rig) {
		var rooms []string
		for _, asked := range []string{"open-2", "", "", "", "", "red", "coins/red", "coins/a/b", "open-3"} {
			if p := r.dial(proto.Join{Name: "a", Room: asked}); p.ID != 0 {
				rooms = append(rooms, p.Room)
			}
		}
		wantAll(r, "rooms", rooms, "open-2", "open-2", "open-3", "open-3", "open-4", "red", "red", "coins/a/b")
		r.dial(proto.Join{Name: "a", Room: "red"}).wantClosed(proto.ReasonCapacity)
		r.dial(proto.Join{Name: "a", Room: "one too many"}).wantClosed(proto.ReasonCapacity)
		r.dial(proto.Join{Name: "a", Room: "chess/x"}).wantClosed(proto.ReasonUnknownGame)
		want(r, "unknown games", r.metric(`arena_closes_total{reason="unknown game"}`), 1)
	})
}

func TestFiftyJoinsRaceForTenSeats(t *testing.T) {
	for room, config := range map[string]server.Config{"": {MaxPlayers: 10, RoomSize: 3}, "red": {RoomSize: 10}} {
		withRig(t, config, func(r *rig) {
			var peers []*peer
			for range 50 {
				peers = append(peers, r.connect(proto.Join{Name: "a", Room: room}))
			}
			pass(2 * tick)
			peers = slices.DeleteFunc(peers, func(p *peer) bool { return len(p.states()) > 0 })
			want(r, "refused", len(peers), 40)
			for _, p := range peers {
				p.wantClosed(proto.ReasonCapacity)
			}
		})
	}
}

func TestAClosedPlayerLeavesEveryViewInTheNextTick(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		a, b := r.join("a", ""), r.join("b", "")
		pass(tick)
		want(r, "players", len(a.state().Players), 2)
		_ = b.conn.Close()
		pass(tick)
		wantAll(r, "departures", a.departures(), proto.PlayerLeft{ID: b.ID})
		want(r, "players", len(a.state().Players), 1)
		want(r, "the id of a rejoin", r.join("b", "").ID, 3)
	})
}

func TestBadFramesGetOneClose(t *testing.T) {
	join := proto.Join{Name: "a"}
	for name, test := range map[string]struct {
		sent   []proto.Message
		reason proto.Reason
	}{
		"huge length":        {[]proto.Message{raw("\xff\xff")}, proto.ReasonMalformed},
		"HTTP":               {[]proto.Message{raw("GET / HTTP/1.1\r\n\r\n")}, proto.ReasonMalformed},
		"Input first":        {[]proto.Message{proto.Input{Seq: 1}}, proto.ReasonMalformed},
		"no name":            {[]proto.Message{proto.Join{}}, proto.ReasonMalformed},
		"version 2":          {[]proto.Message{raw("\x00\x02\x01\x02")}, proto.ReasonVersion},
		"Resume, version 2":  {[]proto.Message{raw("\x00\x02\x03\x02")}, proto.ReasonVersion},
		"Resume, no token":   {[]proto.Message{proto.Resume{}}, proto.ReasonDenied},
		"Join twice":         {[]proto.Message{join, join}, proto.ReasonMalformed},
		"later huge length":  {[]proto.Message{join, raw("\x04\x01")}, proto.ReasonMalformed},
		"zero length":        {[]proto.Message{join, raw("\x00\x00")}, proto.ReasonMalformed},
		"undefined type":     {[]proto.Message{join, raw("\x00\x01\x7f")}, proto.ReasonMalformed},
		"a server's type":    {[]proto.Message{join, proto.PlayerLeft{}}, proto.ReasonMalformed},
		"trailing byte":      {[]proto.Message{join, raw("\x00\x07\x02\x00\x00\x00\x01\x00\x00")}, proto.ReasonMalformed},
		"Move without place": {[]proto.Message{join, raw("\x00\x01\x09")}, proto.ReasonMalformed},
		"Leave":              {[]proto.Message{join, proto.Leave{}, join}, proto.ReasonLeft},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, server.Config{}, func(r *rig) {
				merged, split := r.dial(test.sent...), r.dial()
				for _, m := range test.sent {
					for _, b := range m.Append(nil) {
						split.send(raw([]byte{b}))
						pass(time.Millisecond)
					}
				}
				pass(tick)
				merged.wantClosed(test.reason)
				split.wantClosed(test.reason)
			})
		})
	}
}

func TestSilenceEndsAfterTenSeconds(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		witness, silent, trickling, mute := r.join("a", ""), r.dial(proto.Join{Name: "b"}), r.dial(raw("\x01\x00")), r.dial()
		for range 99 {
			trickling.send(raw("x"))
			pass(100 * time.Millisecond)
		}
		for _, p := range []*peer{silent, trickling, mute} {
			p.wantOpen()
		}
		pass(300 * time.Millisecond)
		for _, p := range []*peer{silent, trickling, mute} {
			p.wantClosed(proto.ReasonIdle)
		}
		wantAll(r, "departures", witness.departures(), proto.PlayerLeft{ID: silent.ID, Reason: proto.ReasonIdle})
	})
}

func TestAFloodIsKickedOnce(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		busy, flood := r.join("a", ""), r.join("b", "")
		frames := func(n int) raw { return raw(strings.Repeat(string(proto.Input{}.Append(nil)), n)) }
		busy.send(frames(1000))
		for range 150 {
			pass(tick)
			busy.send(frames(10))
			flood.send(frames(20))
		}
		busy.wantOpen()
		flood.wantClosed(proto.ReasonFlood)
		wantAll(r, "departures", busy.departures(), proto.PlayerLeft{ID: flood.ID, Reason: proto.ReasonFlood})
	})
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		r.listener.Buffer = 1024
		witness, deaf, hiccup := r.join("a", ""), r.join("b", ""), r.join("c", "")
		deaf.stopReading()
		hiccup.stopReading()
		pass(4 * time.Second)
		hiccup.resumeReading()
		pass(4 * time.Second)
		wantAll(r, "departures", witness.departures(), proto.PlayerLeft{ID: deaf.ID, Reason: proto.ReasonSlow})
		want(r, "the witness's states", len(witness.states()), 160)
		want(r, "the states of one who caught up", len(hiccup.states()), 160)
	})
}

func TestSilentConnectionsCannotLockPlayersOut(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		oldest := r.dial()
		for range 2047 {
			r.connect()
		}
		synctest.Wait()
		oldest.wantOpen()
		r.join("a", "")
		oldest.wantClosed(proto.ReasonCapacity)
		want(r, "waiting", r.metric("arena_waiting_connections"), 2047)
	})
}

func TestShutdownTellsEveryone(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		peers := []*peer{r.join("a", ""), r.join("b", "match/x"), r.join("c", "mud/x"), r.dial()}
		pass(tick)
		impatient, cancel := context.WithTimeout(r.Context(), tick)
		defer cancel()
		want(r, "an impatient Shutdown", r.server.Shutdown(impatient), context.DeadlineExceeded)
		start := time.Now()
		want(r, "Shutdown", r.server.Shutdown(r.Context()), nil)
		want(r, "within the linger", time.Since(start) <= time.Second, true)
		for _, p := range peers {
			p.wantClosed(proto.ReasonShutdown)
		}
	})
}

func TestGaugesReturnToZero(t *testing.T) {
	crash := withGame(game.Definition{Name: "crash"}, func([]game.Event, *game.Output) { panic("oops") })
	withRig(t, server.Config{Games: crash, Grace: time.Second, RoomSize: 4}, func(r *rig) {
		for _, room := range []string{"", "red", "match/x", "mud/x", "crash/x", "chess/x"} {
			join := proto.Join{Name: "a", Room: room}
			r.dial(proto.Resume{Token: r.dial(join).ResumeToken})
			_ = r.dial(join).conn.Close()
			r.dial(join, proto.Leave{})
			r.dial(join, join)
			for range 4 {
				r.dial(join)
			}
		}
		want(r, "some are seated", r.metric("arena_players") > 10 && r.metric("arena_rooms") > 4, true)
		pass(13 * time.Second)
		for _, gauge := range []string{"arena_players", "arena_rooms", "arena_waiting_connections"} {
			want(r, gauge, r.metric(gauge), 0)
		}
	})
}

func TestABlockedLogHoldsUpNothing(t *testing.T) {
	var release chan struct{}
	logger := slog.New(slog.NewTextHandler(writerFunc(func(p []byte) (int, error) {
		<-release
		return len(p), nil
	}), nil))
	crash := withGame(game.Definition{Name: "crash"}, func([]game.Event, *game.Output) { panic("oops") })
	withRig(t, server.Config{Logger: logger, Games: crash}, func(r *rig) {
		release = make(chan struct{})
		defer close(release)
		p := r.join("a", "")
		for i := range 100 {
			r.join("b", fmt.Sprint("crash/", i))
		}
		pass(30 * time.Second)
		want(r, "states", len(p.states()), 600)
		want(r, "Shutdown", r.server.Shutdown(r.Context()), nil)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestBadConfigsAreRefused(t *testing.T) {
	takesJoin := game.Definition{Name: "a", Takes: []proto.Type{proto.TypeJoin}}
	for problem, config := range map[string]server.Config{
		"the tick rate must be from 1 to 255, not 256": {TickRate: 256},
		"the room size must be":                        {RoomSize: -1},
		"the limit of players must be":                 {MaxPlayers: -1},
		"the grace must be":                            {Grace: -time.Second},
		"is not an origin":                             {Origins: []string{"example.com"}},
		"two games have this name":                     {Games: withGame(game.Definition{Name: "mud"}, nil)},
		"no slash":                                     {Games: withGame(game.Definition{Name: "a/b"}, nil)},
		"Takes may list only":                          {Games: withGame(takesJoin, nil)},
		"its New is nil":                               {Games: []game.Definition{{Name: "a"}}},
	} {
		if _, err := server.New(config); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want %q", err, problem)
		}
	}
}
