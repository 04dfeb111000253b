// Package natspipe runs the real nats-server without a socket, so that a test
// of time limits can run it under the fake clock of testing/synctest.
package natspipe

import (
	"errors"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/net/natsopt"
)

// MaxPayload is far below the default, so that a message that ignores the limit shows.
const MaxPayload = 16 << 10

// Server ends with the test.
type Server struct {
	t       testing.TB
	running *server.Server

	mu    sync.Mutex
	pipes []net.Conn
	out   bool
}

// Start starts a server.
func Start(t testing.TB) *Server {
	t.Helper()
	options := &server.Options{DontListen: true, NoLog: true, NoSigs: true, NoSystemAccount: true, MaxPayload: MaxPayload}
	running, err := server.NewServer(options)
	if err != nil {
		t.Fatal(err)
	}
	running.Start()
	t.Cleanup(func() {
		running.Shutdown()
		running.WaitForShutdown()
		time.Sleep(time.Minute) // the clock stops with the test, and some of its goroutines sleep
	})
	return &Server{t: t, running: running}
}

// Connect returns a connection like the command's.
func (s *Server) Connect() *nats.Conn {
	s.t.Helper()
	conn, err := nats.Connect("", nats.InProcessServer(s), natsopt.Reconnect,
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})) // by default each cut pipe is printed
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(conn.Close)
	return conn
}

// InProcessConn implements nats.InProcessConnProvider.
func (s *Server) InProcessConn() (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out {
		return nil, errors.New("NATS is out")
	}
	pipe, err := s.running.InProcessConn()
	if err == nil {
		s.pipes = append(s.pipes, pipe)
	}
	return pipe, err
}

// SetOut begins an outage, which cuts every connection, or ends it.
func (s *Server) SetOut(out bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.out = out
	if out {
		for _, pipe := range s.pipes {
			_ = pipe.Close()
		}
		s.pipes = nil
	}
}
