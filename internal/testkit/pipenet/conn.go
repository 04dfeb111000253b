package pipenet

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// stream is one direction of a connection.
type stream struct {
	mu             sync.Mutex
	changed        sync.Cond
	data           bytes.Buffer
	capacity       int
	reader, writer end
}

type end struct {
	closed   bool
	deadline time.Time
	timer    *time.Timer
}

func newStream(capacity int) *stream {
	s := &stream{capacity: capacity}
	s.changed.L = &s.mu
	return s
}

func (e *end) err() error {
	switch {
	case e.closed:
		return net.ErrClosed
	case !e.deadline.IsZero() && !time.Now().Before(e.deadline):
		return os.ErrDeadlineExceeded
	}
	return nil
}

// update runs change under the lock, and wakes whoever waits.
func (s *stream) update(change func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
	return nil
}

func (s *stream) setDeadline(e *end, t time.Time) error {
	return s.update(func() {
		if e.timer != nil {
			e.timer.Stop()
		}
		e.deadline = t
		if time.Until(t) > 0 {
			e.timer = time.AfterFunc(time.Until(t), func() { _ = s.update(func() {}) })
		}
	})
}

// Conn is one end of a connection.
type Conn struct{ in, out *stream }

// Pipe returns both ends of a connection that holds buffer bytes in each direction.
func Pipe(buffer int) (client, server *Conn) {
	up, down := newStream(buffer), newStream(buffer)
	return &Conn{in: down, out: up}, &Conn{in: up, out: down}
}

// Read implements net.Conn.
func (c *Conn) Read(p []byte) (int, error) {
	s := c.in
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.reader.err() == nil; s.changed.Wait() {
		if s.data.Len() > 0 || s.writer.closed {
			s.changed.Broadcast()
			return s.data.Read(p)
		}
	}
	return 0, s.reader.err()
}

// Pending returns how many bytes Read has ready, and whether the stream ends after them.
func (c *Conn) Pending() (n int, last bool) {
	c.in.mu.Lock()
	defer c.in.mu.Unlock()
	return c.in.data.Len(), c.in.writer.closed
}

// Write blocks while the buffer is full.
func (c *Conn) Write(p []byte) (written int, err error) {
	s := c.out
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; s.writer.err() == nil; s.changed.Wait() {
		if s.reader.closed {
			return written, io.ErrClosedPipe
		}
		if n := min(len(p)-written, s.capacity-s.data.Len()); n > 0 {
			s.data.Write(p[written:][:n])
			written += n
			s.changed.Broadcast()
		}
		if written == len(p) {
			return written, nil
		}
	}
	return written, s.writer.err()
}

// CloseWrite lets the peer read to the end of the stream.
func (c *Conn) CloseWrite() error { return c.out.update(func() { c.out.writer.closed = true }) }

// Close ends both directions. The peer can still read what was written.
func (c *Conn) Close() error {
	_ = c.CloseWrite()
	return c.in.update(func() { c.in.reader.closed = true })
}

// SetDeadline implements net.Conn.
func (c *Conn) SetDeadline(t time.Time) error {
	_ = c.SetReadDeadline(t)
	return c.SetWriteDeadline(t)
}

// SetReadDeadline implements net.Conn.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.in.setDeadline(&c.in.reader, t) }

// SetWriteDeadline implements net.Conn.
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.out.setDeadline(&c.out.writer, t) }

// LocalAddr implements net.Conn.
func (*Conn) LocalAddr() net.Addr { return address{} }

// RemoteAddr implements net.Conn.
func (*Conn) RemoteAddr() net.Addr { return address{} }
