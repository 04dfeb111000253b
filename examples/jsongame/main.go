// Jsongame is a tiny game server that knows nothing of arena, for bot.js to be tried against.
// Players log in over HTTP, and then walk along a line over a WebSocket that carries JSON.
//
//	go run ./examples/jsongame -listen 127.0.0.1:8080 -work 40ms
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
)

const tickPeriod = 50 * time.Millisecond

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to listen on")
	work := flag.Duration("work", 0, "make each tick take this `long`")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Println("listening on", listener.Addr())
	g := newGame()
	go g.run(context.Background(), *work)
	log.Fatal(http.Serve(listener, g.handler()))
}

type welcome struct {
	Type string `json:"type"`
	Room string `json:"room"`
}

type input struct {
	Seq int `json:"seq"`
	DX  int `json:"dx"`
}

type state struct {
	Type   string  `json:"type"`
	Tick   int     `json:"tick"`
	Ack    int     `json:"ack"`    // the newest input applied
	TickMs float64 `json:"tickMs"` // the work of the previous tick
	X      int     `json:"x"`
}

type player struct {
	input input
	x     int
}

// game is one room.
type game struct {
	ticket string // a real login would give each player its own

	mu      sync.Mutex
	players map[net.Conn]*player
}

func newGame() *game { return &game{ticket: rand.Text(), players: map[net.Conn]*player{}} }

func (g *game) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"ticket": g.ticket})
	})
	mux.HandleFunc("GET /play", g.play)
	return mux
}

func (g *game) play(w http.ResponseWriter, r *http.Request) {
	if strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") != g.ticket {
		http.Error(w, "log in first", http.StatusUnauthorized)
		return
	}
	conn, _, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	send(conn, welcome{Type: "welcome", Room: "line"})

	p := &player{}
	g.locked(func() { g.players[conn] = p })
	defer g.locked(func() { delete(g.players, conn) })
	for {
		var next input
		text, err := wsutil.ReadClientText(conn)
		if err != nil || json.Unmarshal(text, &next) != nil {
			return
		}
		g.locked(func() { p.input = next })
	}
}

func (g *game) run(ctx context.Context, work time.Duration) {
	ticker := time.NewTicker(tickPeriod)
	defer ticker.Stop()
	var took time.Duration
	for tick := 1; ctx.Err() == nil; tick++ {
		<-ticker.C
		began := time.Now()
		time.Sleep(work)
		g.locked(func() {
			for conn, p := range g.players {
				p.x += min(max(p.input.DX, -1), 1)
				send(conn, state{Type: "state", Tick: tick, Ack: p.input.Seq, TickMs: took.Seconds() * 1000, X: p.x})
			}
		})
		took = time.Since(began)
	}
}

func (g *game) locked(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
}

// send drops a player who does not keep up.
func send[M welcome | state](conn net.Conn, message M) {
	text, _ := json.Marshal(message) // fails only for types that JSON lacks
	_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	if wsutil.WriteServerText(conn, text) != nil {
		_ = conn.Close()
	}
}
