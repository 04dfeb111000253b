// Package swarm runs bots on a fixed plan, whatever the server does and whatever
// protocol they speak. It keeps the clock, and a [Driver] does the talking.
//
// The bots are divided among loops. A loop is one goroutine that owns its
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

// botsPerLoop is the fewest bots that are worth another loop's wake-ups.
const botsPerLoop = 250

// Driver speaks a protocol for one session of one bot. Its methods run on the bot's loop, and must not block.
type Driver interface {
	// Start connects. Later it leads to the session's Joined, Waiting or Lost.
	Start()
	// Input sends the input numbered seq.
	Input(seq int64)
	// Stop says goodbye and releases the connection. The session has ended.
	Stop()
}

// Factory makes the drivers of one group on one loop.
type Factory func(*Session) Driver

// Plan is all that a swarm needs.
type Plan struct {
	Scenario scenarios.Scenario // with its defaults
	Cohorts  []measure.Cohort
	CohortOf []int // by group
	Shard    Shard
	Dialer   *dial.Dialer
	// Drivers is called once for each loop and group.
	Drivers func(group scenarios.Group) (Factory, error)
	// Launchers has an entry for each group with a command, by its index. Such a group has no Factory.
	Launchers map[int]Launcher
}

// Swarm is a plan that is running.
type Swarm struct {
	plan      Plan
	loops     []*loop
	started   time.Time
	batches   chan measure.Batch
	unsettled atomic.Int32 // loops that are still in the first ramp
	began     atomic.Int64 // when the duration began; 0 until then
	ctx       context.Context
	stop      context.CancelFunc
}

// New prepares a swarm, which must be stopped in the end.
func New(plan Plan) (*Swarm, error) {
	if err := checkMachine(plan); err != nil {
		return nil, err
	}
	total := ShardSizes(plan.Scenario, plan.Shard.Of)[plan.Shard.Index]
	count := max(1, min(runtime.GOMAXPROCS(0), total/botsPerLoop))
	s := &Swarm{plan: plan, batches: make(chan measure.Batch, 8*count)}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.unsettled.Store(int32(count))
	for _, share := range distribute(plan, count) {
		l, err := newLoop(s, share)
		if err != nil {
			s.stop()
			return nil, err
		}
		s.loops = append(s.loops, l)
	}
	return s, nil
}

// Start begins the first ramp. The channel brings what the bots measure, and closes when all have gone.
func (s *Swarm) Start() <-chan measure.Batch {
	s.started = time.Now()
	var running sync.WaitGroup
	running.Add(len(s.loops))
	for _, l := range s.loops {
		l.release = sync.OnceFunc(running.Done)
		go l.run()
	}
	go func() {
		running.Wait()
		close(s.batches)
	}()
	return s.batches
}

// Begin starts the scenario's duration. It follows the batch that is Settled.
func (s *Swarm) Begin() { s.began.CompareAndSwap(0, int64(max(1, s.now()))) }

// Stop makes all bots leave now.
func (s *Swarm) Stop() { s.stop() }

func (s *Swarm) now() time.Duration { return time.Since(s.started) }
