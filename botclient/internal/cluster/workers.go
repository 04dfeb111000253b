package cluster

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/reports"
)

// Workers is the Executor of a run on other machines.
type Workers struct {
	remotes   []*remote
	cohorts   int
	unsettled atomic.Int32
}

// Claim claims count workers, and has each prepare its share of job. They must be released.
func Claim(ctx context.Context, conn *nats.Conn, count int, job Job, cohorts int) (*Workers, error) {
	remotes, err := claim(ctx, conn, count)
	if err != nil {
		return nil, err
	}
	w := &Workers{remotes: remotes, cohorts: cohorts}
	w.unsettled.Store(int32(count))
	defer context.AfterFunc(ctx, w.Release)()
	var preparing errgroup.Group
	sizes := swarm.ShardSizes(job.Scenario, count)
	for i, r := range remotes {
		job := job
		job.Shard = swarm.Shard{Index: i, Of: count}
		r.bots = sizes[i]
		preparing.Go(func() error {
			if err := r.prepare(job); err != nil {
				return fmt.Errorf("worker %q cannot run its share: %w", r.name, err)
			}
			return nil
		})
	}
	if err := preparing.Wait(); err != nil {
		w.Release()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return w, nil
}

// Start implements Executor.
func (w *Workers) Start() <-chan measure.Batch {
	w.tell(start)
	batches := make(chan measure.Batch, len(w.remotes))
	var listening sync.WaitGroup
	for i, r := range w.remotes {
		listening.Go(func() {
			r.listen(w.cohorts, func(batch measure.Batch) {
				batch.Worker = i
				batch.Settled = batch.Settled && w.unsettled.Add(-1) == 0
				batches <- batch
			})
		})
	}
	go func() {
		listening.Wait()
		close(batches)
	}()
	return batches
}

// Begin implements Executor.
func (w *Workers) Begin() { w.tell(begin) }

// Stop implements Executor.
func (w *Workers) Stop() { w.tell(stop) }

func (w *Workers) tell(o command) {
	for _, r := range w.remotes {
		if r.told != stop {
			r.told = o
			_ = r.out.Encode(o) // listen hears of a broken stream too
		}
	}
}

// Release frees the workers for another run.
func (w *Workers) Release() { release(w.remotes) }

// Report says how each worker did. Call it after the last batch.
func (w *Workers) Report() []reports.Worker {
	all := make([]reports.Worker, len(w.remotes))
	for i, r := range w.remotes {
		all[i] = r.report()
	}
	return all
}
