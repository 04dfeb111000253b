package botclient_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/internal/testkit/natspipe"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// fleet is a fault server, the real NATS and some workers, on a fake clock.
type fleet struct {
	t        *testing.T
	nats     *natspipe.Server
	listener *pipenet.Listener
	server   *faultserver.Server
	workers  []*nats.Conn
}

func withFleet(t *testing.T, workers int, config faultserver.Config, test func(f *fleet)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fleet{t: t, nats: natspipe.Start(t), listener: pipenet.Listen()}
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
		synctest.Wait()
		test(f)
	})
}

func (f *fleet) run(ctx context.Context, workers int, s scenarios.Scenario) result {
	started := time.Now()
	report, err := botclient.Run(ctx, s, botclient.Options{Workers: workers, NATS: f.nats.Connect(), Dial: f.listener.Dial})
	if err != nil {
		f.t.Error(err)
		report = &reports.Report{}
	}
	return result{Report: report, t: f.t, took: time.Since(started)}
}

func TestWorkersGiveOneReportThatCountsEachTickOnce(t *testing.T) {
	withFleet(t, 3, faultserver.Config{}, func(f *fleet) {
		r := f.run(f.t.Context(), 3, bots(10, 10*time.Second)).is(reports.Pass).says("w0", "w1", "w2")
		r.near("ticks", float64(r.Metrics["tick"].Count), 199, 1).near("arrivals", float64(r.Metrics["arrival"].Count), 10*199, 10)
		if r.Bots != (reports.Bots{Requested: 10, Joined: 10, Played: 10}) || r.Rooms.Count != 1 {
			f.t.Errorf("bots %+v in %d rooms", r.Bots, r.Rooms.Count)
		}
		for i, w := range r.Workers {
			r.near("a worker's bots", float64(w.Bots), []float64{4, 3, 3}[i], 0).near("its inputs", float64(w.Inputs), float64(200*w.Bots), 4)
		}
	})
}

func TestOneBadRoomFailsWhenItsBotsAreOnManyWorkers(t *testing.T) {
	config := faultserver.Config{RoomSize: 3, Fault: func(t *tick) {
		if t.Room == 4 && t.Number%15 == 0 {
			t.Work = 26 * time.Millisecond
		}
	}}
	withFleet(t, 3, config, func(f *fleet) {
		f.run(f.t.Context(), 3, bots(30, 10*time.Second, "arrival off")).is(reports.Fail, "tick.p99").
			says(`1 of 10 rooms ("room-4")`)
	})
}

func TestWorkersRunTheSameBotsAsOneMachine(t *testing.T) {
	s := bots(10, 3*time.Second)
	s.Seed, s.Groups[0].Script, s.Groups[0].Source = 7, "drawn.js", `
		function onInput(bot, seq) {
		  if (seq > 50) return;
		  bot.press({up: bot.random() < 0.5});
		  bot.record("drawn", bot.index * 7 + bot.random() * 90);
		}`
	var drawn [2]reports.Metric
	var inputs [2]string
	for i, workers := range []int{3, 0} {
		withFleet(t, workers, faultserver.Config{}, func(f *fleet) {
			drawn[i] = f.run(f.t.Context(), workers, s).is(reports.Pass).Metrics["custom.drawn"]
			f.server.Close()
			inputs[i] = fmt.Sprint(f.server.Inputs()["bot-7"][:50])
		})
	}
	if merged, whole := drawn[0], drawn[1]; whole.Count != 500 || merged.Histogram != whole.Histogram || merged.MaxMs != whole.MaxMs {
		t.Errorf("three workers: %+v\none machine: %+v", merged, whole)
	}
	if inputs[0] != inputs[1] {
		t.Errorf("on a worker: %s\non one machine: %s", inputs[0], inputs[1])
	}
}

func TestLostWorkerMakesTheRunInvalidByName(t *testing.T) {
	for _, at := range []time.Duration{500 * time.Millisecond, 4500 * time.Millisecond} {
		withFleet(t, 2, faultserver.Config{}, func(f *fleet) {
			time.AfterFunc(at, f.workers[1].Close)
			s := bots(4, time.Hour)
			s.Ramp = 2 * time.Second
			r := f.run(f.t.Context(), 2, s).says(`worker "w1" was lost`)
			r.near("seconds from the loss to the end", (r.took - at).Seconds(), 5, 0.5)
			r.near("inputs kept from the lost worker", float64(r.Workers[1].Inputs), 100*float64(at/(4*time.Second)), 40)
			if lost := []bool{r.Workers[0].Lost, r.Workers[1].Lost}; r.Verdict != reports.Invalid || !reflect.DeepEqual(lost, []bool{false, true}) {
				f.t.Errorf("got:\n%s", r)
			}
		})
	}
}

func TestShortOutageLosesNoSamples(t *testing.T) {
	withFleet(t, 2, faultserver.Config{}, func(f *fleet) {
		time.AfterFunc(2*time.Second, func() { f.nats.SetOut(true) })
		time.AfterFunc(14*time.Second, func() { f.nats.SetOut(false) })
		r := f.run(f.t.Context(), 2, bots(4, 10*time.Second)).is(reports.Pass)
		r.near("arrivals", float64(r.Metrics["arrival"].Count), 4*199, 4).near("ticks", float64(r.Metrics["tick"].Count), 199, 1)
	})
}

func TestTwoRunsOnOneNATSDoNotMix(t *testing.T) {
	withFleet(t, 4, faultserver.Config{}, func(f *fleet) {
		var runs sync.WaitGroup
		results := map[int]*result{3: {}, 8: {}}
		for count, r := range results {
			runs.Go(func() { *r = f.run(f.t.Context(), 2, bots(count, 20*time.Second)) })
		}
		runs.Wait()
		for count, r := range results {
			r.is(reports.Pass).near("arrivals", float64(r.Metrics["arrival"].Count), float64(count*399), float64(count))
		}
	})
}

func TestWorkersServeTheNextRunWhenTheCoordinatorGoes(t *testing.T) {
	withFleet(t, 2, faultserver.Config{}, func(f *fleet) {
		conn := f.nats.Connect()
		var first sync.WaitGroup
		defer first.Wait()
		first.Go(func() {
			_, _ = botclient.Run(f.t.Context(), bots(4, time.Hour), botclient.Options{Workers: 2, NATS: conn})
		})
		time.Sleep(2 * time.Second)
		conn.Close()
		// A worker is free only once its bots have gone.
		r := f.run(f.t.Context(), 2, bots(4, time.Second)).is(reports.Pass)
		r.near("seconds, with 5 for the workers to notice", r.took.Seconds(), 6, 1)
	})
}

func TestInterruptKeepsWhatWorkersMeasured(t *testing.T) {
	withFleet(t, 2, faultserver.Config{}, func(f *fleet) {
		ctx, interrupt := context.WithCancel(f.t.Context())
		defer interrupt()
		time.AfterFunc(2500*time.Millisecond, interrupt)
		r := f.run(ctx, 2, bots(4, time.Hour)).is(reports.Interrupted)
		r.near("arrivals", float64(r.Metrics["arrival"].Count), 4*49, 4)
	})
}

func TestWorkerThatCannotRunItsShareSaysWhy(t *testing.T) {
	withFleet(t, 1, faultserver.Config{}, func(f *fleet) {
		s := bots(1, time.Second)
		s.Groups[0].Behavior = "mine"
		options := botclient.Options{Workers: 1, NATS: f.nats.Connect(), Behaviors: map[string]botclient.Behavior{"mine": nil}}
		if _, err := botclient.Run(f.t.Context(), s, options); err == nil || !strings.Contains(err.Error(), `worker "w0" cannot run its share`) {
			f.t.Errorf("got %v", err)
		}
	})
}

func TestAWorkerWhoseBotsHangMakesTheRunInvalid(t *testing.T) {
	withFleet(t, 0, faultserver.Config{}, func(f *fleet) {
		hangs := map[string]botclient.Behavior{"hangs": func(int, *rand.Rand) botclient.Steer {
			return func(proto.Player, *proto.State) proto.Keys { <-f.t.Context().Done(); return 0 }
		}}
		conn := f.nats.Connect()
		go func() {
			_ = botclient.Work(f.t.Context(), conn, "w", botclient.Options{Dial: f.listener.Dial, Behaviors: hangs})
		}()
		s := bots(1, time.Hour)
		s.Groups[0].Behavior = "hangs"
		report, err := botclient.Run(f.t.Context(), s, botclient.Options{Workers: 1, NATS: f.nats.Connect(), Behaviors: hangs})
		if err != nil || report.Verdict != reports.Invalid || !strings.Contains(report.Findings[0], "nothing but heartbeats") {
			f.t.Errorf("got %v, %+v", err, report)
		}
	})
}
