package poll

import (
	"errors"
	"time"

	"github.com/arena/arena/internal/net/prefetch"
)

// Linger is the longest that Shutdown waits for the peer to close.
const Linger = time.Second

// ErrBacklog means that the peer is more than Options.MaxBacklog behind.
var ErrBacklog = errors.New("the peer is not reading")

// socketIO is what a Socket needs from the system. No method blocks.
type socketIO interface {
	// write returns how much of data it took.
	write(data []byte) (int, error)
	// dropped counts the datagrams that the system had no room to receive.
	dropped() uint32
	// setPaused stops or resumes reading.
	setPaused(paused bool) error
	// closeWrite half-closes. What was written before may still go out until lingerUntil.
	closeWrite(lingerUntil time.Time)
	close()
}

type phase uint8

const (
	open       phase = iota
	flushing         // shutting down, with bytes still to send
	halfClosed       // shutting down, until the peer closes
	closed
)

// Socket is one connection of a Poller.
type Socket struct {
	poller     *Poller
	io         socketIO
	descriptor descriptor // where io points, if the kernel serves the socket
	handler    Handler
	datagrams  bool
	phase      phase
	paused     bool
	listed     bool // in poller.waiting
	backlog    []byte
	since      time.Time // when the shutdown began
	failure    error     // to be reported at the end of a Poll
	overflow   *overflowWatch
}

// Write sends data, or queues what the system has no room for. It takes all of
// data or, with ErrBacklog, none. A datagram without room is lost, as it could
// be on the way. A socket that is no longer open discards data.
func (s *Socket) Write(data []byte) error {
	switch {
	case s.phase != open:
	case len(s.backlog) == 0:
		if n := s.send(data); n < len(data) && !s.datagrams {
			s.enqueue(data[n:])
		}
	case len(s.backlog)+len(data) > s.poller.options.MaxBacklog:
		return ErrBacklog
	default:
		s.backlog = append(s.backlog, data...)
	}
	return nil
}

// Backlog returns how many bytes wait for room in the system's buffer.
func (s *Socket) Backlog() int { return len(s.backlog) }

// SetPaused stops or resumes the reading of a stream, so that the peer meets backpressure. Reads
// that were already made may still be delivered. The peer's close waits too. Shutdown resumes.
func (s *Socket) SetPaused(paused bool) {
	if s.phase != open || s.paused == paused {
		return
	}
	s.paused = paused
	if err := s.io.setPaused(paused); err != nil {
		s.fail(err)
	}
}

// Window returns the receive window that a TCP peer last advertised, and the
// unit that it rounds that to. Both are 0 where the system does not tell.
func (s *Socket) Window() (size, unit int) {
	if io, ok := s.io.(interface{ window() (int, int) }); ok && s.phase == open {
		return io.window()
	}
	return 0, 0
}

// Prefetch adds the socket to a list, and has that loaded before each read.
func (s *Socket) Prefetch(needs *prefetch.List) {
	prefetch.Add(needs, s)
	if io, ok := s.io.(interface{ prefetch(*prefetch.List) }); ok && s.phase == open {
		io.prefetch(needs)
	}
}

// Shutdown sends the backlog and a final message, half-closes, and discards input
// until the peer closes or Linger has passed. Closing at once, with input
// unread, would reset the connection and could destroy that message.
func (s *Socket) Shutdown(final []byte) {
	switch {
	case s.phase != open:
	case s.datagrams:
		s.Close()
	default:
		s.SetPaused(false)
		s.phase, s.since = flushing, time.Now()
		s.enqueue(final)
		s.flush()
	}
}

// Close releases the socket at once.
func (s *Socket) Close() {
	if s.phase != closed {
		s.phase, s.backlog = closed, nil
		s.io.close()
		delete(s.poller.sockets, s)
	}
}

func (s *Socket) enqueue(data []byte) {
	s.backlog = append(s.backlog, data...)
	s.list()
}

// send returns how much of data is dealt with. A broken stream takes all, because
// its reading side reports the end. A datagram socket tells each error only once.
func (s *Socket) send(data []byte) int {
	n, err := s.io.write(data)
	if err == nil {
		return n
	}
	if s.datagrams {
		s.fail(err)
	}
	return len(data)
}

// fail ends the socket once Poll has delivered what came before the error.
func (s *Socket) fail(err error) {
	if s.failure == nil {
		s.failure = err
		s.list()
	}
}

func (s *Socket) list() {
	if !s.listed {
		s.listed = true
		s.poller.waiting = append(s.poller.waiting, s)
	}
}

func (s *Socket) flush() {
	if len(s.backlog) > 0 {
		s.backlog = s.backlog[s.send(s.backlog):]
	}
	if len(s.backlog) > 0 {
		return
	}
	s.backlog = nil
	if s.phase == flushing {
		s.phase = halfClosed
		s.io.closeWrite(s.since.Add(Linger))
	}
}

// advance moves a waiting socket along, and lists it again if it must wait on.
func (s *Socket) advance() {
	if s.failure != nil {
		s.deliver(nil, s.poller.now, s.failure)
		return
	}
	s.flush()
	if s.phase != open && s.poller.now.Sub(s.since) >= Linger {
		s.Close()
	}
	if len(s.backlog) > 0 || s.phase == halfClosed {
		s.list()
	}
}

// deliver takes the result of one read.
func (s *Socket) deliver(data []byte, at time.Time, err error) {
	datagram := s.datagrams && err == nil
	if datagram && s.overflow != nil && s.phase == open {
		s.overflow.noteDatagram(s)
	}
	if (datagram || len(data) > 0) && s.phase == open {
		s.handler.Received(data, at)
	}
	if err != nil {
		wasOpen := s.phase == open
		s.Close()
		if wasOpen {
			s.handler.Closed(err)
		}
	}
}
