package gateway

import (
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/server/internal/backend"
)

// longestTurn is how much of the time between two turns counts against clients.
// The rest was the server's own pause.
const longestTurn = 200 * time.Millisecond

// loop runs some of the rooms, with their sockets, on one goroutine.
type loop struct {
	gateway  *Gateway
	mailbox  mailbox
	phases   [phases]phase
	stopping bool

	epoch time.Time
	now   time.Duration // since the epoch
	awake time.Duration // the same without the server's pauses: the clock of every time limit

	bytesIn, bytesOut int
	frames, wrapped   []byte // scratch space for one client's write
}

func newLoop(t *Gateway) *loop {
	l := &loop{gateway: t, epoch: time.Now(), mailbox: mailbox{ready: make(chan struct{}, 1)}}
	pollers := poll.New(poll.Options{MaxBacklog: maxBacklog})
	for i := range l.phases {
		l.phases[i] = phase{loop: l, number: i, poller: pollers.Sibling(), nextFrame: never}
	}
	return l
}

func (l *loop) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	var events []event
	for !l.stopping || l.hasSockets() {
		select {
		case <-timer.C:
		case <-l.mailbox.ready:
		}
		events = l.mailbox.take(events)
		if next := l.turn(events); next != never {
			timer.Reset(next - l.now)
		}
		clear(events) // or an idle loop would keep a room in memory
	}
}

func (l *loop) hasSockets() bool {
	return slices.ContainsFunc(l.phases[:], func(n phase) bool { return n.poller.Len() > 0 })
}

// turn is what the loop does each time that it wakes. It returns when to wake next.
func (l *loop) turn(events []event) (next time.Duration) {
	l.readClock()
	for _, m := range events {
		if m.task != nil {
			m.task()
		} else {
			m.room.receive(m.result)
		}
	}
	l.readClock()
	next = never
	for i := range l.phases {
		if l.now >= l.phases[i].nextFrame {
			l.phases[i].frame()
			l.readClock()
		}
		next = min(next, l.phases[i].nextFrame)
	}
	monitor := l.gateway.config.Monitor
	monitor.BytesIn.Add(float64(l.bytesIn))
	monitor.BytesOut.Add(float64(l.bytesOut))
	l.bytesIn, l.bytesOut = 0, 0
	return next
}

func (l *loop) readClock() {
	now := time.Since(l.epoch)
	l.now, l.awake = now, l.awake+min(now-l.now, longestTurn)
}

func (l *loop) closeRooms() {
	for i := range l.phases {
		for _, r := range l.phases[i].rooms {
			r.close(errShutdown)
		}
	}
}

// event is a room's result, or else a task for the loop's goroutine.
type event struct {
	room   *room
	result *backend.Result
	task   func()
}

// mailbox never makes a sender wait. What can be in it is bounded by the rooms and the guests.
type mailbox struct {
	mu     sync.Mutex
	events []event
	ready  chan struct{}
}

func (m *mailbox) put(l event) {
	m.mu.Lock()
	m.events = append(m.events, l)
	m.mu.Unlock()
	select {
	case m.ready <- struct{}{}:
	default:
	}
}

// take trades the events that have been read for the new ones.
func (m *mailbox) take(read []event) []event {
	m.mu.Lock()
	defer m.mu.Unlock()
	events := m.events
	m.events = read[:0]
	return events
}
