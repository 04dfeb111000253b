package server_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

var longName = strings.Repeat("🦊", 32)

// squat joins a room, hangs up, and waits until the server has noticed.
func (r *rig) squat(room string, more ...proto.Message) {
	_ = r.dial(append([]proto.Message{proto.Join{Name: "squatter", Room: room}}, more...)...).conn.Close()
	pass(tick)
}

// joinAndHangUp lets no time pass.
func (r *rig) joinAndHangUp(room string) {
	_ = r.dial(proto.Join{Name: "hostile", Room: room}).conn.Close()
	synctest.Wait()
}

func TestHeldSeatsKeepNobodyOut(t *testing.T) {
	ownRoom := func(i int) string { return fmt.Sprint("match/", i) }
	for name, test := range map[string]struct {
		config server.Config
		room   func(int) string
		asked  string
	}{
		"the server's seats": {server.Config{MaxPlayers: 10}, ownRoom, ""},
		"the server's rooms": {server.Config{MaxRooms: 10}, ownRoom, "mud/"},
		"a friend's room":    {server.Config{}, func(int) string { return "match/x" }, "match/x"},
		"the one open room":  {server.Config{MaxRooms: 1}, func(int) string { return "match/" }, "match/"},
	} {
		for _, then := range []proto.Message{proto.KeepAlive{}, proto.Start{}} {
			t.Run(name, func(t *testing.T) {
				withRig(t, test.config, func(r *rig) {
					r.join("host", test.room(-1))
					away := r.join("away", test.room(-1))
					pass(time.Second)
					_ = away.conn.Close()
					pass(10 * time.Second) // its seat is no longer protected, but the squatter's go first
					for i := range 40 {
						r.squat(test.room(i), then)
					}
					r.join("honest", test.asked)
					want(r, "the resumed seat", r.dial(proto.Resume{Token: away.ResumeToken}).Welcome, away.Welcome)
				})
			})
		}
	}
}

// No time passes in this test, so no loop polls its sockets of its own accord.
func TestAClientThatJoinsAndHangsUpKeepsNobodyOut(t *testing.T) {
	same := func(room string) func(int) string { return func(int) string { return room } }
	for name, test := range map[string]struct {
		config server.Config
		room   func(int) string
		asked  string
	}{
		"a named room":       {server.Config{}, same("red"), "red"},
		"a named match":      {server.Config{}, same("match/x"), "match/x"},
		"the MUD":            {server.Config{}, same("mud/x"), "mud/x"},
		"any room":           {server.Config{}, same(""), ""},
		"any match":          {server.Config{}, same("match/"), "match/"},
		"the server's seats": {server.Config{MaxPlayers: 10}, strconv.Itoa, "red"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, test.config, func(r *rig) {
				first := r.join("first", test.asked)
				for i := range 300 {
					r.joinAndHangUp(test.room(i))
					if i%60 == 59 {
						want(r, "an honest player's room", r.join("honest", test.asked).Room, first.Room)
					}
				}
			})
		})
	}
}

func TestRoomsWhoseClientsHaveHungUpKeepNobodyOut(t *testing.T) {
	test := func(r *rig) {
		for i := range 3 {
			r.joinAndHangUp(strconv.Itoa(i))
		}
		honest := r.connect(proto.Join{Name: "honest", Room: "red"})
		pass(time.Second)
		want(r, "the honest player has states", len(honest.states()) > 0, true)
	}
	withRig(t, server.Config{MaxRooms: 3}, test)
	withFleet(t, func(f fleet) {
		f.node(server.NodeConfig{MaxRooms: 3})
		s := f.server(server.Config{})
		pass(time.Second)
		test(s)
	})
}

func TestAnIdleHostHoldsUpOnlyARoomThatPlayersNamed(t *testing.T) {
	for room, starts := range map[string]bool{"match/": true, "match/open-7": true, "match/friends": false} {
		withRig(t, server.Config{}, func(r *rig) {
			host := r.join("host", room)
			host.send(shortMatch)
			pass(time.Minute)
			r.squat(room)
			pass(time.Minute)
			want(r, "states for a host who is alone", len(host.states()), 0)
			guest := r.join("guest", room)
			for range 2 {
				pass(19 * time.Second)
				r.joinAndHangUp(room) // a newcomer does not put the start off
				want(r, room+" plays after 19 s", guest.lobby().Playing, false)
				pass(2 * time.Second)
				want(r, room+" plays after 21 s", guest.lobby().Playing, starts)
				pass(4 * time.Second) // to the end of the match
			}
		})
	}
}

func TestAHeldSeatIsProtectedForFourTimesItsConnection(t *testing.T) {
	withRig(t, server.Config{MaxPlayers: 2}, func(r *rig) {
		witness, away := r.join("a", "match/x"), r.join("b", "match/x")
		pass(5250 * time.Millisecond)
		_ = away.conn.Close()
		pass(time.Second)
		_ = r.dial(proto.Resume{Token: away.ResumeToken}).conn.Close() // a short connection takes nothing away
		pass(19*time.Second - tick)
		r.dial(proto.Join{Name: "c"}).wantClosed(proto.ReasonCapacity)
		pass(time.Second)
		r.join("c", "")
		pass(tick)
		wantAll(r, "departures", witness.departures(), proto.PlayerLeft{ID: away.ID})
		r.dial(proto.Resume{Token: away.ResumeToken}).wantClosed(proto.ReasonDenied)
	})
}

func TestDesertedRoomsAreBounded(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		for i := range 1500 {
			_ = r.dial(proto.Join{Name: "a", Room: fmt.Sprint("match/", i)}).conn.Close()
		}
		pass(2 * tick)
		want(r, "rooms", r.metric("arena_rooms"), 1024)
	})
}

func TestDesertedRoomsGiveWayOnANode(t *testing.T) {
	withFleet(t, func(f fleet) {
		f.node(server.NodeConfig{MaxRooms: 3})
		s := f.server(server.Config{})
		for i := range 3 {
			s.squat(fmt.Sprint("match/", i))
		}
		s.join("a", "").wantTicking()
	})
}

func TestJoiningAndLeavingIsPacedAndAStayerGetsIn(t *testing.T) {
	var s spy
	withRig(t, server.Config{Games: s.games()}, func(r *rig) {
		r.join("host", "x").send(proto.Start{})
		pass(tick)
		for range 1000 {
			r.dial(proto.Join{Name: longName, Room: "x"}, proto.Leave{})
		}
		late := r.join("late", "x")
		pass(2 * tick)
		joins := slices.DeleteFunc(s.kinds(), func(k game.Kind) bool { return k != game.Joined })
		want(r, "the joins that the game heard of", len(joins), 1+200+1)
		want(r, "the late player has states", len(late.states()) > 0, true)
	})
}

func TestALobbyTellsOfATicksDeparturesInOneWrite(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		listener, web := pipenet.Listen(), &http.Server{Handler: r.server.Handler()}
		go func() { _ = web.Serve(listener) }()
		defer web.Close()
		host, _, _, err := ws.Dialer{NetDial: listener.Dial}.Dial(r.Context(), "ws://arena.test/ws")
		if err != nil {
			r.Fatal(err)
		}
		defer host.Close()
		_ = wsutil.WriteClientBinary(host, proto.Join{Name: "host", Room: "match/x"}.Append(nil))
		pass(tick)
		var all, last []byte
		for range 100 {
			guest := r.dial(proto.Join{Name: "guest", Room: "match/x"}, proto.Leave{})
			last = proto.PlayerLeft{ID: guest.ID}.Append(nil)
			all = append(all, last...)
		}
		// Over WebSocket, each write is a message.
		var message []byte
		for err == nil && !bytes.HasSuffix(message, last) {
			message, err = wsutil.ReadServerBinary(host)
		}
		want(r, "the bytes in the write with the last departure", len(message), len(all))
	})
}

func TestNoPlayerCanFillAMatchsLog(t *testing.T) {
	const seconds = 40
	games := []game.Definition{{Name: "chat", Match: true, Takes: []proto.Type{proto.TypeCommand}, New: func(game.Setup) game.Game {
		steps := 0
		return stepFunc(func(_ []game.Event, out *game.Output) {
			steps++
			out.Players, out.Over = append(out.Players, proto.Player{ID: 1}), steps == seconds*20
		})
	}}}
	path := filepath.Join(t.TempDir(), "m.db")
	withRig(t, server.Config{Games: games, DB: path}, func(r *rig) {
		honest := r.join("honest", "x")
		honest.startMatch(seconds)
		var hogs []*peer
		for range 8 { // 57 MB in all
			hogs = append(hogs, r.join(longName, "x"))
		}
		burst := raw(slices.Repeat(make(proto.Command, 1000).Append(nil), 9))
		for seq := range uint32(seconds * 20) {
			honest.send(proto.Command("hi"), proto.Input{Seq: seq + 1, Keys: proto.Keys(seq % 2)})
			for _, hog := range hogs {
				hog.send(burst)
			}
			r.dial(proto.Join{Name: longName, Room: "x"}, proto.Leave{})
			pass(tick)
		}
		pass(time.Second)
		want(r, "the id", honest.results().Match, 1)
		want(r, "the honest player's refusals", len(honest.refusals()), 0)
		want(r, "its last ack", honest.state().Ack, seconds*20)
		want(r, "a hog is told", strings.Contains(hogs[0].refusals()[0].Text, "share of the match's log"), true)
		_, err := server.Replay(r.Context(), path, 1, games)
		want(r, "the replay", err, nil)
	})
}

func TestNamesComeAtABoundedRate(t *testing.T) {
	withRig(t, server.Config{RoomSize: 300}, func(r *rig) {
		for range 298 {
			r.dial(proto.Join{Name: longName}).stopReading()
		}
		toggler, honest := r.join("toggler", ""), r.join("honest", "")
		honest.send(proto.Subscribe{Names: true})
		for range 20 {
			toggler.send(slices.Repeat([]proto.Message{proto.Subscribe{}, proto.Subscribe{Names: true}}, 20)...)
			pass(tick)
		}
		want(r, "the honest player's names", len(all[proto.Named](honest, proto.TypeNamed)), 300)
		if names := len(all[proto.Named](toggler, proto.TypeNamed)); names > (8+20)*64 {
			r.Errorf("400 requests in a second got %d names", names)
		}
	})
}

func TestClosedConnectionsThatLingerAreBounded(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		before := runtime.NumGoroutine()
		for range 3000 {
			r.dial(proto.Join{Name: "a"}, proto.Leave{})
		}
		// One in memory has two goroutines.
		if lingering := (runtime.NumGoroutine() - before) / 2; lingering > 1024+runtime.GOMAXPROCS(0) {
			r.Errorf("%d connections linger", lingering)
		}
	})
}

func TestAClientCannotFloodTheLog(t *testing.T) {
	crash := withGame(game.Definition{Name: "crash"}, func([]game.Event, *game.Output) { panic("oops") })
	withRig(t, server.Config{Games: crash}, func(r *rig) {
		for range 200 {
			r.dial(proto.Join{Name: "a", Room: "crash/"})
			pass(tick)
		}
		pass(11 * time.Second)
		if lines := strings.Count(r.log.String(), "a room failed"); lines > 64+10 {
			r.Errorf("%d lines in 10 s", lines)
		}
		wantLogged(r, &r.log, "lines were left out")
	})
}

func TestWebSocketControlFramesCountAsAFlood(t *testing.T) {
	l := startLive(t, server.Config{})
	pongs := slices.Repeat(ws.MustCompileFrame(ws.MaskFrame(ws.NewPongFrame(make([]byte, 100)))), 1000)
	for _, joined := range []bool{false, true} {
		browser := &messages{conn: l.keep(l.upgrade(""))}
		if joined {
			_ = wsutil.WriteClientBinary(browser.conn, proto.Join{Name: "web"}.Append(nil))
			l.await(browser, proto.TypeWelcome)
		}
		go func() {
			for err := error(nil); err == nil; {
				_, err = browser.conn.Write(pongs)
			}
		}()
		want(t, "the reason", proto.Reason(l.await(browser, proto.TypeClose)[0]), proto.ReasonFlood)
		_ = browser.conn.Close()
	}
}

func TestMemoryDoesNotFollowTheLimits(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	withRig(t, server.Config{MaxPlayers: 1_000_000}, func(*rig) { runtime.ReadMemStats(&after) })
	if took := after.TotalAlloc - before.TotalAlloc; took > 2<<20 {
		t.Errorf("an empty server took %d bytes", took)
	}
}

func TestAUnixSocketIsServedLikeTCP(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	listener, err := net.Listen("unix", "arena.sock")
	if err != nil {
		t.Fatal(err)
	}
	l := &live{T: t, server: serve(t, server.Config{Logger: slog.New(slog.DiscardHandler)}, listener)}
	conn := l.keep(net.Dial("unix", "arena.sock"))
	_, _ = conn.Write(proto.Join{Name: "a"}.Append(nil))
	l.await(conn, proto.TypeState)
	_, _ = conn.Write(proto.Leave{}.Append(nil))
	want(t, "the reason", proto.Reason(l.await(conn, proto.TypeClose)[0]), proto.ReasonLeft)
}
