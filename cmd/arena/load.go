package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/child"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/watch"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// lastWords is how long a run goes on after its own server has died, so that the bots see their drops.
const lastWords = 250 * time.Millisecond

// ownSeats is the most that the server allows, so that its seats do not limit a run.
const ownSeats = "1000000"

// runLoad is the whole of a verb that runs one scenario.
func (p *process) runLoad(ctx context.Context, flags *loadFlags, scenario scenarios.Scenario) error {
	scenario, err := flags.prepare(scenario)
	if err != nil {
		return err
	}
	report, err := p.runOnce(ctx, flags, scenario)
	if err != nil {
		return err
	}
	report.Findings = append(report.Findings, advice(scenario, report)...)
	return p.finish(flags, report)
}

func (p *process) finish(flags *loadFlags, report *reports.Report) error {
	if err := flags.outputs.write(p, report); err != nil {
		return err
	}
	return exitFor(report.Verdict)
}

// runOnce runs a scenario, and watches the server for leaks if there is an endpoint.
func (p *process) runOnce(ctx context.Context, flags *loadFlags, scenario scenarios.Scenario) (*reports.Report, error) {
	target, err := p.openTarget(flags, scenario)
	if err != nil {
		return nil, err
	}
	defer target.close()
	endpoint := flags.watch
	if endpoint == "" && target.own != nil && (flags.soak || longEnoughToWatch(scenario)) {
		endpoint = target.own.HTTPAddr
	}
	if endpoint == "" || endpoint == watchOff {
		return target.run(ctx, scenario)
	}
	watcher, err := watch.Start(ctx, flags.watchClient(), endpoint)
	if err != nil {
		return nil, fmt.Errorf("%w; give --watch the server's Prometheus endpoint, or \"off\"", err)
	}
	defer watcher.Stop()
	report, err := target.run(ctx, scenario)
	if err == nil {
		watcher.Amend(report)
	}
	return report, err
}

func longEnoughToWatch(s scenarios.Scenario) bool {
	return s.Duration >= watch.Shortest || slices.ContainsFunc(s.Stages, func(stage scenarios.Stage) bool { return stage.Duration >= watch.Shortest })
}

// target is the server under test, and the way to it.
type target struct {
	process *process
	options botclient.Options
	own     *child.Server // nil unless the run has a server of its own
}

func (p *process) openTarget(flags *loadFlags, scenario scenarios.Scenario) (t *target, err error) {
	t = &target{process: p, options: botclient.Options{Token: p.token(), Sources: flags.sources, Workers: flags.workers}}
	if flags.workers > 0 {
		t.options.NATS, err = flags.nats.connect(p, "arena run")
	}
	if flags.serve && err == nil {
		t.own, err = startOwn(scenario.WithDefaults().TickRate)
	}
	if err != nil {
		t.close()
	}
	return t, err
}

func startOwn(tickRate float64) (*child.Server, error) {
	if float64(uint8(tickRate)) != tickRate {
		return nil, fmt.Errorf("arena's own server ticks a whole number of times a second, from 1 to 255, not %v: change --tick-rate, or give --addr", tickRate)
	}
	return child.Start("--tick-rate", strconv.Itoa(int(tickRate)), "--max-players", ownSeats)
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
	progress := t.process.newProgress()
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
	whileAlive, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-t.own.Exited():
			time.AfterFunc(lastWords, cancel)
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
		wait = lastWords
	}
	if t.own.DiesWithin(wait) {
		report.Verdict, report.ServerLog = reports.Fail, t.own.LastLines()
		judge.Amend(report, reports.Check{Name: "server", Limit: "keeps running", Value: t.own.Exit()},
			fmt.Sprintf("The server died during the run (%s).", t.own.Exit()))
	}
	return report, nil
}
