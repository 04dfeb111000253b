package botclient

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/botclient/internal/cluster"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/scenarios"
)

// reachTime is how long bots may fail to connect before that means that nothing is listening.
const reachTime = 2 * measure.BatchPeriod

var errFailedFast = fmt.Errorf("%w for certain", judge.ErrEndedEarly)

// Progress is a run's state, and its figures over the last second or so.
type Progress struct {
	Elapsed, Planned time.Duration
	Bots             int // waiting or playing
	Lost             int // failed joins and drops, since the start
	TickRate         float64
	StateRate        float64
	ArrivalP99       time.Duration
	TickP99          time.Duration
}

// coordinator takes the bots through a run, wherever they are, and adds up what they measure.
type coordinator struct {
	scenario    scenarios.Scenario
	totals      *tally.Totals
	progress    func(Progress)
	interim     func()      // may be nil
	hasFailed   func() bool // nil unless the run is to end when it has
	interimDue  time.Time
	interimTook time.Duration // the last time
	settled     time.Duration // the first ramp; 0 until then
	queued      int           // the bots that were in then, if most of them were waiting
	began       time.Duration // the scenario's duration
	recent      measure.Stats // since the last Progress
	stopped     error         // why the run was ended early
}

func (c *coordinator) run(ctx context.Context, bots cluster.Executor) error {
	batches, interrupt := bots.Start(), ctx.Done()
	report := time.NewTimer(measure.BatchPeriod * 5 / 4) // between two rounds of batches
	defer report.Stop()
	var unreachable error // stands even if a bot gets through while the run is being cut short
	for {
		select {
		case <-interrupt:
			c.stopped = cmp.Or(c.stopped, context.Cause(ctx))
			interrupt = nil
			bots.Stop()
		case <-report.C:
			report.Reset(measure.BatchPeriod)
			c.reportProgress()
			c.reportInterim()
			if c.stopped == nil && c.hasFailed != nil && c.hasFailed() {
				c.stopped = errFailedFast
				bots.Stop()
			}
		case batch, running := <-batches:
			if !running {
				return cmp.Or(unreachable, c.unreachable())
			}
			c.add(batch)
			if batch.Settled {
				c.settled = max(1, c.totals.Length)
			}
			if c.settled > 0 && c.began == 0 && !c.isQueueing() {
				c.began = max(1, c.totals.Length)
				bots.Begin()
			}
			if unreachable == nil && c.totals.Length >= reachTime {
				unreachable = c.unreachable()
			}
			// Going on after either of these would waste the user's time.
			if unreachable != nil || slices.ContainsFunc(batch.Stats, hasFault) {
				bots.Stop()
			}
		}
	}
}

// isQueueing reports whether the duration is put off. That is so if over half of the bots that the first
// ramp brought in were waiting at its end, and until half of them have played.
func (c *coordinator) isQueueing() bool {
	var in, waiting, played int
	limit, needsStates := measure.DefaultLongestWait, false
	for i, cohort := range c.totals.Cohorts {
		if stats := &c.totals.Stats[i]; !cohort.Abusive {
			in, waiting, played = in+stats.Present, waiting+stats.Waiting, played+stats.Played
			limit, needsStates = cmp.Or(cohort.Limits.Wait, limit), needsStates || cohort.Limits.RequiresStates()
		}
	}
	if (c.queued == 0 || !needsStates) && 2*waiting <= in {
		return false
	}
	c.queued = cmp.Or(c.queued, in)
	return 2*played < c.queued && c.totals.Length-c.settled < limit
}

// reportInterim takes no more than a twentieth of the time, so that on a busy machine the batches do not pile up behind it.
func (c *coordinator) reportInterim() {
	began := time.Now()
	if c.interim == nil || began.Before(c.interimDue) {
		return
	}
	c.interim()
	took := time.Since(began)
	c.interimDue = began.Add(20 * min(took, c.interimTook)) // one slow call may only mean that the process was paused in it
	c.interimTook = took
}

func hasFault(stats measure.Stats) bool { return stats.Count(measure.GeneratorFault) > 0 }

func (c *coordinator) add(batch measure.Batch) {
	c.totals.Add(batch)
	for i, stats := range batch.Stats {
		if !c.totals.Cohorts[i].Abusive {
			c.recent.Merge(&stats)
		}
	}
}

// unreachable is an error if bots have dialled and none got through.
func (c *coordinator) unreachable() error {
	var failures []measure.Cause
	for _, stats := range c.totals.Stats {
		if stats.Sockets > 0 {
			return nil
		}
		failures = append(failures, stats.CausesOf(measure.JoinFailure)...)
	}
	if len(failures) == 0 {
		return nil
	}
	return &UnreachableError{Addr: secret.Redacted(c.scenario.Addr), Cause: failures[0].Name}
}

func (c *coordinator) reportProgress() {
	recent := c.recent
	c.recent = measure.Stats{}
	if c.progress == nil {
		return
	}
	p := Progress{
		Elapsed: c.totals.Length, Planned: max(cmp.Or(c.began, c.totals.Length), c.scenario.Ramp) + c.scenario.Duration,
		ArrivalP99: recent.Timed[measure.Arrival].All.Percentile(99), TickP99: recent.Timed[measure.Tick].All.Percentile(99),
	}
	p.TickRate, p.StateRate = recent.MeanRates()
	for _, stage := range c.scenario.Stages {
		p.Planned += stage.Duration
	}
	for _, stats := range c.totals.Stats {
		p.Bots += stats.Present
		p.Lost += int(stats.Count(measure.JoinFailure) + stats.Count(measure.Drop))
	}
	c.progress(p)
}
