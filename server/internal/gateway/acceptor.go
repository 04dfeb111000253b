package gateway

import (
	"container/list"
	"sync"

	"github.com/arena/arena/proto"
)

// maxWaiting bounds the connections without a seat. Past it the oldest goes, so
// that silent connections cannot lock out a player, whose Join comes at once.
const maxWaiting = 2048

var errEvicted = proto.Close{Reason: proto.ReasonCapacity, Text: "too many connections are waiting to join"}

// acceptor keeps track of the guests.
type acceptor struct {
	mu      sync.Mutex
	waiting list.List // of *pending, the oldest first
	closed  bool
	inside  sync.WaitGroup
}

// enter lists g. It reports false once the acceptor is shut.
func (d *acceptor) enter(g *pending) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return false
	}
	if d.waiting.Len() == maxWaiting {
		d.waiting.Remove(d.waiting.Front()).(*pending).interrupt(errEvicted)
	}
	g.place = d.waiting.PushBack(g)
	d.inside.Add(1)
	return true
}

// forget makes sure that g is not interrupted from now on.
func (d *acceptor) forget(g *pending) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting.Remove(g.place)
}

func (d *acceptor) shut() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	for e := d.waiting.Front(); e != nil; e = e.Next() {
		e.Value.(*pending).interrupt(errShutdown)
	}
}
