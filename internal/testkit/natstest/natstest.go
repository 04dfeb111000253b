// Package natstest runs the real nats-server inside a test.
package natstest

import (
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/net/natsopt"
)

// Server is a nats-server on a loopback port of its own. It ends with the test.
type Server struct {
	t       testing.TB
	options server.Options
	running *server.Server
}

// Start starts a server, with whatever changes to its options.
func Start(t testing.TB, changes ...func(*server.Options)) *Server {
	t.Helper()
	s := &Server{t: t, options: server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, NoSigs: true}}
	for _, change := range changes {
		change(&s.options)
	}
	s.Restart()
	s.options.Port = s.running.Addr().(*net.TCPAddr).Port
	t.Cleanup(s.Stop)
	return s
}

// URL is where the server listens.
func (s *Server) URL() string { return s.running.ClientURL() }

// Connect returns a connection like the command's.
func (s *Server) Connect() *nats.Conn {
	s.t.Helper()
	conn, err := nats.Connect(s.URL(), nats.Timeout(time.Minute), natsopt.Reconnect)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(conn.Close)
	return conn
}

// Reload changes the options of the running server, as an edit of its configuration and a SIGHUP would.
func (s *Server) Reload(change func(*server.Options)) {
	s.t.Helper()
	change(&s.options)
	if err := s.running.ReloadOptions(s.options.Clone()); err != nil {
		s.t.Fatal(err)
	}
}

// Stop begins an outage.
func (s *Server) Stop() {
	s.running.Shutdown()
	s.running.WaitForShutdown()
}

// Restart ends an outage, on the same port.
func (s *Server) Restart() {
	s.t.Helper()
	var err error
	s.running, err = server.NewServer(s.options.Clone())
	if err != nil {
		s.t.Fatal(err)
	}
	s.running.Start()
	if !s.running.ReadyForConnections(time.Minute) {
		s.t.Fatal("nats-server did not start")
	}
}
