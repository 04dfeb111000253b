package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/testkit/natspipe"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

// fleet is servers and nodes on one NATS, under a fake clock.
type fleet struct {
	*testing.T
	bus *natspipe.Server
}

func withFleet(t *testing.T, test func(fleet)) {
	synctest.Test(t, func(t *testing.T) { test(fleet{t, natspipe.Start(t)}) })
}

func (f fleet) server(config server.Config) *rig {
	r := &rig{T: f.T, listener: pipenet.Listen()}
	if config.NATS == nil {
		config.NATS = f.bus.Connect()
	}
	config.Logger = slog.New(slog.NewTextHandler(&r.log, nil))
	r.server = serve(f.T, config, r.listener)
	synctest.Wait()
	return r
}

type gameNode struct {
	conn   *nats.Conn // closing it is what a kill looks like to others
	stop   context.CancelFunc
	exited chan struct{}
	log    testtool.Output
}

func (f fleet) node(config server.NodeConfig) *gameNode {
	ctx, stop := context.WithCancel(f.Context())
	n := &gameNode{conn: f.bus.Connect(), stop: stop, exited: make(chan struct{})}
	config.Logger = slog.New(slog.NewTextHandler(&n.log, nil))
	go func() {
		defer close(n.exited)
		if err := server.RunNode(ctx, n.conn, config); err != nil {
			f.Error(err)
		}
	}()
	f.Cleanup(func() { n.conn.Close(); <-n.exited })
	synctest.Wait()
	return n
}

func (n *gameNode) hasExited() bool {
	select {
	case <-n.exited:
		return true
	default:
		return false
	}
}

func wantLogged(t testing.TB, log *testtool.Output, text string) {
	t.Helper()
	if !strings.Contains(log.String(), text) {
		t.Errorf("the log lacks %q:\n%s", text, log)
	}
}

func (p *peer) wantTicking() {
	p.t.Helper()
	before := len(p.states())
	pass(time.Second)
	if got := len(p.states()) - before; got < 19 || p.isEnded() {
		p.t.Errorf("player %d got %d states in a second, and %v", p.ID, got, all[proto.Close](p, proto.TypeClose))
	}
}

func (p *peer) startMatch(seconds uint16) {
	p.send(proto.Configure{Settings: proto.Settings{Seconds: seconds, Coins: 10}}, proto.Start{})
}

func TestWithoutANodeAJoinGetsCapacity(t *testing.T) {
	withFleet(t, func(f fleet) {
		s := f.server(server.Config{})
		p := s.dial(proto.Join{Name: "a"})
		pass(time.Second + tick)
		p.wantClosed(proto.ReasonCapacity)
		wantLogged(f, &s.log, "no node has space")
		f.node(server.NodeConfig{})
		s.join("a", "").wantTicking()
	})
}

func TestJoinsThatRaceForTheLastRoomsFillEachNodeExactly(t *testing.T) {
	withFleet(t, func(f fleet) {
		f.node(server.NodeConfig{MaxRooms: 2})
		f.node(server.NodeConfig{MaxRooms: 3})
		s := f.server(server.Config{})
		want(f, "nodes", s.metric("arena_nodes"), 2)
		var racers []*peer
		for i := range 20 {
			racers = append(racers, s.connect(proto.Join{Name: "a", Room: fmt.Sprint(i)}))
		}
		pass(2 * tick)
		want(f, "rooms", s.metric("arena_rooms"), 5)
		want(f, "refused", s.metric(`arena_closes_total{reason="capacity"}`), 15)
		for _, p := range racers {
			p.send(proto.Leave{})
		}
		pass(time.Second)
		for i := range 5 {
			s.join("a", fmt.Sprint(i))
		}
	})
}

func TestARoomOpensOnTheNodeWithTheMostSpace(t *testing.T) {
	withFleet(t, func(f fleet) {
		small := f.node(server.NodeConfig{MaxRooms: 10})
		f.node(server.NodeConfig{MaxRooms: 14})
		s := f.server(server.Config{})
		for i := range 10 {
			s.join("a", fmt.Sprint(i))
		}
		pass(time.Second)
		small.stop()
		pass(tick)
		wantLogged(f, &small.log, " rooms=3 ")
	})
}

func TestADeadNodeTakesOnlyItsOwnRooms(t *testing.T) {
	withFleet(t, func(f fleet) {
		s, doomed := f.server(server.Config{}), f.node(server.NodeConfig{Name: "doomed", MaxRooms: 2})
		playing, waiting := s.join("a", "x"), s.join("b", "match/x")
		f.node(server.NodeConfig{})
		other := s.join("c", "y")
		pass(time.Second)
		doomed.conn.Close()
		other.wantTicking()
		pass(time.Second)
		playing.wantClosed(proto.ReasonRoomFailed)
		waiting.wantClosed(proto.ReasonRoomFailed)
		wantLogged(f, &s.log, `msg="node lost" node=doomed rooms=2`)
		want(f, "nodes", s.metric("arena_nodes"), 1)
		s.join("a", "x").wantTicking()
	})
}

func TestAJoinPassesOverANodeThatHasJustDied(t *testing.T) {
	withFleet(t, func(f fleet) {
		s, roomiest := f.server(server.Config{}), f.node(server.NodeConfig{})
		f.node(server.NodeConfig{MaxRooms: 1})
		roomiest.conn.Close()
		p := s.dial(proto.Join{Name: "a"})
		pass(2 * time.Second)
		p.wantTicking()
	})
}

func TestAStoppingNodeEndsItsMatchAndTheLobbyLivesOn(t *testing.T) {
	withFleet(t, func(f fleet) {
		s, old := f.server(server.Config{}), f.node(server.NodeConfig{Drain: time.Second})
		host, idler := s.join("a", "match/x"), s.join("b", "match/y")
		host.startMatch(10)
		pass(time.Second)
		old.stop()
		pass(5 * time.Second)
		late := s.dial(proto.Join{Name: "c", Room: "z"})
		host.wantTicking()
		pass(tick)
		late.wantClosed(proto.ReasonCapacity)
		want(f, "exited in the match", old.hasExited(), false)
		pass(4 * time.Second)
		want(f, "results", len(all[proto.Results](host, proto.TypeResults)), 1)
		want(f, "exited after the match", old.hasExited(), true)

		f.node(server.NodeConfig{MaxRooms: 1})
		host.startMatch(10)
		pass(2 * tick)
		host.wantTicking()
		idler.wantOpen()
		idler.startMatch(10)
		pass(2 * tick)
		idler.wantClosed(proto.ReasonRoomFailed)
		wantLogged(f, &s.log, "no other took it")
	})
}

func TestAnEndlessRoomHasItsDrainTime(t *testing.T) {
	withFleet(t, func(f fleet) {
		s, n := f.server(server.Config{}), f.node(server.NodeConfig{Drain: 5 * time.Second})
		p := s.join("a", "")
		pass(time.Second)
		n.stop()
		pass(3 * time.Second)
		p.wantTicking()
		pass(time.Second + 2*tick)
		p.wantClosed(proto.ReasonRoomFailed)
		want(f, "exited", n.hasExited(), true)
	})
}

func TestANodeFreesTheRoomsOfAServerThatHasGone(t *testing.T) {
	withFleet(t, func(f fleet) {
		n, conn := f.node(server.NodeConfig{MaxRooms: 1}), f.bus.Connect()
		dead, next := f.server(server.Config{NATS: conn}), f.server(server.Config{})
		dead.join("a", "")
		next.dial(proto.Join{Name: "b"}).wantClosed(proto.ReasonCapacity)
		conn.Close()
		pass(11 * time.Second)
		wantLogged(f, &n.log, "rooms_freed=1")
		next.join("b", "").wantTicking()
		_ = next.server.Shutdown(f.Context())
		f.server(server.Config{}).join("c", "").wantTicking()
	})
}

func TestTwoServersOnOneNodeDoNotMix(t *testing.T) {
	withFleet(t, func(f fleet) {
		f.node(server.NodeConfig{})
		one, two := f.server(server.Config{}), f.server(server.Config{})
		alone, paired := one.join("a", "x"), two.join("b", "x")
		two.join("c", "x")
		pass(time.Second)
		want(f, "players on one", len(alone.state().Players), 1)
		want(f, "players on two", len(paired.state().Players), 2)
		_ = one.server.Shutdown(f.Context())
		paired.wantTicking()
	})
}

func TestRoomsOutlastAShortOutageButNotALongOne(t *testing.T) {
	withFleet(t, func(f fleet) {
		f.node(server.NodeConfig{})
		s := f.server(server.Config{})
		p := s.join("a", "")
		outage := func(d time.Duration) {
			f.bus.SetOut(true)
			pass(d)
			f.bus.SetOut(false)
			pass(2 * time.Second)
		}
		outage(3 * time.Second)
		p.wantTicking()
		for i, state := range p.states() {
			want(f, "tick", state.Tick, uint32(i+1))
		}
		outage(6 * time.Second)
		p.wantClosed(proto.ReasonRoomFailed)
		s.join("a", "").wantTicking()
	})
}

func TestARoomOpensOnlyOnANodeWithItsGame(t *testing.T) {
	games := withGame(game.Definition{Name: "own"}, func(_ []game.Event, out *game.Output) {
		out.Coins = append(out.Coins, proto.Coin{X: 7})
	})
	withFleet(t, func(f fleet) {
		s := f.server(server.Config{Games: games})
		f.node(server.NodeConfig{})
		s.dial(proto.Join{Name: "a", Room: "own/x"}).wantClosed(proto.ReasonCapacity)
		f.node(server.NodeConfig{Games: games, MaxRooms: 1})
		p := s.join("a", "own/x")
		pass(2 * tick)
		wantAll(f, "coins", p.state().Coins, proto.Coin{X: 7})
	})
}

func TestANodeOfAnotherVersionIsNamedOnceAndIgnored(t *testing.T) {
	withFleet(t, func(f fleet) {
		s, conn := f.server(server.Config{}), f.bus.Connect()
		for range 3 {
			_ = conn.Publish("arena.nodes.offer", []byte(`{"id":"X","name":"old","version":"v0.0.1","games":["coins"],"free":9}`))
		}
		pass(tick)
		want(f, "warnings", strings.Count(s.log.String(), "node=old its_version=v0.0.1"), 1)
		want(f, "nodes", s.metric("arena_nodes"), 0)
	})
}
