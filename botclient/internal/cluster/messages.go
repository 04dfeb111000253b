// Package cluster spreads the bots of one run over workers that NATS connects.
//
// A coordinator calls for workers and claims those that it needs, each with a
// stream of its own. It sends commands down the stream, and the worker sends back the
// same batches that a local swarm yields. Every moment in them is on the
// worker's own clock, counted from its start.
package cluster

import (
	"time"

	"github.com/arena/arena/botclient/internal/script/bundle"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/natsstream"
	"github.com/arena/arena/internal/version"
	"github.com/arena/arena/scenarios"
)

// The subjects.
const (
	callSubject  = "arena.workers.call"
	claimPrefix  = "arena.workers.claim."
	streamPrefix = "arena.workers.line."
)

var timeouts = natsstream.Timeouts{Silence: 5 * time.Second, Outage: 15 * time.Second}

// ownVersion must be the same on both ends, so what follows a claim is free to change.
var ownVersion = version.String()

// offer answers a call. It is JSON, since every version must be able to read it.
type offer struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Busy    bool   `json:"busy"`
	Claim   string `json:"claim"` // the end of its claim subject
}

// Job is a worker's part of a run. It is the first thing on a stream.
type Job struct {
	Scenario scenarios.Scenario // with its defaults and its scripts' source
	Bundles  []*bundle.Bundle
	Shard    swarm.Shard
	Token    string
	Env      map[string]string
}

// readiness is a worker's answer to its Job.
type readiness struct {
	Refusal  string
	TooSmall bool // the refusal is a swarm.MachineError
}

// command follows the Job.
type command int

const (
	start command = iota + 1
	begin
	stop
)

// update follows readiness.
type update struct {
	Batch measure.Batch
	// Done ends the updates of a worker that did its whole part. Any other end of a stream is a loss.
	Done bool
}

// Executor is the bots of a run, wherever they are.
type Executor interface {
	// Start begins the first ramp. The channel brings what the bots measure, and closes when all have gone.
	Start() <-chan measure.Batch
	// Begin starts the scenario's duration. It follows the batch that is Settled.
	Begin()
	// Stop makes all bots leave now.
	Stop()
}
