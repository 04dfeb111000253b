package poll

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"time"
)

const (
	maxArrivals     = 4096 // reads waiting for Poll; past it, the readers wait
	maxQueuedWrites = 8
	streamReadSize  = 4 << 10
	maxReadSize     = 64 << 10 // holds any datagram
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
	// peerDone is set at a clean end of input. Such a peer may still be waiting for an answer.
	peerDone atomic.Bool
}

func startPortable(conn net.Conn, s *Socket, arrivals chan<- arrival) *portable {
	l := &portable{conn: conn, writes: make(chan []byte, maxQueuedWrites), done: make(chan struct{})}
	go l.readAll(s, arrivals)
	go l.writeAll()
	return l
}

func (l *portable) readAll(s *Socket, arrivals chan<- arrival) {
	size := streamReadSize
	if s.datagrams {
		size = maxReadSize
	}
	buf := make([]byte, size)
	for {
		n, err := l.conn.Read(buf)
		l.peerDone.Store(errors.Is(err, io.EOF))
		select {
		case arrivals <- arrival{socket: s, data: bytes.Clone(buf[:n]), at: time.Now(), err: err}:
		case <-l.done:
			return
		}
		if err != nil {
			return
		}
	}
}

func (l *portable) writeAll() {
	// Closing can block, as TLS does to say goodbye, so it happens here and not in close.
	defer l.conn.Close()
	for data := range l.writes {
		_, _ = l.conn.Write(data)
	}
	if half, ok := l.conn.(interface{ CloseWrite() error }); ok && !l.lingerUntil.IsZero() {
		_ = half.CloseWrite()
	}
	<-l.done
}

func (l *portable) write(data []byte) int {
	if len(l.writes) == cap(l.writes) {
		return 0
	}
	l.writes <- bytes.Clone(data)
	return len(data)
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
