package botclient_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/faultserver"
	"github.com/arena/arena/internal/natstest"
	"github.com/arena/arena/internal/pipenet"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// fleet is a fault server, a real NATS and some workers, on the real clock.
type fleet struct {
	t        *testing.T
	nats     *natstest.Server
	listener *pipenet.Listener
	server   *faultserver.Server
	workers  []*nats.Conn
}

func newFleet(t *testing.T, workers int, config faultserver.Config) *fleet {
	t.Parallel()
	f := &fleet{t: t, nats: natstest.Start(t), listener: pipenet.Listen()}
	f.server = faultserver.Start(f.listener, config)
	t.Cleanup(f.server.Close)
	var working sync.WaitGroup
	for i := range workers {
		conn := f.nats.Connect()
		f.workers = append(f.workers, conn)
		working.Go(func() {
			if err := botclient.Work(t.Context(), conn, fmt.Sprint("w", i), botclient.Options{Dial: f.listener.Dial}); err != nil {
				t.Error(err)
			}
		})
	}
	t.Cleanup(working.Wait)
	return f
}

// unhurried is a scenario whose verdict does not depend on how busy this machine is.
func unhurried(count int, duration time.Duration) scenarios.Scenario {
	return scenarios.Scenario{
		Duration: duration, Seed: 7, TickRate: 0.2, Groups: []scenarios.Group{{Count: count, InputRate: 20}},
		Require: []string{"tick_rate off", "state_rate off"},
	}
}

// run calls midway, if there is one, once all bots are in.
func (f *fleet) run(ctx context.Context, workers int, s scenarios.Scenario, midway func()) result {
	options := botclient.Options{Workers: workers, NATS: f.nats.Connect(), Dial: f.listener.Dial}
	options.Progress = func(p botclient.Progress) {
		if p.Bots == s.Peak() && midway != nil {
			midway()
			midway = nil
		}
	}
	report, err := botclient.Run(ctx, s, options)
	if err != nil {
		f.t.Error(err)
		report = &reports.Report{}
	}
	return result{Report: report, t: f.t}
}

func TestWorkersGiveOneReportThatCountsEachTickOnce(t *testing.T) {
	var ticks atomic.Int64
	f := newFleet(t, 3, withFault(func(t *tick) {
		t.Work = time.Duration(1000+t.Number) * time.Microsecond
		ticks.Add(1)
	}))
	r := f.run(t.Context(), 3, unhurried(10, 2*time.Second), nil).is(reports.Pass).says("w0", "w1", "w2")
	if r.Bots != (reports.Bots{Requested: 10, Joined: 10}) || r.Rooms.Count != 1 {
		t.Errorf("bots %+v in %d rooms", r.Bots, r.Rooms.Count)
	}
	if counted := r.Metrics["tick"].Count; counted == 0 || counted > ticks.Load() {
		t.Errorf("counted %d ticks of the room's %d", counted, ticks.Load())
	}
	var inputs int64
	for i, w := range r.Workers {
		if inputs += w.Inputs; w.Bots != []int{4, 3, 3}[i] {
			t.Errorf("worker %d had %d bots", i, w.Bots)
		}
	}
	r.near("generator_lag's samples, against the workers' inputs", float64(r.Metrics["generator_lag"].Count), float64(inputs), 0)
}

// Each bot records a hundred samples that follow from its number and the seed.
const seededSamples = `
function onInput(bot, seq) {
  if (!bot.data.done) for (let i = 0; i < 100; i++) bot.record("drawn", bot.index * 7 + bot.random() * 90);
  bot.data.done = true;
}`

func TestMergedFiguresEqualThoseOfOneMachine(t *testing.T) {
	f := newFleet(t, 3, faultserver.Config{})
	s := unhurried(10, 3*time.Second)
	s.Groups[0].Script, s.Groups[0].Source = "drawn.js", seededSamples
	merged := f.run(t.Context(), 3, s, nil).is(reports.Pass).Metrics["custom.drawn"]
	whole := f.run(t.Context(), 0, s, nil).is(reports.Pass).Metrics["custom.drawn"]
	if whole.Count != 1000 || merged.Histogram != whole.Histogram || merged.P99Ms != whole.P99Ms || merged.MaxMs != whole.MaxMs {
		t.Errorf("three workers: %+v\none machine: %+v", merged, whole)
	}
}

func TestLostWorkerMakesTheRunInvalidByName(t *testing.T) {
	f := newFleet(t, 2, faultserver.Config{})
	r := f.run(t.Context(), 2, unhurried(4, time.Hour), f.workers[1].Close).is(reports.Invalid).says(`worker "w1" was lost`)
	if lost := []bool{r.Workers[0].Lost, r.Workers[1].Lost}; !reflect.DeepEqual(lost, []bool{false, true}) || r.Workers[1].Inputs == 0 {
		t.Errorf("workers: %+v", r.Workers)
	}
}

func TestShortOutageLosesNoSamples(t *testing.T) {
	f := newFleet(t, 2, faultserver.Config{})
	r := f.run(t.Context(), 2, unhurried(4, 6*time.Second), func() {
		f.nats.Stop()
		time.Sleep(2 * time.Second)
		f.nats.Restart()
	}).is(reports.Pass)
	// Inputs are planned, so a busy machine cannot lower their number. A lost batch would, by 40.
	if inputs := r.Metrics["generator_lag"].Count; inputs < 4*(6*20-1) {
		t.Errorf("%d inputs in:\n%s", inputs, r)
	}
}

func TestTwoRunsOnOneNATSDoNotMix(t *testing.T) {
	f := newFleet(t, 4, faultserver.Config{})
	var runs sync.WaitGroup
	results := map[int]*result{3: {}, 8: {}}
	for count, r := range results {
		runs.Go(func() { *r = f.run(t.Context(), 2, unhurried(count, 2*time.Second), nil) })
	}
	runs.Wait()
	for count, r := range results {
		if r.is(reports.Pass); r.Bots.Joined != count || r.Metrics["join"].Count != int64(count) {
			t.Errorf("a run of %d:\n%s", count, r)
		}
	}
}

func TestWorkersServeTheNextRunWhenTheCoordinatorGoes(t *testing.T) {
	f := newFleet(t, 2, faultserver.Config{})
	conn := f.nats.Connect()
	_, err := botclient.Run(t.Context(), unhurried(4, time.Hour), botclient.Options{Workers: 2, NATS: conn, Progress: func(botclient.Progress) { conn.Close() }})
	if err != nil {
		t.Fatal(err)
	}
	// A worker is free only once its bots have gone.
	f.run(t.Context(), 2, unhurried(4, time.Second), nil).is(reports.Pass)
}

func TestInterruptKeepsWhatWorkersMeasured(t *testing.T) {
	f := newFleet(t, 2, faultserver.Config{})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r := f.run(ctx, 2, unhurried(4, time.Hour), interrupt).is(reports.Interrupted)
	if r.Metrics["join"].Count != 4 {
		t.Errorf("joins in:\n%s", r)
	}
}

func TestWorkerThatCannotRunItsShareSaysWhy(t *testing.T) {
	f := newFleet(t, 1, faultserver.Config{})
	s := unhurried(1, time.Second)
	s.Groups[0].Behavior = "mine"
	options := botclient.Options{Workers: 1, NATS: f.nats.Connect(), Behaviors: map[string]botclient.Behavior{"mine": nil}}
	if _, err := botclient.Run(t.Context(), s, options); err == nil || !strings.Contains(err.Error(), `worker "w0" cannot run its share`) {
		t.Errorf("got %v", err)
	}
}
