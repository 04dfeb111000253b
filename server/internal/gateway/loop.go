package gateway

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/arena/arena/internal/net/fdlimit"
	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/server/internal/monitor"
)

const (
	// maxClockStep is the most that the awake clock moves at once. Any more was a pause of the server.
	maxClockStep = 200 * time.Millisecond
	// maxBacklog is what may wait for one client beyond the kernel's buffer.
	maxBacklog = 256 << 10
	// maxLingering bounds, over all loops, the closed connections that wait for their clients to read the reason.
	maxLingering = 1024
)

// Loops is a loop for each processor.
type Loops struct {
	loops   []*loop
	running sync.WaitGroup
}

// StartLoops returns loops that run until Stop.
func StartLoops(m *monitor.Monitor) *Loops {
	all := new(Loops)
	count := runtime.GOMAXPROCS(0)
	for range count {
		l := &loop{loopState: loopState{monitor: m, epoch: time.Now(), mailbox: mailbox{ready: make(chan struct{}, 1)}}}
		l.maxLingering = max(1, fdlimit.Share(maxLingering, 16)/count)
		pollers := poll.New(poll.Options{MaxBacklog: maxBacklog})
		for i := range l.phases {
			l.phases[i] = Phase{loop: &l.loopState, index: i, poller: pollers.Sibling(), nextPoll: Never}
			l.pollers = append(l.pollers, l.phases[i].poller)
		}
		all.loops = append(all.loops, l)
		all.running.Go(l.run)
	}
	return all
}

// Phase returns the phase for the nth room, going round the loops first.
func (all *Loops) Phase(n int) *Phase {
	return &all.loops[n%len(all.loops)].phases[n/len(all.loops)%phasesPerLoop]
}

// FindHangUps has every loop look for clients that have hung up, and returns when their rooms have been told, or ctx ends.
// Otherwise a loop notices a hang-up at its next poll, up to 50 ms later.
func (all *Loops) FindHangUps(ctx context.Context) {
	done := make(chan struct{}, len(all.loops))
	for _, l := range all.loops {
		l.mailbox.put(event{task: func() { l.awaitingHangUps = append(l.awaitingHangUps, done) }})
	}
	for range all.loops {
		select {
		case <-done:
		case <-ctx.Done():
			return
		}
	}
}

// Stop closes the acceptor and sends everyone Close(shutdown). It returns when all
// connections have ended, which takes little more than poll.Linger.
func (all *Loops) Stop(acceptor *Acceptor) {
	acceptor.Close()
	for _, l := range all.loops {
		l.mailbox.put(event{task: l.closeRooms})
	}
	acceptor.Wait()
	for _, l := range all.loops {
		l.mailbox.put(event{task: l.closeRooms}) // for those that the last pending connections opened
		l.mailbox.put(event{task: func() { l.stopping = true }})
	}
	all.running.Wait()
}

// loop runs some of the rooms, with their sockets, on one goroutine.
type loop struct {
	loopState
	phases   [phasesPerLoop]Phase
	stopping bool

	awaitingHangUps []chan<- struct{} // the calls of FindHangUps that this turn of the loop answers
}

// loopState is what the phases and connections of one loop share.
type loopState struct {
	monitor *monitor.Monitor
	mailbox mailbox

	epoch        time.Time
	now, awake   time.Duration
	previousPoll time.Duration // of the phase that is being polled

	pollers             []*poll.Poller
	conns, maxLingering int // conns leaves out those that are closed

	bytesIn, bytesOut int
	answers           []byte // to the read that is being handled
	scratch, wrapped  []byte // one client's frames, and the same in a WebSocket message
}

func (l *loop) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	var events []event
	for !l.stopping || l.conns+l.lingering() > 0 {
		select {
		case <-timer.C:
		case <-l.mailbox.ready:
		}
		events = l.mailbox.take(events)
		l.handle(events)
		l.findHangUps()
		clear(events) // or an idle loop would keep a room in memory
		if next := l.runPhases(); next != Never {
			timer.Reset(next - l.now)
		}
		l.monitor.BytesIn.Add(float64(l.bytesIn))
		l.monitor.BytesOut.Add(float64(l.bytesOut))
		l.bytesIn, l.bytesOut = 0, 0
	}
}

func (l *loop) handle(events []event) {
	l.readClock()
	for _, e := range events {
		if e.task != nil {
			e.task()
		}
		if e.room != nil {
			e.phase.tick(e.room)
		}
	}
}

// findHangUps looks once for all the callers that are waiting, so a flood of refused joins shares the cost.
func (l *loop) findHangUps() {
	if len(l.awaitingHangUps) == 0 {
		return
	}
	for i := range l.phases {
		l.phases[i].findHangUps()
	}
	for _, done := range l.awaitingHangUps {
		done <- struct{}{}
	}
	l.awaitingHangUps = nil
}

// runPhases runs those that are due, and returns when the next one is.
func (l *loop) runPhases() time.Duration {
	l.readClock()
	next := Never
	for i := range l.phases {
		phase := &l.phases[i]
		if l.now >= phase.nextPoll {
			phase.run()
			l.readClock()
		}
		next = min(next, phase.nextPoll)
	}
	return next
}

func (l *loop) readClock() {
	now := time.Since(l.epoch)
	l.awake += min(now-l.now, maxClockStep)
	l.now = now
}

func (l *loopState) lingering() int {
	sockets := 0
	for _, p := range l.pollers {
		sockets += p.Len()
	}
	return sockets - l.conns
}

func (l *loop) closeRooms() {
	for i := range l.phases {
		for _, r := range l.phases[i].rooms {
			r.Close(errShutdown)
		}
	}
}

// event is a task to run on the loop, a room to tick, or both.
type event struct {
	phase *Phase
	room  Room
	task  func()
}

// mailbox never makes a sender wait. The rooms, their seats and the pending connections bound what can be in it.
type mailbox struct {
	mu     sync.Mutex
	events []event
	ready  chan struct{}
}

func (m *mailbox) put(e event) {
	m.mu.Lock()
	m.events = append(m.events, e)
	m.mu.Unlock()
	select {
	case m.ready <- struct{}{}:
	default:
	}
}

// take returns the new events, and reuses the slice of those that have been handled.
func (m *mailbox) take(handled []event) []event {
	m.mu.Lock()
	defer m.mu.Unlock()
	events := m.events
	m.events = handled[:0]
	return events
}
