// Package pipeproc stands in for the processes of --exec, so that tests can run clients on the fake clock of testing/synctest.
package pipeproc

import (
	"context"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/arena/arena/internal/subprocess"
	"github.com/arena/arena/internal/testkit/pipenet"
)

// System is a subprocess.System on which every command runs the same function.
type System struct {
	// Main is the program. It returns its exit code.
	Main func(*Process) int

	mu    sync.Mutex
	ports []*pipenet.Socket
}

// Process is what a running program can see and do.
type Process struct {
	Args         []string
	Env          map[string]string
	First, Count int // its bots
	Output       io.Writer

	ctx    context.Context
	events net.Conn
}

// port is a socket whose address is its place in System.ports.
type port struct {
	*pipenet.Socket
	number int
}

func (p port) LocalAddr() net.Addr { return &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: p.number} }

// Find finds every program.
func (*System) Find(string) error { return nil }

// Listen opens a port in memory.
func (s *System) Listen() (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ports = append(s.ports, pipenet.ListenPacket())
	return port{s.ports[len(s.ports)-1], len(s.ports)}, nil
}

// Run calls Main.
func (s *System) Run(ctx context.Context, c subprocess.Command) (exit string, err error) {
	p := &Process{Args: c.Args, Env: map[string]string{}, Output: c.Output, ctx: ctx}
	for _, setting := range c.Env {
		name, value, _ := strings.Cut(setting, "=")
		p.Env[name] = value
	}
	p.First, _ = strconv.Atoi(p.Env["ARENA_INDEX"])
	p.Count, _ = strconv.Atoi(p.Env["ARENA_COUNT"])
	number, err := strconv.Atoi(strings.TrimPrefix(p.Env["ARENA_EVENTS"], "127.0.0.1:"))
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	socket := s.ports[number-1]
	s.mu.Unlock()
	if p.events, err = socket.Dial(ctx, "udp", ""); err != nil {
		return "", err
	}
	return fmt.Sprint("exit status ", s.Main(p)), nil
}

// Report sends arena one datagram.
func (p *Process) Report(format string, args ...any) { fmt.Fprintf(p.events, format, args...) }

// Sleep returns false, and at once, when arena has asked the process to exit.
func (p *Process) Sleep(d time.Duration) bool {
	if d > 0 {
		select {
		case <-p.ctx.Done():
		case <-time.After(d):
		}
	}
	return p.ctx.Err() == nil
}
