package botclient

import (
	"cmp"
	"context"
	"io"
	"log/slog"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/botclient/internal/cluster"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/subprocess"
)

// Work makes this process a worker, under a name that reports show. Until ctx
// ends, it runs the bots of any [Run] that asks for workers on the same NATS.
// Of the options it takes AllowExec, Behaviors, Log, Sources and Dial.
//
// It runs any script against any address that it is sent, so conn must lead to
// a NATS that only trusted users can reach.
func Work(ctx context.Context, conn *nats.Conn, name string, options Options) error {
	options.system = subprocess.SystemOf(ctx)
	worker := cluster.Worker{
		Conn: conn, Name: name, Log: slog.New(slog.NewTextHandler(cmp.Or(options.Log, io.Discard), nil)),
		Prepare: func(job cluster.Job) (cluster.Executor, error) {
			options := options
			options.Token, options.Env = job.Token, job.Env
			plan, _, err := newPlan(job.Scenario, job.Bundles, options)
			if err != nil {
				return nil, err
			}
			plan.Shard = job.Shard
			return swarm.New(plan)
		},
	}
	return worker.Serve(ctx)
}
