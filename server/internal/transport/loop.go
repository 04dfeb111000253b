package transport

import (
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/internal/poll"
	"github.com/arena/arena/server/internal/channel"
)

const (
	// longestSleep is the most time between two polls of a loop that has sockets.
	longestSleep = 50 * time.Millisecond
	// longestTurn is how much of the time between two turns counts against clients.
	// The rest was the server's own pause.
	longestTurn = 200 * time.Millisecond
	// maxBacklog is what may wait for one client beyond the kernel's buffer.
	maxBacklog = 256 << 10
)

// loop runs some of the rooms, with their sockets, on one goroutine.
type loop struct {
	transport *Transport
	mailbox   mailbox
	poller    *poll.Poller
	rooms     []*room
	opened    int // rooms ever
	stopping  bool

	epoch     time.Time
	now       time.Duration // since the epoch
	awake     time.Duration // the same without the server's pauses: the clock of every time limit
	polled    time.Duration // when the previous poll began
	nextFrame time.Duration

	bytesIn, bytesOut int
	frames, wrapped   []byte // scratch space for one client's write
}

func newLoop(t *Transport) *loop {
	return &loop{
		transport: t, epoch: time.Now(),
		mailbox: mailbox{ready: make(chan struct{}, 1)},
		poller:  poll.New(poll.Options{MaxBacklog: maxBacklog}),
	}
}

func (l *loop) run() {
	defer l.poller.Close()
	timer := time.NewTimer(0)
	defer timer.Stop()
	var letters []letter
	for !l.stopping || l.poller.Len() > 0 {
		select {
		case <-timer.C:
		case <-l.mailbox.ready:
		}
		letters = l.mailbox.take(letters)
		wasBusy := l.busy()
		l.turn(letters)
		// An idle loop must keep no room in memory: not through a letter, nor
		// through the last read of a closed socket, which one more poll discards.
		clear(letters)
		if wasBusy || l.busy() {
			timer.Reset(l.nextFrame - l.now)
		}
	}
}

func (l *loop) busy() bool { return len(l.rooms) > 0 || l.poller.Len() > 0 }

// turn is what the loop does each time that it wakes.
func (l *loop) turn(letters []letter) {
	l.readClock()
	for _, m := range letters {
		if m.task != nil {
			m.task()
		} else {
			m.room.receive(m.result)
		}
	}
	if l.readClock(); l.now >= l.nextFrame {
		l.frame()
		l.readClock()
	}
}

// frame takes in what clients have sent, and only then starts the ticks that
// are due, so that an input gets into the very next tick.
func (l *loop) frame() {
	l.poller.Poll(l.epoch.Add(l.now))
	l.polled, l.nextFrame = l.now, l.now+longestSleep
	l.rooms = slices.DeleteFunc(l.rooms, func(r *room) bool {
		r.advance()
		return r.closed
	})
	monitor := l.transport.config.Monitor
	monitor.BytesIn.Add(float64(l.bytesIn))
	monitor.BytesOut.Add(float64(l.bytesOut))
	l.bytesIn, l.bytesOut = 0, 0
}

func (l *loop) readClock() {
	now := time.Since(l.epoch)
	l.now, l.awake = now, l.awake+min(now-l.now, longestTurn)
}

func (l *loop) wakeBy(due time.Duration) { l.nextFrame = min(l.nextFrame, due) }

// adopt starts a room's ticks. Rooms take turns at the slots of a period, which
// spreads the work and lets those that share a slot share a wake-up.
func (l *loop) adopt(r *room) {
	slots := int(time.Second / time.Duration(r.game.TickRate) / poll.Interval)
	r.schedule = newSchedule(r.game.TickRate, time.Duration(l.opened%slots)*poll.Interval, l.now)
	if len(l.rooms) == 0 {
		l.polled = l.now
	}
	l.opened++
	l.rooms = append(l.rooms, r)
	l.wakeBy(r.schedule.due)
}

func (l *loop) closeRooms() {
	for _, r := range l.rooms {
		r.close(errShutdown)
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
