//go:build unix

package cluster

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/internal/testkit/natstest"
	"github.com/arena/arena/scenarios"
)

const (
	simulatedWorkers = 100
	simulatedBots    = 100_000
	simulatedPeriod  = 50 * time.Millisecond
)

var simulatedCohort = measure.Cohort{Target: measure.Target{TickRate: 20, StateRate: 20}, Remote: true}

// BenchmarkCoordinator measures a coordinator, alone in this process, for 30 s of a run of 100,000 bots.
// No worker has two bots in one room, which is the most work for it.
func BenchmarkCoordinator(b *testing.B) {
	conn := startSimulation(b)
	job := Job{Scenario: scenarios.Scenario{Duration: 30 * time.Second, Groups: []scenarios.Group{{Count: simulatedBots}}}}
	for b.Loop() {
		workers, err := Claim(b.Context(), conn, simulatedWorkers, job, 1)
		if err != nil {
			b.Fatal(err)
		}
		totals, cpu, traffic := tally.New([]measure.Cohort{simulatedCohort}), cpuTime(), conn.Stats()
		for batch := range workers.Start() {
			totals.Add(batch)
		}
		workers.Release()
		seconds, sum := job.Scenario.Duration.Seconds(), totals.Summary().All
		if ticks := int64(seconds) * 20 * simulatedBots / 20; sum.Timed[measure.Tick].All.Count != ticks || len(sum.Causes) > 0 {
			b.Fatalf("%d ticks of %d, with %d workers at fault", sum.Timed[measure.Tick].All.Count, ticks, sum.Count(measure.GeneratorFault))
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(100*(cpuTime()-cpu).Seconds()/seconds, "%core")
		b.ReportMetric(float64(memory.Sys)/1e6, "MB")
		b.ReportMetric(float64(conn.Stats().InBytes-traffic.InBytes)/1e6/seconds, "MB/s-in")
		b.ReportMetric(float64(conn.Stats().OutBytes-traffic.OutBytes)/1e6/seconds, "MB/s-out")
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// startSimulation runs NATS and the workers in a child process, until its input ends.
func startSimulation(b *testing.B) *nats.Conn {
	child := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkSimulatedWorkers$", "-test.benchtime=1x")
	child.Env = append(os.Environ(), "ARENA_SIMULATE=1")
	input, _ := child.StdinPipe()
	output, _ := child.StderrPipe()
	if err := child.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = input.Close(), child.Wait() })
	lines := bufio.NewScanner(output)
	lines.Scan()
	conn, err := nats.Connect("nats://" + lines.Text())
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(conn.Close)
	return conn
}

func BenchmarkSimulatedWorkers(b *testing.B) {
	if os.Getenv("ARENA_SIMULATE") == "" {
		b.Skip("this is BenchmarkCoordinator's child")
	}
	broker := natstest.Start(b)
	for i := range simulatedWorkers {
		startWorker(b, broker.Connect(), fmt.Sprint("w", i), func(job Job) (Executor, error) {
			ctx, stop := context.WithCancel(context.Background())
			return &simulation{Job: job, ctx: ctx, stop: stop}, nil
		})
	}
	fmt.Fprintln(os.Stderr, broker.Connect().ConnectedAddr())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// simulation feeds made-up states to real meters, so its batches are those of a real worker.
type simulation struct {
	Job
	ctx  context.Context
	stop context.CancelFunc
}

func (s *simulation) Begin() {}
func (s *simulation) Stop()  { s.stop() }

func (s *simulation) Start() <-chan measure.Batch {
	recorder := track.NewRecorder(simulatedCohort, new(track.Stalls))
	var meters []*track.Meter
	for bot := s.Shard.Index; bot < simulatedBots; bot += s.Shard.Of {
		meters = append(meters, recorder.NewBot(bot, 0).NewMeter(simulatedPeriod, 0))
		meters[len(meters)-1].Observe(&track.Event{Kind: track.Joined, Room: fmt.Sprint("room-", bot/20)})
	}
	batches := make(chan measure.Batch)
	go func() {
		defer close(batches)
		started := time.Now()
		for from := time.Duration(0); from < s.Scenario.Duration && s.ctx.Err() == nil; from += measure.BatchPeriod {
			to := from + measure.BatchPeriod
			play(meters, from, to)
			time.Sleep(time.Until(started.Add(to)))
			batch := measure.Batch{From: from, To: to}
			recorder.Flush(&batch)
			batches <- batch
		}
	}()
	return batches
}

// playing lets one simulation compute at a time, or a hundred would starve the heartbeats.
var playing sync.Mutex

func play(meters []*track.Meter, from, to time.Duration) {
	playing.Lock()
	defer playing.Unlock()
	for _, meter := range meters {
		for now := from + simulatedPeriod; now <= to; now += simulatedPeriod {
			tick, planned := int64(now/simulatedPeriod), now-simulatedPeriod/2
			meter.Planned(planned, planned+rand.N(time.Millisecond))
			meter.Observe(&track.Event{Kind: track.SentInput, Seq: tick, Felt: planned, Wire: planned})
			work := time.Duration(200+tick*7%100) * time.Microsecond
			state, at := track.State{Tick: tick, Ack: tick, HasTick: true, HasAck: true, Work: work}, now+rand.N(3*time.Millisecond)
			meter.Observe(&track.Event{Kind: track.GotState, State: state, Felt: at, Wire: at})
		}
	}
}
