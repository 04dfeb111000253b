package cluster

import (
	"context"
	"crypto/rand"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/natsstream"
)

// Worker does one job after another, for whoever claims it.
type Worker struct {
	Conn    *nats.Conn
	Name    string
	Log     *slog.Logger
	Prepare func(Job) (Executor, error)

	busy  atomic.Bool
	stuck bool
}

// Serve returns when ctx ends. A run in progress then loses this worker.
func (w *Worker) Serve(ctx context.Context) error {
	id, claims := rand.Text(), make(chan *natsstream.Stream, 1)
	calls, callErr := w.Conn.Subscribe(callSubject, func(call *nats.Msg) {
		answer, _ := json.Marshal(offer{Name: w.Name, Version: ownVersion, Busy: w.busy.Load(), Claim: id})
		_ = call.Respond(answer) // the coordinator calls again
	})
	claimed, claimErr := endpoint(w.Conn).Listen(claimPrefix+id, func(stream *natsstream.Stream) bool {
		free := w.busy.CompareAndSwap(false, true)
		if free {
			claims <- stream
		}
		return free
	})
	defer func() { _, _ = calls.Unsubscribe(), claimed.Unsubscribe() }()
	if err := errors.Join(callErr, claimErr); err != nil {
		return err
	}
	w.Log.Info("waiting for work", "name", w.Name, "version", ownVersion)
	for {
		select {
		case <-ctx.Done():
			return nil
		case l := <-claims:
			hangUp := context.AfterFunc(ctx, l.Close)
			if err := w.work(l); err != nil {
				w.Log.Warn("run given up", "cause", err)
			}
			if hangUp() {
				l.Close()
			}
			if w.stuck {
				return errors.New("a script could not be stopped, and would slow every later run: start this worker again")
			}
			w.busy.Store(false)
		}
	}
}

func (w *Worker) work(l *natsstream.Stream) error {
	in, out := gob.NewDecoder(l), gob.NewEncoder(l)
	var job Job
	if err := in.Decode(&job); errors.Is(err, natsstream.ErrHungUp) {
		return nil // the coordinator did not get enough workers
	} else if err != nil {
		return err
	}
	bots, err := w.Prepare(job)
	if err != nil {
		_, tooSmall := errors.AsType[*swarm.MachineError](err)
		_ = out.Encode(readiness{Refusal: err.Error(), TooSmall: tooSmall})
		_ = in.Decode(new(command)) // the coordinator hangs up
		return err
	}
	defer bots.Stop()
	var first command
	if err := errors.Join(out.Encode(readiness{}), in.Decode(&first)); err != nil || first != start {
		return err
	}

	w.Log.Info("run started", "scenario", job.Scenario.Name, "bots", swarm.ShardSizes(job.Scenario, job.Shard.Of)[job.Shard.Index])
	batches, streamEnded := bots.Start(), make(chan error, 1)
	go func() { streamEnded <- followCommands(in, bots) }()
	for batch := range batches {
		w.stuck = w.stuck || batch.Stuck
		_ = out.Encode(update{Batch: batch}) // followCommands hears of a broken stream too
	}
	cutShort := out.Encode(update{Done: true})
	if err := <-streamEnded; cutShort != nil || !errors.Is(err, natsstream.ErrHungUp) {
		return fmt.Errorf("lost the coordinator: %w", err)
	}
	w.Log.Info("run ended")
	return nil
}

// followCommands follows commands until the stream ends, and then stops the bots.
func followCommands(in *gob.Decoder, bots Executor) error {
	defer bots.Stop()
	for {
		var next command
		if err := in.Decode(&next); err != nil {
			return err
		}
		if next == begin {
			bots.Begin()
		} else {
			bots.Stop()
		}
	}
}
