package swarm

import (
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/internal/net/poll"
)

const (
	maxBacklog = 1 << 20 // bytes that a bot queues for a server that is not reading
	// queuePeriod is how often a loop hands over a batch while the duration has yet to start, so that it starts promptly.
	queuePeriod = measure.BatchPeriod / 10
)

// loop runs some of the bots on one goroutine, in turns one poll.Interval apart.
type loop struct {
	swarm     *Swarm
	number    int
	poller    *poll.Poller
	timers    wheel
	stalls    track.Stalls
	recorders []*track.Recorder // by cohort
	factories []Factory         // by group
	bots      []*bot            // in a party or not
	scheduler scheduler

	turn    time.Duration // when the current turn began
	flushed time.Duration
	settled bool

	release   func() // lets the run end without waiting for this loop
	abandoned bool   // the run may be over, so no more batches

	tasks       int         // started by Session.Go, and not yet complete
	completions chan func() // what tasks leave to be done here
}

func newLoop(s *Swarm, share scheduler) (*loop, error) {
	l := &loop{swarm: s, number: len(s.loops), completions: make(chan func(), joinWindow)}
	l.scheduler = scheduler{loop: l, bots: share.bots, parties: share.parties, profile: newProfile(s.plan.Scenario)}
	l.bots = slices.Clone(share.bots)
	for _, party := range share.parties {
		party.loop, l.bots = l, append(l.bots, party.bots...)
	}
	for _, cohort := range s.plan.Cohorts {
		l.recorders = append(l.recorders, track.NewRecorder(cohort, &l.stalls))
	}
	for _, b := range l.bots {
		b.measures = l.recorders[s.plan.CohortOf[b.group]].NewBot(b.index, b.group)
	}
	for _, group := range s.plan.Scenario.Groups {
		if group.Exec != "" {
			l.factories = append(l.factories, nil) // its Launcher makes the drivers
			continue
		}
		factory, err := s.plan.Drivers(group)
		if err != nil {
			return nil, err
		}
		l.factories = append(l.factories, factory)
	}
	return l, nil
}

func (l *loop) run() {
	defer l.release()
	l.poller = poll.New(poll.Options{Timestamps: true, MaxBacklog: maxBacklog})
	defer l.poller.Close()
	alarm := time.NewTimer(0)
	defer alarm.Stop()

	for l.takeTurn(); !l.scheduler.finished(); l.takeTurn() {
		l.flushIfDue()
		l.awaitTurn(alarm)
	}
	for _, b := range l.bots {
		b.measures.Finish(l.turn)
	}
	l.flush(true)

	// Goodbyes end within poll.Linger, and tasks with their session's context.
	for l.poller.Len() > 0 || l.tasks > 0 {
		l.awaitTurn(alarm)
		l.turn = l.swarm.now()
		l.poller.Poll(time.Now())
		l.timers.fire(l.turn)
	}
}

// takeTurn reads before it acts, so that no bot gives up on a message that has already come.
func (l *loop) takeTurn() {
	now := time.Now()
	l.turn = now.Sub(l.swarm.started)
	if !l.poller.Behind() { // a stall lasts until all that came during it has been read
		if stall := l.stalls.Polling(l.turn); stall.Value > 0 {
			for _, recorder := range l.recorders {
				recorder.Stalled(stall)
			}
		}
	}
	l.poller.Poll(now)
	if l.swarm.ctx.Err() != nil {
		l.scheduler.dismiss()
		return
	}
	l.timers.fire(l.turn)
	l.scheduler.follow(l.turn, time.Duration(l.swarm.began.Load()))
}

// awaitTurn waits for the next multiple of poll.Interval, and completes tasks meanwhile.
func (l *loop) awaitTurn(alarm *time.Timer) {
	now := l.swarm.now()
	next := max(l.turn, now-poll.Interval).Truncate(poll.Interval) + poll.Interval
	if l.tasks == 0 {
		l.poller.Sleep(next - now)
		return
	}
	alarm.Reset(next - now)
	for {
		select {
		case then := <-l.completions:
			l.complete(then)
		case <-alarm.C:
			// A loop that is behind finds the alarm ready at once, and must not starve these.
			for range len(l.completions) {
				l.complete(<-l.completions)
			}
			return
		}
	}
}

func (l *loop) complete(then func()) {
	l.tasks--
	then()
}

// flushIfDue never waits. While the channel is crowded, the samples stay in the recorders.
func (l *loop) flushIfDue() {
	settled, period := l.scheduler.settled(), measure.BatchPeriod
	if l.settled && l.swarm.began.Load() == 0 {
		period = queuePeriod
	}
	due := l.turn/period > l.flushed/period || (settled && !l.settled)
	batches := l.swarm.batches
	if due && len(batches) <= cap(batches)-len(l.swarm.loops) {
		for _, b := range l.bots {
			b.closeSecond(l.turn)
		}
		l.flush(settled)
	}
}

func (l *loop) flush(settled bool) {
	if l.abandoned {
		return
	}
	batch := measure.Batch{From: l.flushed, To: l.turn, Loop: l.number, Stall: l.stalls.TakeLongest()}
	l.flushed = l.turn
	for _, recorder := range l.recorders {
		recorder.Flush(&batch)
	}
	if settled && !l.settled {
		l.settled = true
		batch.Settled = l.swarm.unsettled.Add(-1) == 0
	}
	l.swarm.batches <- batch
}
