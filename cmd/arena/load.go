package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/arena/arena/cmd/arena/internal/run/watch"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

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
