// Package gateway is the server's socket code. It knows frames and the limits of a connection, and nothing of seats or games.
//
// A new connection is pending, on a goroutine of its own, until it has sent its first frame and been admitted. Then it
// becomes a Conn on the loop that runs its room. A loop is one goroutine, so nothing that it owns needs a lock.
package gateway

import (
	"container/list"
	"context"
	"net"
	"sync"
	"time"

	"github.com/arena/arena/internal/net/fdlimit"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/internal/monitor"
)

// maxPending bounds the connections without a seat. Past it the oldest is closed, so
// that silent connections cannot lock out a player, whose Join comes at once.
const maxPending = 2048

var (
	errEvicted  = proto.Close{Reason: proto.ReasonCapacity, Text: "too many connections are waiting to join"}
	errShutdown = proto.Close{Reason: proto.ReasonShutdown, Text: "the server is shutting down"}
)

// Acceptor holds the pending connections.
type Acceptor struct {
	Monitor *monitor.Monitor
	// Admit decides on a connection's first frame, and may block until ctx ends.
	// It returns a function that takes the connection over, or the error to close it with.
	Admit func(ctx context.Context, first proto.Frame) (takeOver func(*Pending), err error)

	mu      sync.Mutex
	pending list.List // of *Pending, the oldest first
	closed  bool
	running sync.WaitGroup
}

// Accept takes a connection that carries bare frames. It does not block.
func (a *Acceptor) Accept(conn net.Conn) { a.accept(&Pending{conn: conn, wire: newWire(false)}, nil) }

// AcceptWebSocket takes a connection after its handshake. early is what was read beyond that.
func (a *Acceptor) AcceptWebSocket(conn net.Conn, early []byte) {
	a.accept(&Pending{conn: conn, wire: newWire(true)}, early)
}

func (a *Acceptor) accept(p *Pending, early []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		go p.conn.Close() // TLS may block in Close
		return
	}
	if a.pending.Len() >= fdlimit.Share(maxPending, 4) {
		a.pending.Remove(a.pending.Front()).(*Pending).interrupt(errEvicted)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	p.cancel, p.entry = cancel, a.pending.PushBack(p)
	a.running.Go(func() { a.serve(ctx, p, early) })
}

func (a *Acceptor) serve(ctx context.Context, p *Pending, early []byte) {
	defer p.cancel(nil)
	var takeOver func(*Pending)
	first, err := p.readFirstFrame(ctx, early)
	if err == nil {
		takeOver, err = a.Admit(ctx, first)
	}
	if err != nil {
		farewell, reason := p.wire.farewell(err)
		a.Monitor.Closed(reason)
		p.reject(ctx, farewell)
		a.remove(p)
		return
	}
	a.remove(p)
	_ = p.conn.SetDeadline(time.Time{})
	takeOver(p)
}

// remove also makes sure that p is not interrupted from now on.
func (a *Acceptor) remove(p *Pending) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pending.Remove(p.entry)
}

// Pending counts the connections that have no seat.
func (a *Acceptor) Pending() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.pending.Len()
}

// Close refuses new connections, and starts to send the pending ones Close(shutdown).
func (a *Acceptor) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	for e := a.pending.Front(); e != nil; e = e.Next() {
		e.Value.(*Pending).interrupt(errShutdown)
	}
}

// Wait follows Close. It returns when no connection is pending.
func (a *Acceptor) Wait() { a.running.Wait() }
