package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/monitor"
)

func TestAScheduleIsExactAfterYears(t *testing.T) {
	const years = 20 * 365 * 24 * time.Hour
	for _, rate := range []int{1, 20, 60, 255} {
		s := newSchedule(rate, 2*time.Millisecond, years)
		first := s.due
		for range 7 * rate {
			if late, skipped := s.take(s.due + time.Millisecond); late || skipped > 0 {
				t.Fatalf("%d Hz: late=%v skipped=%d", rate, late, skipped)
			}
		}
		if first != years+2*time.Millisecond || s.due != first+7*time.Second {
			t.Errorf("%d Hz: from %v to %v", rate, first, s.due)
		}
		if _, skipped := s.take(s.due + 5*time.Second); skipped != 5*rate {
			t.Errorf("%d Hz: a pause of 5 s skipped %d", rate, skipped)
		}
	}
}

// remote is a simulation whose rooms answer at once, on the loop's goroutine.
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
	gateway := New(Config{
		Games: []game.Definition{{TickRate: 20, RoomSize: 1}}, MaxPlayers: 1, MaxRooms: 1,
		Backend: r, Monitor: monitor.New(slog.New(slog.DiscardHandler)),
	})
	listener := pipenet.Listen()
	conn, _ := listener.Dial(t.Context(), "", "")
	accepted, _ := listener.Accept()
	gateway.Admit(accepted)
	go sendInputs(conn, until, gateway.Stop)
	for f, err := proto.ReadFrame(conn, proto.MaxServerFrame); err == nil; f, err = proto.ReadFrame(conn, proto.MaxServerFrame) {
		if f.Type == proto.TypeClose {
			_ = end.Decode(f.Body)
		}
	}
	time.Sleep(until + 2*time.Second)
	if gateway.Players()+gateway.Rooms() > 0 {
		t.Errorf("%d players and %d rooms are left", gateway.Players(), gateway.Rooms())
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
				time.AfterFunc(time.Millisecond, func() { r.receive(&backend.Result{Failure: "the node is gone"}) })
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
			r.receive(&backend.Result{Failure: "the node is gone"})
			for range 100 {
				runtime.Gosched() // a fake clock stands still while the loop waits for a lock
			}
		}
		if end := play(t, r, time.Second); end.Reason != proto.ReasonRoomFailed {
			t.Errorf("got %v", end)
		}
	})
}

type fixedWindow int

func (w fixedWindow) Window() (size, unit int) { return int(w), 1024 }

func TestPaddingDoublesOnlyWhileTheWindowShrinks(t *testing.T) {
	var p probe
	var sizes []int
	for _, window := range []fixedWindow{65536, 65536, 65536, 64512, 62464, 65536, 1024, 0, 0} {
		sizes = append(sizes, max(0, len(p.step(nil, p.due, window))-3))
	}
	if want := []int{1024, 0, 1024, 2048, 4096, 0, 1024, 2048, 4096}; !slices.Equal(sizes, want) {
		t.Errorf("got %v, want %v", sizes, want)
	}
}
