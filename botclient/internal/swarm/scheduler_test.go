package swarm

import (
	"context"
	"io"
	"net"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/scenarios"
)

// ledger counts what the drivers of a run are asked to do.
type ledger struct {
	t        *rapid.T
	open     map[int]bool // by bot
	sessions map[int]int
	faults   []string
}

// fickleDriver gets in, fails, hangs, waits, finishes or is disconnected, as its bot's random numbers say.
type fickleDriver struct {
	*ledger
	session *Session
}

func (d fickleDriver) Start() {
	s := d.session
	d.check(!d.open[s.Index], "a second session for one bot")
	d.open[s.Index] = true
	d.sessions[s.Index]++
	d.act()
}

func (d fickleDriver) act() {
	s := d.session
	s.After(time.Duration(s.Random.IntN(400))*time.Millisecond, func() {
		d.act()
		[]func(){
			func() { s.Joined("a", s.Now()) }, func() { s.Joined("b", s.Now()) }, func() { s.Waiting(s.Now()) },
			s.Finished, func() { s.Opened(new(Path)) }, func() { s.Disconnected(new(Path), io.EOF) }, func() { s.Lost("refused", "") }, func() {},
		}[s.Random.IntN(8)]()
	})
}

func (d fickleDriver) Input(int64) { d.check(d.session.Playing(), "an input out of play") }

func (d fickleDriver) Stop() {
	d.check(d.open[d.session.Index], "a session that stopped twice")
	delete(d.open, d.session.Index)
}

func (l *ledger) check(ok bool, fault string) {
	if !ok {
		l.faults = append(l.faults, fault)
	}
}

func TestEveryBotIsTriedAndEverySessionEndsWhateverDriversDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		s.Seed, s.JoinTimeout = rapid.Uint64().Draw(t, "seed"), time.Second
		if rapid.Bool().Draw(t, "churn") {
			s.Groups[0].Churn = scenarios.Churn{Stay: 500 * time.Millisecond, Away: 100 * time.Millisecond}
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			l := &ledger{t: t, open: map[int]bool{}, sessions: map[int]int{}}
			sum, length := l.run(s.WithDefaults())
			planned := s.Ramp + s.Duration
			for _, stage := range s.Stages {
				planned += stage.Duration
			}
			// Both the first ramp and the end may wait for a join, and the end for a reconnect after it.
			if len(l.faults) > 0 || len(l.open) > 0 || len(l.sessions) != s.Peak() || sum.Present != 0 || length > planned+5*s.JoinTimeout {
				t.Fatalf("%q; %d of %d bots tried, %d open, %d present after %s", l.faults, len(l.sessions), s.Peak(), len(l.open), sum.Present, length)
			}
			started := 0
			for _, n := range l.sessions {
				started += n
			}
			if ended := sum.Joins + sum.Count(measure.JoinFailure); ended != int64(started) {
				t.Fatalf("%d of %d sessions count as a join or a failure to join", ended, started)
			}
		})
	})
}

func (l *ledger) run(s scenarios.Scenario) (*measure.Stats, time.Duration) {
	cohorts := []measure.Cohort{{Target: measure.Target{TickRate: 20, StateRate: 20}}}
	swarm, err := New(Plan{
		Scenario: s, Cohorts: cohorts, CohortOf: []int{0}, Shard: Shard{Of: 1},
		Dialer: &dial.Dialer{Network: func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }},
		Drivers: func(scenarios.Group) (Factory, error) {
			return func(session *Session) Driver { return fickleDriver{l, session} }, nil
		},
	})
	if err != nil {
		l.t.Fatal(err)
	}
	defer swarm.Stop()
	totals := tally.New(cohorts)
	for batch := range swarm.Start() {
		totals.Add(batch)
		if batch.Settled {
			swarm.Begin()
		}
	}
	return &totals.Summary().All, totals.Length
}
