package swarm

import (
	"container/heap"
	"time"
)

// timer is an action that a worker takes in its first turn at or after a moment.
type timer struct {
	action func()
	at     time.Duration
	serial uint64 // keeps timers of one moment in the order in which they were set
	place  int    // in the heap, counted from 1; 0 while not pending
}

// timers is a heap of pending timers. Setting one allocates nothing.
type timers struct {
	pending []*timer
	serial  uint64
}

func (h *timers) set(t *timer, at time.Duration) {
	h.cancel(t)
	h.serial++
	t.at, t.serial = at, h.serial
	heap.Push(h, t)
}

// cancel reports whether t was pending.
func (h *timers) cancel(t *timer) bool {
	if t.place == 0 {
		return false
	}
	heap.Remove(h, t.place-1)
	return true
}

func (h *timers) fire(now time.Duration) {
	for len(h.pending) > 0 && h.pending[0].at <= now {
		heap.Pop(h).(*timer).action()
	}
}

// The methods below are for container/heap.

func (h *timers) Len() int { return len(h.pending) }

func (h *timers) Less(i, j int) bool {
	a, b := h.pending[i], h.pending[j]
	return a.at < b.at || (a.at == b.at && a.serial < b.serial)
}

func (h *timers) Swap(i, j int) {
	h.pending[i], h.pending[j] = h.pending[j], h.pending[i]
	h.pending[i].place, h.pending[j].place = i+1, j+1
}

func (h *timers) Push(t any) {
	h.pending = append(h.pending, t.(*timer))
	t.(*timer).place = len(h.pending)
}

func (h *timers) Pop() any {
	last := len(h.pending) - 1
	t := h.pending[last]
	h.pending[last], h.pending, t.place = nil, h.pending[:last], 0
	return t
}
