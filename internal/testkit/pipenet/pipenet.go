// Package pipenet is a network in memory, so that tests can run real servers and
// clients under testing/synctest. Unlike net.Pipe, its connections have buffers
// and can be half-closed, as TCP's can.
package pipenet

import (
	"context"
	"net"
	"sync"
)

const backlog = 4096

// Listener is a net.Listener whose connections come from Dial.
type Listener struct {
	// Buffer is how many bytes each direction of a new connection holds.
	Buffer int

	pending chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

// Listen returns a Listener with buffers of 64 KiB.
func Listen() *Listener {
	return &Listener{Buffer: 64 << 10, pending: make(chan net.Conn, backlog), closed: make(chan struct{})}
}

// Dial connects to l. It has the form of net.Dialer's DialContext, and ignores the address.
func (l *Listener) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	client, server := Pipe(l.Buffer)
	select {
	case <-l.closed:
		return nil, net.ErrClosed
	default:
	}
	select {
	case l.pending <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.pending:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close also closes the connections that were never accepted.
func (l *Listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	for {
		select {
		case conn := <-l.pending:
			_ = conn.Close()
		default:
			return nil
		}
	}
}

// Addr implements net.Listener.
func (*Listener) Addr() net.Addr { return address{} }

type address struct{}

func (address) Network() string { return "pipe" }
func (address) String() string  { return "pipe:0" }
