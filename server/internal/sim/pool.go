// Package sim steps games on a pool of workers. It knows no socket, and keeps
// no schedule: a room steps when a batch is posted to it.
package sim

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
)

// minWorkers keeps a few slow rooms from holding up the others on a small machine.
const minWorkers = 4

// Pool is the backend that runs games in this process.
type Pool struct {
	games    []game.Definition
	maxRooms int64
	open     atomic.Int64

	mu         sync.Mutex
	changed    sync.Cond
	head, tail *room // the queue, linked through the rooms, so that its memory follows theirs
	closed     bool
}

// NewPool starts the workers for up to maxRooms rooms of the given games.
func NewPool(games []game.Definition, maxRooms int) *Pool {
	p := &Pool{games: games, maxRooms: int64(maxRooms)}
	p.changed.L = &p.mu
	for range max(minWorkers, runtime.GOMAXPROCS(0)) {
		go p.work()
	}
	return p
}

// Open implements backend.Backend.
func (p *Pool) Open(_ context.Context, gameName string, receive func(*backend.Result)) (backend.Room, error) {
	i := slices.IndexFunc(p.games, func(d game.Definition) bool { return d.Name == gameName })
	if i < 0 {
		return nil, fmt.Errorf("the simulation has no game %q", gameName)
	}
	if p.open.Add(1) > p.maxRooms {
		p.open.Add(-1)
		return nil, backend.ErrCapacity
	}
	return &room{pool: p, stepper: Stepper{New: p.games[i].New}, receive: receive}, nil
}

// Rooms counts the open rooms.
func (p *Pool) Rooms() int { return int(p.open.Load()) }

// Close lets the workers go. Nothing may be posted afterwards.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.changed.Broadcast()
}

func (p *Pool) push(r *room) {
	p.mu.Lock()
	if p.head == nil {
		p.head = r
	} else {
		p.tail.next = r
	}
	p.tail = r
	p.mu.Unlock()
	p.changed.Signal()
}

// pop waits for a room to step. It returns nil once the pool is closed.
func (p *Pool) pop() *room {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.head == nil {
		if p.closed {
			return nil
		}
		p.changed.Wait()
	}
	r := p.head
	p.head, r.next = r.next, nil
	if p.head == nil {
		p.tail = nil
	}
	return r
}

func (p *Pool) work() {
	for r := p.pop(); r != nil; r = p.pop() {
		if !r.state.CompareAndSwap(queued, stepping) {
			p.open.Add(-1)
			continue
		}
		result := r.stepper.Step(r.batch)
		if !r.state.CompareAndSwap(stepping, idle) {
			return // Close has replaced this worker
		}
		r.receive(result)
	}
}

// The states of a room.
const (
	idle int32 = iota
	queued
	stepping
	closed
)

type room struct {
	pool    *Pool
	stepper Stepper
	receive func(*backend.Result)
	batch   *backend.Batch
	state   atomic.Int32
	next    *room // in the queue
}

func (r *room) Post(batch *backend.Batch) {
	r.batch = batch
	r.state.Store(queued)
	r.pool.push(r)
}

func (r *room) Close() {
	switch r.state.Swap(closed) {
	case queued:
		return // the worker that takes it from the queue frees its place
	case stepping:
		go r.pool.work() // the step may never end
	}
	r.pool.open.Add(-1)
}
