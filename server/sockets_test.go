package server_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

// live is a real server on real sockets.
type live struct {
	*testing.T
	server   *server.Server
	tcp, web string
}

func startLive(t *testing.T, config server.Config) *live {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	config.Logger = slog.New(slog.DiscardHandler)
	s := serve(t, config, listener)
	web := httptest.NewServer(s.Handler())
	t.Cleanup(web.Close)
	return &live{T: t, server: s, tcp: listener.Addr().String(), web: web.Listener.Addr().String()}
}

func (l *live) keep(conn net.Conn, err error) net.Conn {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
	l.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return conn
}

func (l *live) joinTCP(more ...proto.Message) net.Conn {
	conn := l.keep(net.Dial("tcp", l.tcp))
	data := proto.Join{Name: "tcp"}.Append(nil)
	for _, m := range more {
		data = m.Append(data)
	}
	_, _ = conn.Write(data)
	l.await(conn, proto.TypeWelcome)
	return conn
}

func (l *live) upgrade(origin string) (net.Conn, error) {
	dialer := ws.Dialer{Header: ws.HandshakeHeaderHTTP(http.Header{"Origin": {origin}})}
	conn, _, _, err := dialer.Dial(l.Context(), "ws://"+l.web+"/ws")
	return conn, err
}

// await skips to the next frame of a type, and returns its body.
func (l *live) await(stream io.Reader, t proto.Type) []byte {
	l.Helper()
	for {
		f, err := proto.ReadFrame(stream, proto.MaxServerFrame)
		if err != nil {
			l.Fatalf("waiting for type %#x: %v", t, err)
		}
		if f.Type == t {
			return f.Body
		}
	}
}

// messages reads a WebSocket's binary messages as one stream.
type messages struct {
	conn net.Conn
	rest []byte
}

func (m *messages) Read(p []byte) (n int, err error) {
	if len(m.rest) == 0 {
		m.rest, err = wsutil.ReadServerBinary(m.conn)
	}
	n = copy(p, m.rest)
	m.rest = m.rest[n:]
	return n, err
}

func TestWebSocketAndTCPShareARoom(t *testing.T) {
	l := startLive(t, server.Config{})
	tcp, browser := l.joinTCP(), &messages{conn: l.keep(l.upgrade("http://" + l.web))}
	_ = wsutil.WriteClientBinary(browser.conn, proto.Input{Seq: 5}.Append(proto.Join{Name: "web"}.Append(nil)))
	var state proto.State
	if err := state.Decode(l.await(browser, proto.TypeState)); err != nil || len(state.Players) != 2 || state.Ack != 5 {
		t.Errorf("the first state is %+v, %v", state, err)
	}
	_ = wsutil.WriteClientMessage(browser.conn, ws.OpPing, []byte("hi"))
	_ = wsutil.WriteClientMessage(browser.conn, ws.OpClose, ws.NewCloseFrameBody(ws.StatusGoingAway, ""))
	var control []ws.OpCode
	for h, err := ws.ReadHeader(browser.conn); err == nil; h, err = ws.ReadHeader(browser.conn) {
		if _, _ = io.CopyN(io.Discard, browser.conn, h.Length); h.OpCode.IsControl() {
			control = append(control, h.OpCode)
		}
	}
	wantAll(t, "control frames", control, ws.OpPong, ws.OpClose)
	want(t, "PlayerLeft", string(l.await(tcp, proto.TypePlayerLeft)), "\x00\x02\x00")
	want(t, "bytes were counted", scrape(l.server).value(t, "arena_sent_bytes_total") > 0, true)
}

func TestWebSocketHasTheSameLimits(t *testing.T) {
	l := startLive(t, server.Config{})
	join := proto.Join{Name: "web"}.Append(nil)
	for name, bad := range map[string]ws.Frame{
		"text":         ws.NewTextFrame(join),
		"empty":        ws.NewBinaryFrame(nil),
		"half a frame": ws.NewBinaryFrame(join[:4]),
		"a long frame": ws.NewBinaryFrame(make(proto.Command, 1024).Append(nil)),
		"huge":         ws.NewBinaryFrame(make([]byte, 100_000)),
	} {
		for _, joined := range []bool{false, true} {
			browser := &messages{conn: l.keep(l.upgrade(""))}
			if joined {
				_ = wsutil.WriteClientBinary(browser.conn, join)
				l.await(browser, proto.TypeWelcome)
			}
			_ = ws.WriteFrame(browser.conn, ws.MaskFrame(bad))
			want(t, name, proto.Reason(l.await(browser, proto.TypeClose)[0]), proto.ReasonMalformed)
		}
	}
}

func TestOnlyListedOriginsMayConnect(t *testing.T) {
	l := startLive(t, server.Config{Origins: []string{"https://play.example.com/"}})
	l.keep(l.upgrade("https://play.example.com"))
	for _, origin := range []string{"https://example.com", "http://play.example.com", "null", "http://" + l.web + ".example.com"} {
		if _, err := l.upgrade(origin); !errors.Is(err, ws.StatusError(http.StatusForbidden)) {
			t.Errorf("%s: got %v, want 403", origin, err)
		}
	}
}

func TestHealthFollowsShutdown(t *testing.T) {
	l := startLive(t, server.Config{})
	for _, status := range []int{http.StatusOK, http.StatusServiceUnavailable} {
		page := httptest.NewRecorder()
		l.server.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/healthz", nil))
		want(t, "status", page.Code, status)
		_ = l.server.Shutdown(t.Context())
	}
}

func TestUnreadInputCannotSwallowTheReason(t *testing.T) {
	l := startLive(t, server.Config{})
	conn := l.joinTCP()
	_, _ = conn.Write([]byte(strings.Repeat(string(proto.Input{}.Append(nil)), 20_000)))
	want(t, "reason", proto.Reason(l.await(conn, proto.TypeClose)[0]), proto.ReasonFlood)
}

func skipWithoutEpoll(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has the kernel's poller")
	}
}

// serverAllocations counts, by stack, what the server's loops and workers have allocated. A count for the
// whole process would need a tolerance, since the runtime and the periodic log line allocate too.
func serverAllocations() map[string]int64 {
	runtime.GC() // the profile is up to two collections old
	runtime.GC()
	size, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, 2*size)
	size, _ = runtime.MemProfile(records, true)
	counts := map[string]int64{}
	for _, record := range records[:size] {
		var functions []string
		for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			functions = append(functions, frame.Function)
		}
		stack := strings.Join(functions, "\n")
		inTick := strings.Contains(stack, "gateway.(*loop).run") || strings.Contains(stack, "sim.(*Pool).work")
		inScheduler := strings.Contains(stack, "runtime.acquireSudog") || strings.Contains(stack, "runtime.(*timers)")
		// The first Padding, and the first time that two results wait together, each grow a buffer for good.
		growsOnce := strings.Contains(stack, "AppendProbe") || strings.Contains(stack, "(*mailbox).put") && record.AllocObjects <= 2
		if inTick && !inScheduler && !growsOnce {
			counts[stack] += record.AllocObjects
		}
	}
	return counts
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	skipWithoutEpoll(t)
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	for _, radius := range []int{0, 2000} {
		t.Run(fmt.Sprint("radius ", radius), func(t *testing.T) {
			l := startLive(t, server.Config{TickRate: 250, RoomSize: 3, ViewRadius: radius})
			var conns []net.Conn
			for i := range 6 {
				conns = append(conns, l.joinTCP(proto.Subscribe{Deltas: i%2 == 0}))
			}
			buf, seq := make([]byte, 64<<10), uint32(0)
			fiftyTicks := func() {
				for range 50 {
					seq++
					for _, conn := range conns {
						_, _ = conn.Write(proto.Input{Seq: seq, Keys: proto.Keys(seq % 16)}.Append(buf[:0]))
						if _, err := conn.Read(buf); err != nil {
							t.Fatal(err)
						}
					}
				}
			}
			for range 4 {
				fiftyTicks() // buffers warm up
			}
			before := serverAllocations()
			if len(before) == 0 {
				t.Fatal("the profile does not even show the joins")
			}
			for range 6 {
				fiftyTicks()
			}
			for stack, count := range serverAllocations() {
				if count > before[stack] {
					t.Errorf("%d allocations at\n%s", count-before[stack], stack)
				}
			}
		})
	}
}

// With default buffers, the kernel of a client that never reads would take states for many minutes.
func TestAClientThatNeverReadsIsDroppedFromARealSocket(t *testing.T) {
	skipWithoutEpoll(t)
	if testing.Short() {
		t.Skip("takes some seconds of real time")
	}
	crowd := withGame(game.Definition{Name: "crowd"}, func(_ []game.Event, out *game.Output) {
		for id := range uint16(70) { // a State still smaller than the window's unit
			out.Players = append(out.Players, proto.Player{ID: id})
		}
	})
	l := startLive(t, server.Config{Games: crowd[len(crowd)-1:]})
	witness, deaf := l.joinTCP(), l.joinTCP()
	for {
		f, err := proto.ReadFrame(witness, proto.MaxServerFrame)
		if err != nil {
			t.Fatal(err)
		}
		if f.Type == proto.TypePlayerLeft {
			want(t, "PlayerLeft", string(f.Body), "\x00\x02\x05")
			return
		}
		for _, conn := range []net.Conn{witness, deaf} {
			_, _ = conn.Write(proto.KeepAlive{}.Append(nil))
		}
	}
}
