// Package server is arena's authoritative game server. Clients send keys and
// nothing else; PROTOCOL.md specifies the wire, and package game what a game is.
//
// A connection goes from internal/gateway, which has the sockets, through internal/matchmaker to
// a room of internal/room. For each tick, the room has a backend run one step of its game.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/gateway"
	"github.com/arena/arena/server/internal/matchmaker"
	"github.com/arena/arena/server/internal/monitor"
	"github.com/arena/arena/server/internal/node"
	"github.com/arena/arena/server/internal/room"
	"github.com/arena/arena/server/internal/sim"
	"github.com/arena/arena/server/internal/store"
)

const (
	acceptRetry = 50 * time.Millisecond
	spareRooms  = 1024        // places in the pool for rooms that are closing
	logTimeout  = time.Second // for the last lines, at shutdown
)

// Server hosts rooms for the connections of any number of listeners.
type Server struct {
	config     Config
	monitor    *monitor.Monitor
	acceptor   *gateway.Acceptor
	matchmaker *matchmaker.Matchmaker

	stopping context.Context
	stop     context.CancelFunc
	stopped  chan struct{}
}

// New starts a server that has no listener yet. [Server.Shutdown] releases it.
func New(config Config) (*Server, error) {
	config, err := config.resolve()
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, monitor: monitor.New(config.Logger), stopped: make(chan struct{})}
	rooms := room.Config{
		ViewRadius: config.ViewRadius, Grace: config.Grace, Seed: config.Seed, Monitor: s.monitor,
		Settings: firstSettings, GameMessages: gameMessages,
	}
	closeStore := func() {}
	if config.DB != "" {
		writer, err := store.NewWriter(config.DB, s.monitor)
		if err != nil {
			return nil, err
		}
		rooms.Save, closeStore = writer.Save, writer.Close
	}
	games, closeBackend, err := s.openBackend()
	if err != nil {
		closeStore()
		return nil, err
	}
	rooms.Backend = games
	loops := gateway.StartLoops(s.monitor)
	s.matchmaker = matchmaker.New(matchmaker.Config{
		Games: config.Games, MaxPlayers: config.MaxPlayers, MaxRooms: config.MaxRooms,
		Authenticate: config.Authenticate, Loops: loops, Room: rooms,
	})
	s.acceptor = &gateway.Acceptor{Monitor: s.monitor, Admit: s.matchmaker.Admit}
	s.monitor.Gauge("arena_players", "Seats that are taken, held ones too.", s.matchmaker.Players)
	s.monitor.Gauge("arena_rooms", "Rooms that are running.", s.matchmaker.Rooms)
	s.monitor.Gauge("arena_waiting_connections", "Connections that have no seat.", s.acceptor.Pending)
	s.stopping, s.stop = context.WithCancel(context.Background())
	go s.run(func() { loops.Stop(s.acceptor) }, closeBackend, closeStore)
	return s, nil
}

// openBackend also returns what closes it.
func (s *Server) openBackend() (backend.Backend, func(), error) {
	if s.config.NATS == nil {
		// A room that has emptied takes one more step, while its successors may have opened.
		pool := sim.NewPool(s.config.Games, 2*s.config.MaxRooms+spareRooms)
		return pool, pool.Close, nil
	}
	nodes, err := node.NewBackend(s.config.NATS, s.config.Games, s.monitor.Log)
	if err != nil {
		return nil, nil, err
	}
	s.monitor.Gauge("arena_nodes", "Nodes that are linked and not stopping.", nodes.Nodes)
	return nodes, nodes.Close, nil
}

// run keeps the log going until the server has stopped and each part is closed.
func (s *Server) run(closers ...func()) {
	defer close(s.stopped)
	closed, logged := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(logged)
		s.monitor.Run(closed, s.matchmaker.Players, s.matchmaker.Rooms)
	}()
	<-s.stopping.Done()
	for _, closePart := range closers {
		closePart()
	}
	close(closed)
	select {
	case <-logged:
	case <-time.After(logTimeout):
	}
}

// Serve accepts connections until Shutdown, when it returns nil, or until the
// listener is closed. It closes the listener.
func (s *Server) Serve(listener net.Listener) error {
	closeListener := sync.OnceFunc(func() { _ = listener.Close() })
	defer closeListener()
	defer context.AfterFunc(s.stopping, closeListener)()
	for failing := false; ; {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			s.acceptor.Accept(conn)
		case s.stopping.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default: // such as a lack of file descriptors, which passes
			if !failing {
				s.monitor.Error("cannot accept connections for now", slog.String("cause", err.Error()))
			}
			time.Sleep(acceptRetry)
		}
		failing = err != nil
	}
}

// Shutdown stops accepting and sends every client Close(shutdown). It returns
// when they have gone, which each has a second to do, and finished matches are
// stored. If ctx ends first, it returns ctx's error and the shutdown goes on.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stop()
	select {
	case <-s.stopped:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
