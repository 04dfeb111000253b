package swarm

import (
	"context"
	"math"
	"math/rand/v2"
	"net"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/internal/prefetch"
	"github.com/arena/arena/scenarios"
)

const joinTimeout = 10 * time.Second

type phase uint8

const (
	joining phase = iota
	playing
	ended
)

// Session is one stay of one bot, from dialling to leaving, as its Driver sees it.
// It belongs to its worker's goroutine. Moments are times since the run began.
type Session struct {
	// Meter takes the driver's states, violations and own measures.
	Meter *measure.Meter

	Index  int    // its number in the run
	Addr   string // the run's address, as typed
	Room   string // the room to ask for
	Random *rand.Rand
	Dialer *dial.Dialer
	// Hot lists what each input and each state will touch. A driver adds its own objects.
	Hot prefetch.List

	worker *worker
	slot   *slot
	group  *scenarios.Group
	driver Driver
	phase  phase
	began  time.Duration
	ctx    context.Context
	cancel context.CancelFunc

	comesBack bool

	period   time.Duration // between inputs
	input    timer
	deadline timer               // of the join, then of the stay
	delayed  map[*timer]struct{} // from After
}

func newSession(w *worker, s *slot) *Session {
	plan := &w.swarm.plan
	b := &Session{
		Index: s.index, Addr: plan.Scenario.Addr, Room: s.room, Random: &s.source.Rand, Dialer: plan.Dialer,
		worker: w, slot: s, group: &plan.Scenario.Groups[s.group], began: w.swarm.now(),
	}
	b.period = measure.Period(b.group.InputRate)
	b.Meter = w.recorders[plan.CohortOf[s.group]].NewMeter(s.index, s.group, &s.standing, b.period, b.began)
	b.ctx, b.cancel = context.WithCancel(context.Background())
	prefetch.Add(&b.Hot, b)
	prefetch.Add(&b.Hot, b.Meter)
	prefetch.Add(&b.Hot, &s.source)
	b.driver = w.factories[s.group](b)
	return b
}

func (b *Session) start() {
	b.deadline.action = func() { b.Lost("not welcomed within 10 s", "") }
	b.worker.timers.set(&b.deadline, b.began+joinTimeout, nil)
	b.driver.Start()
}

// Now returns the present moment.
func (b *Session) Now() time.Duration { return b.worker.swarm.now() }

// Moment returns the moment of a time from the poller.
func (b *Session) Moment(at time.Time) time.Duration { return at.Sub(b.worker.swarm.started) }

// Playing reports whether the bot has joined and not yet left.
func (b *Session) Playing() bool { return b.phase == playing }

// Ended reports whether the stay is over.
func (b *Session) Ended() bool { return b.phase == ended }

// Joined notes that the bot got in, and starts its inputs. Only the first call counts.
func (b *Session) Joined(room string, at time.Duration) {
	if b.phase != joining {
		return
	}
	b.phase = playing
	b.Meter.Joined(room, at)
	w := b.worker
	w.roster.tested(b.slot)

	b.input.action = b.sendInput
	w.timers.set(&b.input, firstInput(b.Index, b.period, b.Now()), &b.Hot)
	b.deadline.action = b.Leave
	switch stay := b.group.Churn.Stay; {
	case !b.slot.wanted:
		w.timers.set(&b.deadline, at, nil)
	case stay > 0:
		w.timers.set(&b.deadline, at+b.slot.around(stay), nil)
	default:
		b.deadline.cancel()
	}
}

// firstInput returns the first moment after now in a bot's own phase of the
// period. Steps of the golden ratio spread any number of bots evenly.
func firstInput(index int, period, now time.Duration) time.Duration {
	_, share := math.Modf(float64(index) * math.Phi)
	first := now.Truncate(period) + time.Duration(share*float64(period)).Truncate(poll.Interval)
	if first < now {
		first += period
	}
	return first
}

// sendInput keeps to the plan. After a stall it sends only the newest of the
// inputs that are late, because a burst could get the bot kicked for flooding.
func (b *Session) sendInput() {
	next := b.input.at + b.period
	seq, late := b.Meter.Planned(b.input.at, b.Now())
	b.worker.timers.set(&b.input, next, &b.Hot)
	if !late || next > b.worker.turn {
		b.driver.Input(seq)
	}
}

// InputPlanned tells a driver's Input when it was due.
func (b *Session) InputPlanned() time.Duration { return b.input.at - b.period }

// After calls action once the delay has passed, unless the stay has ended.
func (b *Session) After(delay time.Duration, action func()) {
	if b.phase == ended {
		return
	}
	if b.delayed == nil {
		b.delayed = map[*timer]struct{}{}
	}
	t := &timer{}
	t.action = func() {
		delete(b.delayed, t)
		action()
	}
	b.delayed[t] = struct{}{}
	b.worker.timers.set(t, max(b.Now()+delay, b.worker.turn+1), nil)
}

// Go runs an errand that may block, on a goroutine of its own. ctx ends with the
// stay. The func that the errand returns is then called on the worker, even after the stay.
func (b *Session) Go(errand func(ctx context.Context) (then func())) {
	b.worker.errands++
	go func() { b.worker.returns <- errand(b.ctx) }()
}

// Adopt hands conn to the worker's poller.
func (b *Session) Adopt(conn net.Conn, handler poll.Handler) (*poll.Socket, error) {
	b.Meter.Connected()
	socket, err := b.worker.poller.Add(conn, handler)
	if err == nil {
		socket.Prefetch(&b.Hot)
		socket.OnOverflow(b.overflowed)
	}
	return socket, err
}
