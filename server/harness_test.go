package server_test

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

const tick = 50 * time.Millisecond

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a real server on a network in memory, under a fake clock.
type rig struct {
	*testing.T
	server   *server.Server
	listener *pipenet.Listener
	log      testtool.Output
}

func withRig(t *testing.T, config server.Config, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, listener: pipenet.Listen()}
		if config.Logger == nil {
			config.Logger = slog.New(slog.NewTextHandler(&r.log, nil))
		}
		r.server = serve(t, config, r.listener)
		test(r)
	})
}

func serve(t testing.TB, config server.Config, listener net.Listener) *server.Server {
	config.Seed = 1
	s, err := server.New(config)
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() {
		if err := s.Shutdown(context.Background()); err != nil {
			t.Error(err)
		}
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return s
}

// pass lets time go by, and everything settle.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) metric(series string) float64 { return scrape(r.server).value(r, series) }

// metrics is the page at /metrics.
type metrics string

func scrape(s *server.Server) metrics {
	page := httptest.NewRecorder()
	s.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return metrics(page.Body.String())
}

func (m metrics) value(t testing.TB, series string) float64 {
	t.Helper()
	_, rest, _ := strings.Cut(string(m), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatalf("no series %s", series)
	}
	return value
}

// peer is a client that collects every frame that it is sent.
type peer struct {
	proto.Welcome
	t       *testing.T
	conn    net.Conn
	reading chan struct{} // holds a token while the peer does not read

	mu     sync.Mutex
	frames []proto.Frame
	ended  bool
}

// dial connects, sends messages, and waits for what comes of that at once.
func (r *rig) dial(messages ...proto.Message) *peer {
	p := r.connect(messages...)
	synctest.Wait()
	if welcomes := all[proto.Welcome](p, proto.TypeWelcome); len(welcomes) > 0 {
		p.Welcome = welcomes[0]
	}
	return p
}

func (r *rig) connect(messages ...proto.Message) *peer {
	conn, err := r.listener.Dial(r.Context(), "", "")
	if err != nil {
		r.Fatal(err)
	}
	p := &peer{t: r.T, conn: conn, reading: make(chan struct{}, 1)}
	r.Cleanup(func() { _ = conn.Close(); p.resumeReading() })
	go p.read()
	p.send(messages...)
	return p
}

// join returns a seated peer that is never idle.
func (r *rig) join(name, room string) *peer {
	r.Helper()
	return r.stay(r.dial(proto.Join{Name: name, Room: room}))
}

func (r *rig) stay(p *peer) *peer {
	r.Helper()
	if p.ID == 0 {
		r.Fatalf("no Welcome, but %v", all[proto.Close](p, proto.TypeClose))
	}
	go func() {
		for {
			select {
			case <-time.After(3 * time.Second):
				p.send(proto.KeepAlive{})
			case <-r.Context().Done():
				return
			}
		}
	}()
	return p
}

func (p *peer) read() {
	for {
		p.reading <- struct{}{}
		p.resumeReading()
		f, err := proto.ReadFrame(p.conn, proto.MaxServerFrame)
		p.mu.Lock()
		if p.ended = err != nil; p.ended {
			p.mu.Unlock()
			return
		}
		p.frames = append(p.frames, f)
		p.mu.Unlock()
	}
}

func (p *peer) stopReading() { p.reading <- struct{}{} }

func (p *peer) resumeReading() {
	select {
	case <-p.reading:
	default:
	}
}

func (p *peer) send(messages ...proto.Message) {
	var data []byte
	for _, m := range messages {
		data = m.Append(data)
	}
	_, _ = p.conn.Write(data)
}

// raw is bytes to send as they are.
type raw string

func (r raw) Append(dst []byte) []byte { return append(dst, r...) }

func (p *peer) received() []proto.Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clip(p.frames)
}

type decoder[M any] interface {
	*M
	Decode([]byte) error
}

func all[M any, P decoder[M]](p *peer, t proto.Type) (messages []M) {
	for _, f := range p.received() {
		if f.Type == t {
			var m M
			if err := P(&m).Decode(f.Body); err != nil {
				p.t.Fatal(err)
			}
			messages = append(messages, m)
		}
	}
	return messages
}

func last[M any, P decoder[M]](p *peer, t proto.Type) M {
	p.t.Helper()
	messages := all[M, P](p, t)
	if len(messages) == 0 {
		p.t.Fatalf("player %d has no message of type %#x", p.ID, t)
	}
	return messages[len(messages)-1]
}

func (p *peer) states() []proto.State { return all[proto.State](p, proto.TypeState) }
func (p *peer) state() proto.State    { return last[proto.State](p, proto.TypeState) }
func (p *peer) lobby() proto.Lobby    { return last[proto.Lobby](p, proto.TypeLobby) }

func (p *peer) departures() []proto.PlayerLeft { return all[proto.PlayerLeft](p, proto.TypePlayerLeft) }
func (p *peer) refusals() []proto.Refused      { return all[proto.Refused](p, proto.TypeRefused) }

// sees returns a player of p's latest state, or the zero Player.
func (p *peer) sees(id uint16) proto.Player {
	for _, player := range p.state().Players {
		if player.ID == id {
			return player
		}
	}
	return proto.Player{}
}

func (p *peer) isEnded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ended
}

// wantClosed checks for one Close, as the last frame before the end of the stream.
func (p *peer) wantClosed(reason proto.Reason) {
	p.t.Helper()
	closes, frames := all[proto.Close](p, proto.TypeClose), p.received()
	if len(closes) != 1 || closes[0].Reason != reason || frames[len(frames)-1].Type != proto.TypeClose || !p.isEnded() {
		p.t.Errorf("got %v and ended=%v; want one last Close(%s)", closes, p.isEnded(), reason)
	}
}

func (p *peer) wantOpen() {
	p.t.Helper()
	if p.isEnded() {
		p.t.Errorf("player %d was closed: %v", p.ID, all[proto.Close](p, proto.TypeClose))
	}
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantAll[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

type stepFunc func([]game.Event, *game.Output)

func (f stepFunc) Step(events []game.Event, out *game.Output) { f(events, out) }

// withGame returns the built-in games and d, whose every room runs step.
func withGame(d game.Definition, step stepFunc) []game.Definition {
	d.New = func(game.Setup) game.Game { return step }
	return append(server.BuiltinGames(), d)
}
