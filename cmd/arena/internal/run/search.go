package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/run/capacity"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// Capacity searches for the most bots with which the scenario passes. The server gets drain between steps to let the bots go.
func (r *Runner) Capacity(ctx context.Context, s scenarios.Scenario, bounds capacity.Range, drain time.Duration) (*reports.Report, error) {
	return r.served(s, func() (*reports.Report, error) {
		report, err := capacity.Search(bounds, r.stepper(ctx, s, drain))
		if err == nil && r.Serve {
			report.Notes = append(report.Notes, "The server shared this machine's CPUs with the bots. On its own it may hold more.")
		}
		return report, err
	})
}

// stepper runs each step of a search, and shows its result on stderr.
func (r *Runner) stepper(ctx context.Context, scenario scenarios.Scenario, drain time.Duration) capacity.RunStep {
	return func(bots int, soFar *reports.Capacity) (*reports.Report, error) {
		r.search = soFar
		steps := len(soFar.Steps) + 1
		if steps > 1 && !r.Serve { // a server of its own is new in each step
			select {
			case <-time.After(drain):
			case <-ctx.Done():
			}
		}
		if ctx.Err() != nil && steps > 1 {
			return nil, ctx.Err()
		}
		report, err := r.runOnce(ctx, scenario.WithPeak(bots))
		if _, unwatched := errors.AsType[watchError](err); unwatched && steps > 1 {
			report, err = r.runIfDead(ctx, scenario.WithPeak(bots), err)
		}
		if _, tooMany := errors.AsType[*botclient.MachineError](err); tooMany && steps > 1 {
			report, err = &reports.Report{Format: reports.Format, Verdict: reports.Invalid, Findings: []string{err.Error() + "."}}, nil
		}
		if err == nil {
			load := display.Plural(bots, "bot")
			if played := report.Bots.Played; played > 0 && played != bots {
				load += fmt.Sprintf(", of which %d played", played)
			}
			line := fmt.Sprintf("step %d: %s: %s  %s", steps, load, report.Verdict, capacity.Reason(report))
			fmt.Fprintln(r.Console.Stderr, display.Printable(strings.TrimSpace(line)))
		}
		return report, err
	}
}

// runIfDead runs a step whose server can no longer be watched, to see whether it has died. If it lets bots in, watchErr stands.
func (r *Runner) runIfDead(ctx context.Context, scenario scenarios.Scenario, watchErr error) (*reports.Report, error) {
	unwatched := *r
	unwatched.Watch = WatchOff
	_, scenario.Require = require.CutWatched(scenario.Require)
	report, err := unwatched.runOnce(ctx, scenario)
	if err == nil && report.Bots.Joined > 0 {
		return nil, watchErr
	}
	return report, err
}
