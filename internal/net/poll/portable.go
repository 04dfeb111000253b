package poll

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"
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
	l := &portable{conn: conn, writes: make(chan []byte, queued), done: make(chan struct{})}
	go l.readAll(s, arrivals)
	go l.writeAll(s, arrivals)
	return l
}

func (l *portable) readAll(s *Socket, arrivals chan<- arrival) {
	size := streamReadSize
	if s.datagrams {
		size = maxReadSize
	}
	buf := make([]byte, size)
	for l.awaitResume() {
		n, err := l.conn.Read(buf)
		l.peerDone.Store(errors.Is(err, io.EOF))
		if !l.report(arrivals, arrival{socket: s, data: bytes.Clone(buf[:n]), at: time.Now(), err: err}) || err != nil {
			return
		}
	}
}

// awaitResume waits while the socket is paused. It gives false if the socket is closed first.
func (l *portable) awaitResume() bool {
	resumed := l.resumed.Load()
	if resumed == nil {
		return true
	}
	select {
	case <-*resumed:
		return true
	case <-l.done:
		return false
	}
}

func (l *portable) setPaused(paused bool) error {
	if paused {
		l.resumed.Store(new(make(chan struct{})))
	} else {
		close(*l.resumed.Swap(nil))
	}
	return nil
}

// report waits for room in arrivals. It gives false if the socket is closed first.
func (l *portable) report(arrivals chan<- arrival, a arrival) bool {
	select {
	case arrivals <- a:
		return true
	case <-l.done:
		return false
	}
}

func (l *portable) writeAll(s *Socket, arrivals chan<- arrival) {
	// Closing can block, as TLS does to say goodbye, so it happens here and not in close.
	defer l.conn.Close()
	for data := range l.writes {
		_, err := l.conn.Write(data)
		if err != nil && s.datagrams && !errors.Is(err, syscall.ENOBUFS) {
			l.report(arrivals, arrival{socket: s, at: time.Now(), err: err})
		}
	}
	if half, ok := l.conn.(interface{ CloseWrite() error }); ok && !l.lingerUntil.IsZero() {
		_ = half.CloseWrite()
	}
	<-l.done
}

func (l *portable) write(data []byte) (int, error) {
	if len(l.writes) == cap(l.writes) {
		return 0, nil
	}
	l.writes <- bytes.Clone(data)
	return len(data), nil
}

func (l *portable) dropped() (count uint32) {
	if conn, ok := l.conn.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { count = droppedDatagrams(fd) })
		}
	}
	return count
}

func (l *portable) closeWrite(lingerUntil time.Time) {
	l.lingerUntil = lingerUntil
	close(l.writes)
}

// close frees both goroutines.
func (l *portable) close() {
	deadline := time.Now()
	if l.lingerUntil.IsZero() {
		close(l.writes)
	} else if l.peerDone.Load() {
		deadline = l.lingerUntil
	}
	_ = l.conn.SetDeadline(deadline)
	close(l.done)
}
