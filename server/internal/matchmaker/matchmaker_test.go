package matchmaker

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/monitor"
	"github.com/arena/arena/server/internal/room"
)

// remote is a backend whose rooms answer at once, on the loop's goroutine.
type remote struct {
	refusal error
	onOpen  func()
	onPost  func()
	receive func(*backend.Result)
}

func (r *remote) Open(_ context.Context, _ string, receive func(*backend.Result)) (backend.Room, error) {
	if r.receive = receive; r.onOpen != nil {
		r.onOpen()
	}
	return r, r.refusal
}

func (r *remote) Post(*backend.Batch) {
	r.onPost()
	r.receive(&backend.Result{})
}

func (*remote) Close() {}

// play joins a room of r, sends an input each tick until the given time, and returns the Close that it gets.
func play(t *testing.T, r *remote, until time.Duration) (end proto.Close) {
	counters := monitor.New(slog.New(slog.DiscardHandler))
	loops := gateway.StartLoops(counters)
	m := New(Config{
		Games: []game.Definition{{TickRate: 20, RoomSize: 1}}, MaxPlayers: 1, MaxRooms: 1,
		Loops: loops, Room: room.Config{Backend: r, Monitor: counters},
	})
	acceptor := &gateway.Acceptor{Monitor: counters, Admit: m.Admit}
	listener := pipenet.Listen()
	conn, _ := listener.Dial(t.Context(), "", "")
	accepted, _ := listener.Accept()
	acceptor.Accept(accepted)
	go sendInputs(conn, until, func() { loops.Stop(acceptor) })
	for f, err := proto.ReadFrame(conn, proto.MaxServerFrame); err == nil; f, err = proto.ReadFrame(conn, proto.MaxServerFrame) {
		if f.Type == proto.TypeClose {
			_ = end.Decode(f.Body)
		}
	}
	time.Sleep(until + 2*time.Second)
	if m.Players()+m.Rooms() > 0 {
		t.Errorf("%d players and %d rooms are left", m.Players(), m.Rooms())
	}
	return end
}

func sendInputs(conn net.Conn, until time.Duration, then func()) {
	defer then()
	_, _ = conn.Write(proto.Join{Name: "a"}.Append(nil))
	for seq := range uint32(until.Milliseconds() / 10) {
		_, _ = conn.Write(proto.Input{Seq: seq + 1}.Append(nil))
		time.Sleep(10 * time.Millisecond)
	}
}

// The pause is longer than the idle limit, and more inputs pile up in it than a burst may have.
func TestNobodyIsDroppedForTheServersOwnPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		posts := 0
		end := play(t, &remote{onPost: func() {
			if posts++; posts == 5 {
				time.Sleep(30 * time.Second)
			}
		}}, 40*time.Second)
		if end.Reason != proto.ReasonShutdown || posts < 195 || posts > 205 {
			t.Errorf("got %v after %d ticks", end, posts)
		}
	})
}

func TestARoomThatCannotOpenOrDies(t *testing.T) {
	for refusal, want := range map[error]proto.Reason{
		backend.ErrCapacity: proto.ReasonCapacity, errors.New("no route"): proto.ReasonRoomFailed, nil: proto.ReasonRoomFailed,
	} {
		synctest.Test(t, func(t *testing.T) {
			r := &remote{refusal: refusal}
			r.onPost = func() {
				time.AfterFunc(time.Millisecond, func() { r.receive(&backend.Result{Err: errors.New("the node is gone")}) })
			}
			if end := play(t, r, time.Second); end.Reason != want {
				t.Errorf("%v: got %v, want %s", refusal, end, want)
			}
		})
	}
}

func TestAFailureMayOvertakeTheOpening(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &remote{}
		r.onOpen = func() {
			r.receive(&backend.Result{Err: errors.New("the node is gone")})
			for range 100 {
				runtime.Gosched() // so that the loop sees the failure first
			}
		}
		if end := play(t, r, time.Second); end.Reason != proto.ReasonRoomFailed {
			t.Errorf("got %v", end)
		}
	})
}
