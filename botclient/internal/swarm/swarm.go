// Package swarm runs bots on a fixed plan, whatever the server does and whatever
// protocol they speak. It keeps the clock, and a [Driver] does the talking.
//
// The bots are dealt out to workers. A worker is one goroutine that owns its
// bots, their sockets and their recorders, so a bot takes no lock.
package swarm

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/scenarios"
)

// botsPerWorker is the fewest bots that are worth another worker's wake-ups.
const botsPerWorker = 250

// Driver speaks a protocol for one stay of one bot. Its methods run on the bot's worker, and must not block.
type Driver interface {
	// Start connects. Later it leads to the bot's Joined or Lost.
	Start()
	// Input sends the input numbered seq.
	Input(seq int64)
	// Stop says goodbye and releases the connection. The stay has ended.
	Stop()
}

// Factory makes the drivers of one group on one worker.
type Factory func(*Session) Driver

// Plan is all that a swarm needs.
type Plan struct {
	Scenario scenarios.Scenario // with its defaults
	Cohorts  []measure.Cohort
	CohortOf []int // by group
	Share    Share
	Dialer   *dial.Dialer
	// Drivers is called once for each worker and group.
	Drivers func(group scenarios.Group) (Factory, error)
}

// Share is one machine's part of a run: every Of-th bot, from number Index.
type Share struct{ Index, Of int }

// Bots returns how many of a run's bots fall to s.
func (s Share) Bots(total int) int { return (total - s.Index + s.Of - 1) / s.Of }

// Swarm is a plan that is running.
type Swarm struct {
	plan      Plan
	workers   []*worker
	started   time.Time
	batches   chan measure.Batch
	unsettled atomic.Int32 // workers that are still in the first ramp
	began     atomic.Int64 // when the duration began; 0 until then
	ctx       context.Context
	stop      context.CancelFunc
}

// New prepares a swarm, which must be stopped in the end.
func New(plan Plan) (*Swarm, error) {
	bots := plan.Share.Bots(plan.Scenario.Peak())
	if err := checkMachine(bots, plan.Dialer); err != nil {
		return nil, err
	}
	count := max(1, min(runtime.GOMAXPROCS(0), bots/botsPerWorker))
	s := &Swarm{plan: plan, batches: make(chan measure.Batch, 8*count)}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.unsettled.Store(int32(count))
	rooms := make([]measure.OpenRooms, len(plan.Cohorts))
	for _, slots := range deal(plan, count) {
		w, err := newWorker(s, slots, rooms)
		if err != nil {
			s.stop()
			return nil, err
		}
		s.workers = append(s.workers, w)
	}
	return s, nil
}

// Start begins the first ramp. The channel brings what the bots measure, and closes when all have gone.
func (s *Swarm) Start() <-chan measure.Batch {
	s.started = time.Now()
	var running sync.WaitGroup
	running.Add(len(s.workers))
	for _, w := range s.workers {
		w.release = sync.OnceFunc(running.Done)
		go w.run()
	}
	go func() {
		running.Wait()
		close(s.batches)
	}()
	return s.batches
}

// Begin starts the scenario's duration. It is the answer to the batch that is Settled.
func (s *Swarm) Begin() { s.began.CompareAndSwap(0, int64(max(1, s.now()))) }

// Stop makes all bots leave now.
func (s *Swarm) Stop() { s.stop() }

func (s *Swarm) now() time.Duration { return time.Since(s.started) }
