package botclient

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/arena/arena/botclient/internal/cluster"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/scenarios"
)

// reachTime is how long bots may fail to connect before that means that nothing is listening.
const reachTime = 2 * measure.BatchPeriod

// Progress is a run's state, and its figures over the last second or so.
type Progress struct {
	Elapsed, Planned time.Duration
	Bots             int // in a room
	Lost             int // failed joins and drops, since the start
	TickRate         float64
	StateRate        float64
	ArrivalP99       time.Duration
	TickP99          time.Duration
}

// conductor leads a crew through a run, and adds up what it measures.
type conductor struct {
	scenario    scenarios.Scenario
	totals      *measure.Totals
	progress    func(Progress)
	began       time.Duration // the scenario's duration
	recent      measure.Tally // since the last Progress
	interrupted bool
}

func (c *conductor) conduct(ctx context.Context, bots cluster.Crew) error {
	batches, interrupt := bots.Start(), ctx.Done()
	report := time.NewTimer(measure.BatchPeriod * 5 / 4) // between two rounds of batches
	defer report.Stop()
	var unreachable error // stands even if a bot gets through while the run is being cut short
	for {
		select {
		case <-interrupt:
			c.interrupted, interrupt = true, nil
			bots.Stop()
		case <-report.C:
			report.Reset(measure.BatchPeriod)
			c.reportProgress()
		case batch, running := <-batches:
			if !running {
				return cmp.Or(unreachable, c.unreachable())
			}
			c.add(batch)
			if batch.Settled {
				c.began = c.totals.Length
				bots.Begin()
			}
			if unreachable == nil && c.totals.Length >= reachTime {
				unreachable = c.unreachable()
			}
			// Going on after either of these would waste the user's time.
			if unreachable != nil || slices.ContainsFunc(batch.Tallies, hasFault) {
				bots.Stop()
			}
		}
	}
}

func hasFault(t measure.Tally) bool { return t.Count(measure.GeneratorFault) > 0 }

func (c *conductor) add(batch measure.Batch) {
	c.totals.Add(batch)
	for i, tally := range batch.Tallies {
		if !c.totals.Cohorts[i].Offends {
			c.recent.Merge(&tally)
		}
	}
}

// unreachable is an error if bots have dialled and none got through.
func (c *conductor) unreachable() error {
	var failures []measure.Cause
	for _, tally := range c.totals.Tallies {
		if tally.Sockets > 0 {
			return nil
		}
		failures = append(failures, tally.CausesOf(measure.JoinFailure)...)
	}
	if len(failures) == 0 {
		return nil
	}
	return &UnreachableError{Addr: dial.Redacted(c.scenario.Addr), Cause: failures[0].Name}
}

func (c *conductor) reportProgress() {
	recent := c.recent
	c.recent = measure.Tally{}
	if c.progress == nil {
		return
	}
	p := Progress{
		Elapsed: c.totals.Length, Planned: max(c.began, c.scenario.Ramp) + c.scenario.Duration,
		ArrivalP99: recent.Timed[measure.Arrival].All.Percentile(99), TickP99: recent.Timed[measure.Tick].All.Percentile(99),
	}
	p.TickRate, p.StateRate = recent.MeanRates()
	for _, stage := range c.scenario.Stages {
		p.Planned += stage.Duration
	}
	for _, tally := range c.totals.Tallies {
		p.Bots += tally.Present
		p.Lost += int(tally.Count(measure.JoinFailure) + tally.Count(measure.Drop))
	}
	c.progress(p)
}
