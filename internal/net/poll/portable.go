package poll

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/arena/arena/internal/net/errno"
)

const (
	maxArrivals     = 4096 // reads waiting for Poll; past it, the readers wait
	maxQueuedWrites = 8
	// A datagram has no backlog to wait in, and a reliable protocol sends many at once.
	maxQueuedDatagrams = 256
	streamReadSize     = 4 << 10
	maxReadSize        = 64 << 10 // holds any datagram
)

// arrival is the result of one read by a portable socket.
type arrival struct {
	socket *Socket
	data   []byte
	at     time.Time
	err    error
}

// portable serves any net.Conn with a reading and a writing goroutine. It never
// splits what it is given to write, so a WebSocket message holds whole frames.
type portable struct {
	conn        net.Conn
	writes      chan []byte
	lingerUntil time.Time // set by closeWrite, before it closes writes
	done        chan struct{}
	// resumed is set while the socket is paused, and closed at the end of that.
	resumed atomic.Pointer[chan struct{}]
	// peerDone is set at a clean end of input. Such a peer may still be waiting for an answer.
	peerDone atomic.Bool
}

func startPortable(conn net.Conn, s *Socket, arrivals chan<- arrival) *portable {
	queued := maxQueuedWrites
	if s.datagrams {
		queued = maxQueuedDatagrams
	}
	p := &portable{conn: conn, writes: make(chan []byte, queued), done: make(chan struct{})}
	go p.readAll(s, arrivals)
	go p.writeAll(s, arrivals)
	return p
}

func (p *portable) readAll(s *Socket, arrivals chan<- arrival) {
	size := streamReadSize
	if s.datagrams {
		size = maxReadSize
	}
	buf := make([]byte, size)
	for p.awaitResume() {
		n, err := p.conn.Read(buf)
		p.peerDone.Store(errors.Is(err, io.EOF))
		if !p.report(arrivals, arrival{socket: s, data: bytes.Clone(buf[:n]), at: time.Now(), err: err}) || err != nil {
			return
		}
	}
}

// awaitResume waits while the socket is paused. It gives false if the socket is closed first.
func (p *portable) awaitResume() bool {
	resumed := p.resumed.Load()
	if resumed == nil {
		return true
	}
	select {
	case <-*resumed:
		return true
	case <-p.done:
		return false
	}
}

func (p *portable) setPaused(paused bool) error {
	if paused {
		p.resumed.Store(new(make(chan struct{})))
	} else {
		close(*p.resumed.Swap(nil))
	}
	return nil
}

// report waits for room in arrivals. It gives false if the socket is closed first.
func (p *portable) report(arrivals chan<- arrival, a arrival) bool {
	select {
	case arrivals <- a:
		return true
	case <-p.done:
		return false
	}
}

func (p *portable) writeAll(s *Socket, arrivals chan<- arrival) {
	// Closing can block, as TLS does to say goodbye, so it happens here and not in close.
	defer p.conn.Close()
	for data := range p.writes {
		_, err := p.conn.Write(data)
		if err != nil && s.datagrams && !errors.Is(err, errno.NoBuffers) {
			p.report(arrivals, arrival{socket: s, at: time.Now(), err: err})
		}
	}
	if half, ok := p.conn.(interface{ CloseWrite() error }); ok && !p.lingerUntil.IsZero() {
		_ = half.CloseWrite()
	}
	<-p.done
}

func (p *portable) write(data []byte) (int, error) {
	if len(p.writes) == cap(p.writes) {
		return 0, nil
	}
	p.writes <- bytes.Clone(data)
	return len(data), nil
}

func (p *portable) dropped() (count uint32) {
	if conn, ok := p.conn.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { count = droppedDatagrams(fd) })
		}
	}
	return count
}

func (p *portable) closeWrite(lingerUntil time.Time) {
	p.lingerUntil = lingerUntil
	close(p.writes)
}

// close frees both goroutines.
func (p *portable) close() {
	deadline := time.Now()
	if p.lingerUntil.IsZero() {
		close(p.writes)
	} else if p.peerDone.Load() {
		deadline = p.lingerUntil
	}
	_ = p.conn.SetDeadline(deadline)
	close(p.done)
}
