package pipenet

import (
	"bytes"
	"context"
	"net"
	"strconv"
	"sync"
	"time"
)

const queuedDatagrams = 1024

// Socket is one end of a UDP in memory. It is a net.PacketConn and, if it came from Dial, a net.Conn.
type Socket struct {
	peer   *Socket // nil for a server
	name   string
	inbox  chan datagram
	closed chan struct{}
	once   sync.Once

	mu     sync.Mutex
	dialed int
}

type datagram struct {
	data []byte
	from *Socket
}

// ListenPacket returns a server's socket.
func ListenPacket() *Socket { return newSocket("server", nil) }

func newSocket(name string, peer *Socket) *Socket {
	return &Socket{name: name, peer: peer, inbox: make(chan datagram, queuedDatagrams), closed: make(chan struct{})}
}

// Dial connects to s. It has the form of net.Dialer's DialContext, and ignores the address.
func (s *Socket) Dial(context.Context, string, string) (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dialed++
	return newSocket(strconv.Itoa(s.dialed), s), nil
}

// ReadFrom implements net.PacketConn.
func (s *Socket) ReadFrom(into []byte) (int, net.Addr, error) {
	select {
	case d := <-s.inbox:
		return copy(into, d.data), d.from, nil
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

// WriteTo takes an address from ReadFrom. A datagram without room is lost.
func (s *Socket) WriteTo(data []byte, to net.Addr) (int, error) {
	select {
	case to.(*Socket).inbox <- datagram{bytes.Clone(data), s}:
	default:
	}
	return len(data), nil
}

// Read implements net.Conn.
func (s *Socket) Read(into []byte) (int, error) {
	n, _, err := s.ReadFrom(into)
	return n, err
}

// Write implements net.Conn.
func (s *Socket) Write(data []byte) (int, error) { return s.WriteTo(data, s.peer) }

// Close ends every read.
func (s *Socket) Close() error {
	s.once.Do(func() { close(s.closed) })
	return nil
}

// SetDeadline closes the socket, since the poller sets one only to end a read for good.
func (s *Socket) SetDeadline(time.Time) error { return s.Close() }

// SetReadDeadline is SetDeadline.
func (s *Socket) SetReadDeadline(t time.Time) error { return s.SetDeadline(t) }

// SetWriteDeadline does nothing, as no write blocks.
func (*Socket) SetWriteDeadline(time.Time) error { return nil }

// LocalAddr returns s, which is its own address.
func (s *Socket) LocalAddr() net.Addr { return s }

// RemoteAddr implements net.Conn.
func (s *Socket) RemoteAddr() net.Addr { return s.peer }

// Network implements net.Addr.
func (*Socket) Network() string { return "udp" }

func (s *Socket) String() string { return s.name }
