package server_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

func TestAGameTicksAtItsOwnRate(t *testing.T) {
	fast := withGame(game.Definition{Name: "fast", TickRate: 60}, func([]game.Event, *game.Output) {})
	withRig(t, server.Config{Games: fast}, func(r *rig) {
		p := r.join("a", "fast/x")
		pass(time.Minute)
		want(r, "rate", p.TickRate, 60)
		want(r, "states", len(p.states()), 3600)
	})
}

func TestABadGameClosesOnlyItsRoom(t *testing.T) {
	for cause, step := range map[string]stepFunc{
		"the game panicked: oops": func([]game.Event, *game.Output) { panic("oops") },
		"showed player 0 twice":   func(_ []game.Event, out *game.Output) { out.Players = make([]proto.Player, 2) },
		"20000 coins":             func(_ []game.Event, out *game.Output) { out.Coins = make([]proto.Coin, 20000) },
		"over the limit":          func(_ []game.Event, out *game.Output) { out.Send(1, make(proto.Notice, 70000)) },
		"a step has run for 10s":  func([]game.Event, *game.Output) { time.Sleep(12 * time.Second) },
	} {
		withRig(t, server.Config{Games: withGame(game.Definition{Name: "bad"}, step)}, func(r *rig) {
			good, bad := r.join("a", ""), r.join("b", "bad/x")
			pass(13 * time.Second)
			bad.wantClosed(proto.ReasonRoomFailed)
			want(r, "the other room's states", len(good.states()), 260)
			want(r, "logged: "+cause, strings.Contains(r.log.String(), cause), true)
		})
	}
}

func TestHungRoomsGiveTheirWorkersBack(t *testing.T) {
	hang := withGame(game.Definition{Name: "hang"}, func([]game.Event, *game.Output) { time.Sleep(20 * time.Second) })
	withRig(t, server.Config{Games: hang}, func(r *rig) {
		for i := range max(4, runtime.GOMAXPROCS(0)) {
			r.join("a", fmt.Sprint("hang/", i))
		}
		pass(11 * time.Second)
		p := r.join("b", "")
		pass(time.Second)
		want(r, "states", len(p.states()), 20)
		pass(10 * time.Second)
	})
}

func TestCatchUpIsBounded(t *testing.T) {
	for stall, skipped := range map[time.Duration]int{4 * tick: 0, 5 * time.Second: 99} {
		steps := 0
		games := withGame(game.Definition{Name: "stall"}, func([]game.Event, *game.Output) {
			if steps++; steps == 10 {
				time.Sleep(stall)
			}
		})
		withRig(t, server.Config{Games: games}, func(r *rig) {
			p := r.join("a", "stall/x")
			pass(10 * time.Second)
			want(r, "the last tick", int(p.state().Tick), 200-skipped)
			want(r, "skipped", r.metric("arena_skipped_ticks_total"), float64(skipped))
			want(r, "some were late", r.metric("arena_late_ticks_total") > 0, true)
			want(r, "logged", strings.Contains(r.log.String(), fmt.Sprint("skipped=", skipped)), true)
		})
	}
}

func TestMessagesThatAGameDoesNotTakeAreAnswered(t *testing.T) {
	echo := withGame(game.Definition{Name: "echo", Takes: []proto.Type{proto.TypeCommand}}, func(events []game.Event, out *game.Output) {
		for _, e := range events {
			if e.Kind == game.Sent {
				out.Send(e.Player, proto.Notice(e.Message.Body))
			}
		}
	})
	withRig(t, server.Config{Games: echo}, func(r *rig) {
		p, other := r.join("a", "echo/x"), r.join("b", "echo/x")
		p.send(proto.Move{}, proto.Start{})
		p.send(slices.Repeat([]proto.Message{proto.Command("hi")}, 65)...)
		pass(tick)
		var refused []proto.Type
		for _, m := range p.refusals() {
			refused = append(refused, m.Type)
		}
		wantAll(r, "refused", refused, proto.TypeMove, proto.TypeStart, proto.TypeCommand)
		want(r, "counted", r.metric(`arena_refused_messages_total{type="0x09"}`), 1)
		want(r, "notices", len(all[proto.Notice](p, proto.TypeNotice)), 64)
		want(r, "another's notices", len(all[proto.Notice](other, proto.TypeNotice)), 0)
		p.wantOpen()
	})
}

func TestAuthenticationRunsOffTheTickWithALimit(t *testing.T) {
	hook := func(_ context.Context, join proto.Join) error {
		switch join.Token {
		case "slow":
			time.Sleep(6 * time.Second)
		case "panic":
			panic("oops")
		case "wrong":
			return errors.New("who are you?")
		}
		return nil
	}
	withRig(t, server.Config{Authenticate: hook}, func(r *rig) {
		inside, slow, wrong := r.join("a", ""), r.dial(proto.Join{Name: "b", Token: "slow"}), r.dial(proto.Join{Name: "c", Token: "wrong"})
		r.dial(proto.Join{Name: "d", Token: "panic"}).wantClosed(proto.ReasonDenied)
		want(r, "Close", last[proto.Close](wrong, proto.TypeClose), proto.Close{Reason: proto.ReasonDenied, Text: "who are you?"})
		pass(5 * time.Second)
		slow.wantClosed(proto.ReasonDenied)
		want(r, "states", len(inside.states()), 100)
		pass(2 * time.Second)
		want(r, "players", r.metric("arena_players"), 1)
	})
}

// view returns p's state at each tick, with deltas applied, and the bytes that those took.
func (p *peer) view() (states map[uint32]proto.State, size int) {
	states = map[uint32]proto.State{}
	var s proto.State
	for _, f := range p.received() {
		s.Players, s.Coins = slices.Clone(s.Players), slices.Clone(s.Coins)
		apply := map[proto.Type]func([]byte) error{proto.TypeState: s.Decode, proto.TypeDelta: s.ApplyDelta}[f.Type]
		if apply == nil {
			continue
		}
		if err := apply(f.Body); err != nil {
			p.t.Fatal(err)
		}
		states[s.Tick], size = s, size+3+len(f.Body)
	}
	return states, size
}

func TestDeltasGiveTheSameViewInUnder800BytesASecond(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		var peers []*peer
		for i := range 20 {
			peers = append(peers, r.stay(r.dial(proto.Join{Name: "a"}, proto.Subscribe{Deltas: i > 0})))
			pass(tick / 3) // so that they join at every point between two states
		}
		for seq := range uint32(200) {
			for i, p := range peers {
				p.send(proto.Input{Seq: seq + 1, Keys: proto.Keys(seq*7/3+uint32(i*i)) % 16})
			}
			if seq == 100 {
				_ = peers[5].conn.Close()
			}
			pass(tick)
		}
		full, _ := peers[0].view()
		for _, p := range peers[1:] {
			states, size := p.view()
			want(r, "full states", len(p.states()), 1)
			if perSecond := size * 20 / len(states); perSecond > 800 {
				r.Errorf("player %d took %d bytes a second", p.ID, perSecond)
			}
			for at, s := range states {
				if !reflect.DeepEqual(s, full[at]) {
					r.Fatalf("player %d sees %+v, not %+v", p.ID, s, full[at])
				}
			}
		}
	})
}

func TestAViewRadiusHidesWhatIsFar(t *testing.T) {
	row := withGame(game.Definition{Name: "row"}, func(_ []game.Event, out *game.Output) {
		out.Players = append(out.Players, proto.Player{ID: 3, X: 201}, proto.Player{ID: 2, X: 200}, proto.Player{ID: 1, X: 100})
		out.Coins = append(out.Coins, proto.Coin{X: 180, Y: 80}, proto.Coin{})
	})
	withRig(t, server.Config{Games: row, ViewRadius: 100}, func(r *rig) {
		p := r.join("a", "row/x")
		pass(tick)
		wantAll(r, "players", p.state().Players, proto.Player{ID: 1, X: 100}, proto.Player{ID: 2, X: 200})
		wantAll(r, "coins", p.state().Coins, proto.Coin{})
	})
}

func TestNamesGoOnlyToThoseWhoAsk(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		plain, curious := r.join("a", ""), r.dial(proto.Join{Name: "b"}, proto.Subscribe{Names: true})
		r.join("c", "")
		wantAll(r, "names", all[proto.Named](curious, proto.TypeNamed),
			proto.Named{ID: 1, Name: "a"}, proto.Named{ID: 2, Name: "b"}, proto.Named{ID: 3, Name: "c"})
		want(r, "a core client's frames", len(plain.received()), 1)
	})
}

func TestTheMUD(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		a := r.join("a", "mud/x")
		a.send(proto.Move{To: 1}, proto.Move{To: 7}, proto.Input{Seq: 1})
		pass(tick)
		b := r.join("b", "mud/x")
		pass(tick)
		newcomer := proto.Walker{ID: b.ID, Place: proto.TownSquare, Name: "b"}
		wantAll(r, "roster", last[proto.Roster](b, proto.TypeRoster).Walkers, proto.Walker{ID: a.ID, Place: 1, Name: "a"}, newcomer)
		want(r, "entered", last[proto.Entered](a, proto.TypeEntered).Walker, newcomer)
		want(r, "refusals", len(a.refusals()), 2)
		want(r, "the reason", a.refusals()[1].Text, "no exit leads from Hilltop to Old Bridge")

		b.send(proto.Move{To: 5}, proto.Leave{})
		pass(tick)
		wantAll(r, "moves", all[proto.Moved](a, proto.TypeMoved), proto.Moved{ID: a.ID, To: 1}, proto.Moved{ID: b.ID, To: 5})
		wantAll(r, "departures", a.departures(), proto.PlayerLeft{ID: b.ID})
		want(r, "states", len(a.states()), 0)
	})
}

func TestAMUDClientThatFallsBehindGetsASnapshot(t *testing.T) {
	for moves, lags := range map[int]bool{71: false, 1001: true} {
		withRig(t, server.Config{}, func(r *rig) {
			r.listener.Buffer = 64
			walker, behind := r.join("a", "mud/x"), r.join("b", "mud/x")
			pass(tick)
			behind.stopReading()
			for i := range moves {
				walker.send(proto.Move{To: []proto.Place{1, proto.TownSquare}[i%2]})
				pass(tick)
			}
			behind.resumeReading()
			pass(time.Second)
			behind.wantOpen()
			missed, heard := all[proto.Missed](behind, proto.TypeMissed), len(all[proto.Moved](behind, proto.TypeMoved))
			if !lags {
				want(r, "moves heard", heard, moves)
				want(r, "Missed", len(missed), 0)
				return
			}
			wantAll(r, "Missed", missed, proto.Missed{Count: uint32(moves - heard)})
			want(r, "the last frame", behind.received()[len(behind.received())-1].Type, proto.TypeRoster)
			want(r, "the walker's place", last[proto.Roster](behind, proto.TypeRoster).Walkers[0].Place, 1)
			walker.send(proto.Move{To: 0})
			pass(tick)
			want(r, "the next move", last[proto.Moved](behind, proto.TypeMoved).To, 0)
		})
	}
}
