package run

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/cmd/arena/internal/run/child"
	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// dropDelay is how long a run goes on after its own server has died, so that the bots see their drops.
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
	report, err := botclient.Run(ctx, scenario, options)
	return report, withRemedy(err)
}

func (t *target) runOnOwn(ctx context.Context, scenario scenarios.Scenario, options botclient.Options) (*reports.Report, error) {
	whileAlive, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-t.own.Exited():
			time.AfterFunc(dropDelay, func() { cancel(judge.ErrEndedEarly) })
		case <-whileAlive.Done():
		}
	}()
	scenario.Addr = t.own.Addr
	report, err := botclient.Run(whileAlive, scenario, options)
	if err != nil && t.own.DiesWithin(0) {
		return nil, fmt.Errorf("the server died before the run began (%s):\n%s", t.own.Exit(), strings.Join(t.own.LastLines(), "\n"))
	}
	if err != nil || ctx.Err() != nil {
		return report, err
	}
	// Bots that all dropped can end the run before the process's death is known.
	var wait time.Duration
	if report.Bots.Dropped > 0 {
		wait = dropDelay
	}
	if t.own.DiesWithin(wait) {
		report.ServerLog = t.own.LastLines()
		judge.Amend(report, reports.Check{Name: "server", Limit: "keeps running", Value: t.own.Exit()},
			fmt.Sprintf("The server died during the run (%s).", t.own.Exit()))
	}
	return report, nil
}
