package transport

import (
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/server/internal/channel"
)

// longestTurn is how much of the time between two turns counts against clients.
// The rest was the server's own pause.
const longestTurn = 200 * time.Millisecond

// loop runs some of the rooms, with their sockets, on one goroutine.
type loop struct {
	transport *Transport
	mailbox   mailbox
	lanes     [lanes]lane
	stopping  bool

	epoch time.Time
	now   time.Duration // since the epoch
	awake time.Duration // the same without the server's pauses: the clock of every time limit

	bytesIn, bytesOut int
	frames, wrapped   []byte // scratch space for one client's write
}

func newLoop(t *Transport) *loop {
	l := &loop{transport: t, epoch: time.Now(), mailbox: mailbox{ready: make(chan struct{}, 1)}}
	pollers := poll.New(poll.Options{MaxBacklog: maxBacklog})
	for i := range l.lanes {
		l.lanes[i] = lane{loop: l, number: i, poller: pollers.Sibling(), nextFrame: never}
	}
	return l
}

func (l *loop) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	var letters []letter
	for !l.stopping || l.hasSockets() {
		select {
		case <-timer.C:
		case <-l.mailbox.ready:
		}
		letters = l.mailbox.take(letters)
		if next := l.turn(letters); next != never {
			timer.Reset(next - l.now)
		}
		clear(letters) // or an idle loop would keep a room in memory
	}
}

func (l *loop) hasSockets() bool {
	return slices.ContainsFunc(l.lanes[:], func(n lane) bool { return n.poller.Len() > 0 })
}

// turn is what the loop does each time that it wakes. It returns when to wake next.
func (l *loop) turn(letters []letter) (next time.Duration) {
	l.readClock()
	for _, m := range letters {
		if m.task != nil {
			m.task()
		} else {
			m.room.receive(m.result)
		}
	}
	l.readClock()
	next = never
	for i := range l.lanes {
		if l.now >= l.lanes[i].nextFrame {
			l.lanes[i].frame()
			l.readClock()
		}
		next = min(next, l.lanes[i].nextFrame)
	}
	monitor := l.transport.config.Monitor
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
	for i := range l.lanes {
		for _, r := range l.lanes[i].rooms {
			r.close(errShutdown)
		}
	}
}

// letter is a room's result, or else a task for the loop's goroutine.
type letter struct {
	room   *room
	result *channel.Result
	task   func()
}

// mailbox never makes a sender wait. What can be in it is bounded by the rooms and the guests.
type mailbox struct {
	mu      sync.Mutex
	letters []letter
	ready   chan struct{}
}

func (m *mailbox) put(l letter) {
	m.mu.Lock()
	m.letters = append(m.letters, l)
	m.mu.Unlock()
	select {
	case m.ready <- struct{}{}:
	default:
	}
}

// take trades the letters that have been read for the new ones.
func (m *mailbox) take(read []letter) []letter {
	m.mu.Lock()
	defer m.mu.Unlock()
	letters := m.letters
	m.letters = read[:0]
	return letters
}
