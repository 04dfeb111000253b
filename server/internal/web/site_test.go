package web_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/scenarios"
	"github.com/arena/arena/server"
)

// site is a server behind a relay, which a test can make slow, silent or unreachable.
type site struct {
	t         *testing.T
	config    server.Config
	server    atomic.Pointer[server.Server]
	url, addr string // for browsers, and for bots

	silent        atomic.Bool // the relay drops all bytes, and closes nothing
	refusing      atomic.Bool // it closes each new connection
	refusingGames atomic.Bool // the page is served, but not the WebSocket
	holding       sync.RWMutex

	mu      sync.Mutex
	relayed []net.Conn
}

func newSite(t *testing.T, config server.Config) *site {
	config.Logger, config.Seed = slog.New(slog.DiscardHandler), 1
	s := &site{t: t, config: config}
	s.start()
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/ws" && s.refusingGames.Load() {
			panic(http.ErrAbortHandler)
		}
		s.server.Load().Handler().ServeHTTP(w, r)
	}))
	relay := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	s.url, s.addr = "http://"+relay.Addr().String()+"/", "ws://"+origin.Listener.Addr().String()+"/ws"
	t.Cleanup(func() {
		relay.Close()
		s.cut()
		s.stop()
		origin.Close()
	})
	go func() {
		for near, err := relay.Accept(); err == nil; near, err = relay.Accept() {
			s.forward(near, origin.Listener.Addr())
		}
	}()
	return s
}

func (s *site) start() {
	s.server.Store(must(server.New(s.config))(s.t))
	s.refusing.Store(false)
}

func (s *site) stop() {
	s.refusing.Store(true)
	must(0, s.server.Load().Shutdown(context.Background()))(s.t)
}

func (s *site) forward(near net.Conn, to net.Addr) {
	if s.refusing.Load() {
		near.Close()
		return
	}
	far, err := net.Dial("tcp", to.String())
	if err != nil {
		near.Close()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relayed = append(s.relayed, near)
	go s.copy(far, near, func() {})
	go s.copy(near, far, func() {
		s.holding.RLock()
		defer s.holding.RUnlock()
	})
}

func (s *site) copy(to, from net.Conn, wait func()) {
	defer to.Close()
	buf := make([]byte, 32<<10)
	for lost := false; ; {
		n, err := from.Read(buf)
		wait()
		lost = lost || s.silent.Load() // a stream with a hole in it stays silent
		if !lost {
			_, _ = to.Write(buf[:n])
		}
		if err != nil {
			return
		}
	}
}

// slowly runs act while the server's answers are held back, as on a link whose round trip outlasts it.
func (s *site) slowly(act func()) {
	s.holding.Lock()
	defer s.holding.Unlock()
	act()
}

func (s *site) cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.relayed {
		conn.Close()
	}
}

// awaitMetric waits until /metrics has a line, or with has false, until it lacks it.
func (s *site) awaitMetric(line string, has bool) {
	s.t.Helper()
	for deadline := time.Now().Add(timeout); ; time.Sleep(20 * time.Millisecond) {
		page := httptest.NewRecorder()
		s.server.Load().Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		if bytes.Contains(page.Body.Bytes(), []byte("\n"+line)) == has {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("the metrics have %q: %v", line, !has)
		}
	}
}

// addPlayer seats a player who does nothing, past the relay.
func (s *site) addPlayer(room, name string) net.Conn {
	listener := pipenet.Listen()
	go func() { _ = s.server.Load().Serve(listener) }()
	conn := must(listener.Dial(s.t.Context(), "", ""))(s.t)
	must(conn.Write(proto.Join{Name: name, Room: room}.Append(nil)))(s.t)
	if answer := must(proto.ReadFrame(conn, proto.MaxServerFrame))(s.t); answer.Type != proto.TypeWelcome {
		s.t.Fatalf("%q was refused: %q", name, answer.Body)
	}
	go func() {
		defer conn.Close()
		_, _ = io.Copy(io.Discard, conn)
	}()
	go func() {
		for err := error(nil); err == nil; time.Sleep(time.Second) {
			_, err = conn.Write(proto.KeepAlive{}.Append(nil))
		}
	}()
	return conn
}

// addBots plays some bots in the open room, until stop is called.
func (s *site) addBots(t *testing.T, count int) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var playing sync.WaitGroup
	playing.Go(func() {
		scenario := scenarios.Scenario{Addr: s.addr, Duration: time.Hour, Groups: []scenarios.Group{{Count: count, Behavior: "chaser"}}}
		if _, err := botclient.Run(ctx, scenario, botclient.Options{}); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(playing.Wait)
	return func() {
		cancel()
		playing.Wait()
	}
}
