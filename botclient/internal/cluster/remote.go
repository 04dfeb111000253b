package cluster

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/natsstream"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const (
	// overloadTime is for how long a worker may be late without a break before the run is given up.
	overloadTime = 5 * time.Second
	// updateTimeout outlasts an outage. It is for a worker whose stream lives on while its bots hang.
	updateTimeout = 20 * time.Second
)

// remote is one worker, as its coordinator sees it.
type remote struct {
	name   string
	bots   int
	stream *natsstream.Stream
	in     *gob.Decoder
	out    *gob.Encoder
	told   command

	own      measure.Stats // only its inputs and their lag
	stall    time.Duration // its longest
	second   measure.Stats // the same since the last full second, from all of its goroutines
	now      time.Duration // on its clock
	punctual time.Duration // when its inputs were last on time
	lost     bool
}

func receive[M readiness | update](r *remote, message *M) error {
	giveUp := time.AfterFunc(updateTimeout, func() { r.stream.Close() })
	err := r.in.Decode(message)
	if !giveUp.Stop() {
		return fmt.Errorf("it sent nothing but heartbeats for %s", updateTimeout)
	}
	return err
}

func (r *remote) prepare(job Job) error {
	var answer readiness
	switch err := cmp.Or(r.out.Encode(job), receive(r, &answer)); {
	case err != nil:
		return err
	case answer.TooSmall:
		return swarm.NewMachineError(answer.Refusal)
	case answer.Refusal != "":
		return errors.New(answer.Refusal)
	}
	return nil
}

// listen passes the worker's batches on, and then one with its fault, if it had one.
func (r *remote) listen(cohorts int, pass func(measure.Batch)) {
	fault := func(what, detail string) {
		pass(measure.FaultBatch(cohorts, fmt.Sprintf("worker %q %s", r.name, what), detail, r.now))
	}
	overloaded := false
	for {
		var n update
		err := receive(r, &n)
		if err == nil && !n.Done && (len(n.Batch.Stats) != cohorts || len(n.Batch.Open) > cohorts || n.Batch.From < 0) {
			err = errors.New("it sent a batch of another run")
		}
		if err != nil {
			r.lost = true
			fault("was lost", err.Error())
			return
		}
		if !n.Done {
			r.note(&n.Batch)
			pass(n.Batch)
		}
		// Among many punctual workers, one that is not would stay under the limit for the whole run.
		if !overloaded && (r.now-r.punctual >= overloadTime || (n.Done && r.own.IsLate())) {
			overloaded = true
			fault("was overloaded", fmt.Sprintf("%d of its %d inputs went out over a period late; add workers", r.own.LateInputs, r.own.Inputs))
		}
		if n.Done {
			return
		}
	}
}

// note keeps the worker's own figures, and puts its name to its errors.
func (r *remote) note(batch *measure.Batch) {
	var part measure.Stats
	for _, stats := range batch.Stats {
		part.Merge(&measure.Stats{
			Inputs: stats.Inputs, LateInputs: stats.LateInputs,
			Timed: map[string]measure.Timed{measure.GeneratorLag: {All: stats.Timed[measure.GeneratorLag].All}},
		})
		for i, cause := range stats.Causes {
			stats.Causes[i].Detail = strings.TrimSpace(fmt.Sprintf("%s [worker %q]", cause.Detail, r.name))
		}
	}
	r.own.Merge(&part)
	r.stall = max(r.stall, batch.Stall.Value)
	r.second.Merge(&measure.Stats{Inputs: part.Inputs, LateInputs: part.LateInputs})
	if batch.To/time.Second > r.now/time.Second {
		if !r.second.IsLate() {
			r.punctual = batch.To.Truncate(time.Second)
		}
		r.second = measure.Stats{}
	}
	r.now = max(r.now, batch.To)
}

func (r *remote) report() reports.Worker {
	return reports.Worker{
		Name: r.name, Bots: r.bots, Inputs: r.own.Inputs, LateInputs: r.own.LateInputs, Lost: r.lost,
		LagP99Ms:       display.Milliseconds(r.own.Timed[measure.GeneratorLag].All.Percentile(99)),
		LongestStallMs: display.Milliseconds(r.stall),
	}
}
