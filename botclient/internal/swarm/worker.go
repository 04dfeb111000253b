package swarm

import (
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/poll"
)

const maxBacklog = 1 << 20 // bytes that a bot queues for a server that is not reading

// worker runs some of the bots, in turns one poll.Interval apart.
type worker struct {
	swarm     *Swarm
	poller    *poll.Poller
	timers    wheel
	stalls    measure.Stalls
	recorders []*measure.Recorder // by cohort
	factories []Factory           // by group
	roster    roster

	turn    time.Duration // when the current turn began
	flushed time.Duration
	settled bool

	release   func() // lets the run end without waiting for this worker
	abandoned bool   // the run may be over, so no more batches

	errands int         // started by Session.Go, and not yet back
	returns chan func() // what errands leave to be done here
}

func newWorker(s *Swarm, slots []*slot, rooms []measure.OpenRooms) (*worker, error) {
	w := &worker{swarm: s, returns: make(chan func(), joinWindow)}
	w.roster = roster{worker: w, slots: slots, course: newCourse(s.plan.Scenario)}
	for i, cohort := range s.plan.Cohorts {
		w.recorders = append(w.recorders, measure.NewRecorder(cohort, &w.stalls, &rooms[i]))
	}
	for _, group := range s.plan.Scenario.Groups {
		factory, err := s.plan.Drivers(group)
		if err != nil {
			return nil, err
		}
		w.factories = append(w.factories, factory)
	}
	return w, nil
}

func (w *worker) run() {
	defer w.release()
	w.poller = poll.New(poll.Options{Timestamps: true, MaxBacklog: maxBacklog})
	defer w.poller.Close()
	alarm := time.NewTimer(0)
	defer alarm.Stop()

	for w.takeTurn(); !w.roster.finished(); w.takeTurn() {
		w.flushIfDue()
		w.awaitTurn(alarm)
	}
	w.handOver(true)

	// Goodbyes end within poll.Linger, and errands with their bot's context.
	for w.poller.Len() > 0 || w.errands > 0 {
		w.awaitTurn(alarm)
		w.turn = w.swarm.now()
		w.poller.Poll(time.Now())
	}
}

// takeTurn reads before it acts, so that no bot gives up on a message that has already come.
func (w *worker) takeTurn() {
	now := time.Now()
	w.turn = now.Sub(w.swarm.started)
	if !w.poller.Behind() { // a stall lasts until all that came during it has been read
		w.stalls.Polling(w.turn)
	}
	w.poller.Poll(now)
	if w.swarm.ctx.Err() != nil {
		w.roster.dismiss()
		return
	}
	w.timers.fire(w.turn)
	w.roster.follow(w.turn, time.Duration(w.swarm.began.Load()))
}

// awaitTurn waits for the next point of the grid, and takes errands back meanwhile.
func (w *worker) awaitTurn(alarm *time.Timer) {
	now := w.swarm.now()
	next := max(w.turn, now-poll.Interval).Truncate(poll.Interval) + poll.Interval
	if w.errands == 0 {
		time.Sleep(next - now)
		return
	}
	alarm.Reset(next - now)
	for {
		select {
		case then := <-w.returns:
			w.errands--
			then()
		case <-alarm.C:
			// A worker that is behind finds the alarm ready at once, and must not starve these.
			for range len(w.returns) {
				w.errands--
				(<-w.returns)()
			}
			return
		}
	}
}

// flushIfDue never waits. While the channel is crowded, the samples stay in the recorders.
func (w *worker) flushIfDue() {
	settled := w.roster.settled()
	due := w.turn/measure.BatchPeriod > w.flushed/measure.BatchPeriod || (settled && !w.settled)
	if batches := w.swarm.batches; due && len(batches) <= cap(batches)-len(w.swarm.workers) {
		w.handOver(settled)
	}
}

func (w *worker) handOver(settled bool) {
	if w.abandoned {
		return
	}
	batch := measure.Batch{From: w.flushed, To: w.turn}
	w.flushed = w.turn
	for _, recorder := range w.recorders {
		batch.Tallies = append(batch.Tallies, recorder.Flush(w.turn))
	}
	if settled && !w.settled {
		w.settled = true
		batch.Settled = w.swarm.unsettled.Add(-1) == 0
	}
	w.swarm.batches <- batch
}
