package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/cmd/arena/internal/run/child"
	"github.com/arena/arena/cmd/arena/internal/run/watch"
	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// dropDelay is how long a run goes on after its server has exited, so that the bots see their drops.
const dropDelay = 250 * time.Millisecond

// ownSeats is the most that the server allows, so that its seats do not limit a run.
const ownSeats = "1000000"

// target is the server under test, and the way to it.
type target struct {
	console *console.Console
	options botclient.Options
	own     *child.Server // nil unless the run has a server of its own
}

func (r *Runner) openTarget(scenario scenarios.Scenario) (t *target, err error) {
	t = &target{console: r.Console, options: r.Bots}
	t.options.Token = r.Console.Token()
	if r.Bots.Workers > 0 {
		t.options.NATS, err = r.NATS.Connect(r.Console, "arena run")
	}
	if r.Serve && err == nil {
		t.own, err = startOwn(scenario.WithDefaults())
	}
	if err != nil {
		t.close()
	}
	return t, err
}

func startOwn(s scenarios.Scenario) (*child.Server, error) {
	if float64(uint8(s.TickRate)) != s.TickRate {
		const remedy = "change --tick-rate, or give --addr"
		return nil, fmt.Errorf("arena's own server ticks a whole number of times a second, from 1 to 255, not %v: %s", s.TickRate, remedy)
	}
	if err := refuseFlood(s); err != nil {
		return nil, err
	}
	return child.Start("--tick-rate", strconv.Itoa(int(s.TickRate)), "--max-players", ownSeats)
}

// refuseFlood finds a group of honest bots that would use up the protocol's burst before they leave.
func refuseFlood(s scenarios.Scenario) error {
	length := s.Ramp + s.Duration
	for _, stage := range s.Stages {
		length += stage.Duration
	}
	limit := client.FramesPerTick * s.TickRate
	for _, g := range s.Groups {
		_, abuses := conformance.Abuses[g.Behavior]
		if g.Behavior == "" || abuses {
			continue // these choose for themselves what they send
		}
		session := min(length, cmp.Or(g.Churn.Stay*3/2, length))
		if (g.InputRate-limit)*session.Seconds() > client.FloodBurst {
			return fmt.Errorf("group %q has input_rate %v, and arena's protocol takes over %d inputs a tick for a flood\n"+
				"Lower it to %v or less, or raise tick_rate", g.Name, g.InputRate, client.FramesPerTick, limit)
		}
	}
	return nil
}

func (t *target) close() {
	if t.own != nil {
		t.own.Stop()
	}
	if t.options.NATS != nil {
		t.options.NATS.Close()
	}
}

// run runs one scenario, with its progress on stderr.
func (t *target) run(ctx context.Context, scenario scenarios.Scenario) (*reports.Report, error) {
	// Bots without scripts make next to no garbage, so collecting early saves a third of the heap at little cost.
	if !isScripted(scenario) && t.console.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	progress := newProgress(t.console)
	defer progress.clear()
	options := t.options
	options.Progress, options.Log = progress.show, progress
	if t.own != nil {
		return t.runOnOwn(ctx, scenario, options)
	}
	report, err := runBots(ctx, scenario, options)
	return report, withRemedy(err)
}

// runBots leaves the requirements on server_cpu and leaks to the watcher. They stay in the scenario that repeats the run.
func runBots(ctx context.Context, scenario scenarios.Scenario, options botclient.Options) (*reports.Report, error) {
	forBots := scenario
	_, forBots.Require = require.CutWatched(scenario.Require)
	report, err := botclient.Run(ctx, forBots, options)
	if err == nil {
		report.Run.Scenario = scenario.WithDefaults().YAML()
	}
	return report, err
}

// whileAlive returns a context that ends a run soon after its server is gone.
func whileAlive(ctx context.Context, gone <-chan struct{}) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-gone:
			time.AfterFunc(dropDelay, func() { cancel(judge.ErrEndedEarly) })
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (t *target) runOnOwn(ctx context.Context, scenario scenarios.Scenario, options botclient.Options) (*reports.Report, error) {
	alive, cancel := whileAlive(ctx, t.own.Exited())
	defer cancel()
	scenario.Addr = t.own.Addr
	report, err := runBots(alive, scenario, options)
	if err != nil && t.own.DiesWithin(0) {
		return nil, fmt.Errorf("the server died before the run began (%s):\n%s", t.own.Exit(), strings.Join(t.own.LastLines(), "\n"))
	}
	if interrupted := ctx.Err() != nil && !errors.Is(context.Cause(ctx), judge.ErrEndedEarly); err != nil || interrupted {
		return report, err
	}
	allowForSharedMachine(report)
	// Bots that all dropped can end the run before the process's death is known.
	var wait time.Duration
	if report.Bots.Dropped > 0 {
		wait = dropDelay
	}
	if t.own.DiesWithin(wait) {
		report.ServerLog = t.own.LastLines()
		watch.AddExit(report, reports.ServerExit{AtS: t.own.Ended().Sub(report.Run.Started).Seconds(), How: t.own.Exit()})
	}
	return report, nil
}
