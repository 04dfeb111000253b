// Package child runs the reference server as a process of its own, so that
// a pause of the bots' process cannot be taken for the server's, or hide one.
package child

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	startTimeout = 20 * time.Second
	stopTimeout  = 3 * time.Second
)

// Server is a running child. It ends when its stdin closes, so it cannot outlive even a parent that is killed.
type Server struct {
	Addr, HTTPAddr string

	cmd    *exec.Cmd
	stop   context.CancelFunc
	log    tail
	exited chan struct{}
	ended  time.Time
}

// Start runs "arena serve" with the given flags on free loopback ports, and waits until it listens.
func Start(flags ...string) (*Server, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{stop: stop, exited: make(chan struct{})}
	args := append([]string{"serve", "--child", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"}, flags...)
	s.cmd = exec.CommandContext(ctx, program, args...)
	stdin, inErr := s.cmd.StdinPipe()
	stdout, outErr := s.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		stop()
		return nil, err
	}
	s.cmd.Stderr = &s.log
	s.cmd.Cancel, s.cmd.WaitDelay = stdin.Close, stopTimeout
	if err := s.cmd.Start(); err != nil {
		stop()
		return nil, fmt.Errorf("cannot start a server: %w", err)
	}
	listening := s.readAddresses(stdout)
	go func() {
		_ = s.cmd.Wait() // Exit tells how it went
		s.ended = time.Now()
		close(s.exited)
	}()
	if !listening {
		s.Stop()
		return nil, fmt.Errorf("the server did not start (%s):\n%s", s.Exit(), strings.Join(s.LastLines(), "\n"))
	}
	return s, nil
}

func (s *Server) readAddresses(stdout io.Reader) bool {
	giveUp := time.AfterFunc(startTimeout, s.stop)
	defer giveUp.Stop()
	_, err := fmt.Fscan(bufio.NewReader(stdout), &s.Addr, &s.HTTPAddr)
	return err == nil
}

// Stop asks the server to shut down, kills it if it does not, and waits until it is gone.
func (s *Server) Stop() {
	s.stop()
	<-s.exited
}

// PID is the id of the process.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// Exited is closed once the process has ended.
func (s *Server) Exited() <-chan struct{} { return s.exited }

// Exit says how the process ended, as in "signal: killed". Call it only after that.
func (s *Server) Exit() string { return s.cmd.ProcessState.String() }

// Ended is when the process ended. Call it only after that.
func (s *Server) Ended() time.Time { return s.ended }

// LastLines returns the end of the server's log. Call it only after the process has ended.
func (s *Server) LastLines() []string { return s.log.lines() }

// DiesWithin reports whether the process has ended, or does so within wait.
func (s *Server) DiesWithin(wait time.Duration) bool {
	select {
	case <-s.exited:
	case <-time.After(wait):
	}
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}
