// Package faultserver is a server for tests, with faults of known size. It speaks
// the six core messages, shares no code with the real server, and runs on a fake clock too.
package faultserver

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/proto"
)

// Config describes the server. The zero value is a healthy one.
type Config struct {
	TickRate float64 // the real one; default 20
	Claims   uint8   // the tick rate in Welcome; default 20
	RoomSize int     // default 10
	Seats    int     // joins past this many get Close(capacity); default no limit
	Mute     bool    // no Join is ever answered
	// Fault may spoil each tick of each room. Rooms call it concurrently.
	Fault func(*Tick)
}

// Tick is one tick of one room, before it runs.
type Tick struct {
	Room   int // counted from 1, and named "room-1" and so on
	Number uint32
	Due    time.Duration // since the server started

	Late     time.Duration // how much later it starts; the ticks that it overruns are lost
	Work     time.Duration // how long it takes, as the next State reports; default 1 ms
	Lag      time.Duration // how long its States take on the way
	Still    bool          // inputs are acked, but nobody moves
	Withhold bool          // no State is sent
	// Send replaces what a player is sent. An empty answer closes the connection.
	Send func(id uint16, state proto.State) []byte
}

// Server is a running fault server.
type Server struct {
	config  Config
	started time.Time
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	rooms  [][]*player
	joins  int
	inputs map[string][]proto.Input
}

type player struct {
	id   uint16
	ack  uint32
	keys proto.Keys
	x, y float64
	post chan parcel
}

type parcel struct {
	due  time.Time
	data []byte
}

// Start serves listener until Close.
func Start(listener net.Listener, config Config) *Server {
	config.TickRate, config.Claims, config.RoomSize = cmp.Or(config.TickRate, 20), cmp.Or(config.Claims, 20), cmp.Or(config.RoomSize, 10)
	s := &Server{config: config, started: time.Now(), inputs: map[string][]proto.Input{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	context.AfterFunc(s.ctx, func() { _ = listener.Close() })
	s.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() { s.serve(conn) })
		}
	})
	return s
}

// Close cuts every connection and waits for the server's goroutines.
func (s *Server) Close() {
	s.cancel()
	s.running.Wait()
}

// Inputs returns the first thousand inputs of each player, by name. Call it after Close.
func (s *Server) Inputs() map[string][]proto.Input { return s.inputs }

func (s *Server) serve(conn net.Conn) {
	ctx, hangUp := context.WithCancel(s.ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	var join proto.Join
	if frame, err := proto.ReadFrame(conn, proto.MaxClientFrame); err != nil || join.Decode(frame.Body) != nil {
		return
	}
	p := &player{x: 500, y: 500, post: make(chan parcel, 1024)}
	s.running.Go(func() {
		defer hangUp()
		p.deliver(ctx, conn)
	})
	if !s.config.Mute {
		defer s.seat(p)()
	}
	for {
		var input proto.Input
		if frame, err := proto.ReadFrame(conn, proto.MaxClientFrame); err != nil {
			return
		} else if frame.Type != proto.TypeInput || input.Decode(frame.Body) != nil {
			continue
		}
		s.mu.Lock()
		p.ack, p.keys = input.Seq, input.Keys
		if len(s.inputs[join.Name]) < 1000 {
			s.inputs[join.Name] = append(s.inputs[join.Name], input)
		}
		s.mu.Unlock()
	}
}

func (p *player) deliver(ctx context.Context, conn net.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-p.post:
			if !sleep(ctx, time.Until(next.due)) || len(next.data) == 0 {
				return
			}
			_, _ = conn.Write(next.data)
		}
	}
}

func (s *Server) seat(p *player) (leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.joins++; s.config.Seats > 0 && s.joins > s.config.Seats {
		p.post <- parcel{data: proto.Close{Reason: proto.ReasonCapacity, Text: "full"}.Append(nil)}
		return func() {}
	}
	room := slices.IndexFunc(s.rooms, func(players []*player) bool { return len(players) < s.config.RoomSize })
	if room < 0 {
		room, s.rooms = len(s.rooms), append(s.rooms, nil)
		s.running.Go(func() { s.runRoom(room) })
	}
	p.id, s.rooms[room] = uint16(s.joins), append(s.rooms[room], p)
	welcome := proto.Welcome{ID: p.id, TickRate: s.config.Claims, Width: 1000, Height: 1000, Room: fmt.Sprint("room-", room+1)}
	p.post <- parcel{data: welcome.Append(nil)}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.rooms[room] = slices.DeleteFunc(s.rooms[room], func(other *player) bool { return other == p })
	}
}

func (s *Server) runRoom(room int) {
	period := time.Duration(float64(time.Second) / s.config.TickRate)
	var previousWork time.Duration
	for number, due := uint32(1), time.Since(s.started).Truncate(period)+period; ; number++ {
		tick := Tick{Room: room + 1, Number: number, Due: due, Work: time.Millisecond}
		if s.config.Fault != nil {
			s.config.Fault(&tick)
		}
		if !sleep(s.ctx, time.Until(s.started.Add(due+tick.Late+tick.Work))) {
			return
		}
		s.move(room, tick)
		if !tick.Withhold {
			s.broadcast(room, tick, previousWork)
		}
		previousWork, due = tick.Work, due+max(period, tick.Late+tick.Work)
	}
}

// move takes one step of the coin game. It is as long as both the real and the claimed tick rate allow.
func (s *Server) move(room int, tick Tick) {
	if tick.Still {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.rooms[room] {
		held := func(key proto.Keys) float64 { return float64(min(1, p.keys&key)) }
		dx, dy := held(proto.Right)-held(proto.Left), held(proto.Down)-held(proto.Up)
		step := 200 / max(s.config.TickRate, float64(s.config.Claims), 20) / max(1, math.Hypot(dx, dy))
		p.x, p.y = min(1000, max(0, p.x+dx*step)), min(1000, max(0, p.y+dy*step))
	}
}

func (s *Server) broadcast(room int, tick Tick, previousWork time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, to := range s.rooms[room] {
		state := proto.State{
			Tick: tick.Number, Ack: to.ack, TickMicros: uint32(previousWork.Microseconds()), Coins: []proto.Coin{{X: 100, Y: 900}},
		}
		for _, p := range s.rooms[room] {
			state.Players = append(state.Players, proto.Player{ID: p.id, X: uint16(p.x + 0.5), Y: uint16(p.y + 0.5)})
		}
		data := state.Append(nil)
		if tick.Send != nil {
			data = tick.Send(to.id, state)
		}
		select {
		case to.post <- parcel{due: time.Now().Add(tick.Lag), data: data}:
		default: // this player is not reading
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	// Timers that are due at once, on many goroutines, crash the race detector under synctest (go.dev/issue/78156).
	if d <= 0 {
		return ctx.Err() == nil
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
