// Package run is what surrounds a run of bots: a server of its own, the progress
// line, the leak watcher, the capacity search and advice on the result.
package run

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/cmd/arena/internal/natsconn"
	"github.com/arena/arena/cmd/arena/internal/run/live"
	"github.com/arena/arena/cmd/arena/internal/run/watch"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// WatchOff as a Runner's Watch turns the watcher off.
const WatchOff = "off"

// Runner runs scenarios as the command line asked.
type Runner struct {
	Console *console.Console
	Bots    botclient.Options // the Runner fills in the token, NATS, the log and the progress
	NATS    natsconn.Options  // used if Bots asks for workers
	Serve   bool              // start a reference server for each run, and test that
	Watch   string            // the server's Prometheus endpoint or process id, WatchOff, or empty for the default
	Soak    bool              // leaks are the point, so a run that is too short to tell must say so

	WatchMetrics []string // further metrics of the Watch endpoint, as NAME=METRIC
	Insecure     bool     // accept any certificate from the Watch endpoint

	Live string // the address on which to serve the run as it goes, or empty

	live   *live.Server
	search *reports.Capacity // what a search has found so far; nil in a plain run
}

// Run runs one scenario, and adds advice to its report.
func (r *Runner) Run(ctx context.Context, scenario scenarios.Scenario) (*reports.Report, error) {
	return r.served(scenario, func() (*reports.Report, error) {
		report, err := r.runOnce(ctx, scenario)
		if err == nil {
			if mistake := advice(scenario, report); mistake != nil {
				report.Diagnosis, report.SetupInDoubt = append(mistake, report.Diagnosis...), true
			}
		}
		return report, err
	})
}

// runOnce runs a scenario, and watches the server if there is a way to.
func (r *Runner) runOnce(ctx context.Context, scenario scenarios.Scenario) (*reports.Report, error) {
	target, err := r.openTarget(scenario)
	if err != nil {
		return nil, err
	}
	defer target.close()
	options := r.watchOptions(target, scenario)
	if options.Target != "" && options.Target != WatchOff {
		return r.runWatched(ctx, target, scenario, options)
	}
	if options.LimitsCPU() {
		return nil, errors.New("server_cpu is measured in the server: give --watch its process id or its Prometheus endpoint")
	}
	target.options.Interim = r.interim(nil)
	return target.run(ctx, scenario)
}

func (r *Runner) runWatched(ctx context.Context, t *target, scenario scenarios.Scenario, options watch.Options) (*reports.Report, error) {
	watcher, err := watch.Start(ctx, options)
	if err != nil {
		return nil, watchError{err}
	}
	defer watcher.Stop()
	t.options.Interim = r.interim(watcher)
	alive, cancel := whileAlive(ctx, watcher.Gone())
	defer cancel()
	report, err := t.run(alive, scenario)
	if err == nil {
		watcher.Conclude(alive, report)
	}
	return report, err
}

// watchError means that a run did not start because its server could not be watched.
type watchError struct{ error }

// watchOptions watches a server of arena's own unasked: its load always, and its leaks if the run can show any.
func (r *Runner) watchOptions(t *target, scenario scenarios.Scenario) watch.Options {
	options := watch.Options{Target: r.Watch, Metrics: r.WatchMetrics, Client: r.watchClient()}
	options.LoadOnly = r.search != nil // a leak is no limit on the number of players
	options.Require, _ = require.CutWatched(scenario.Require)
	switch {
	case r.Watch != "" || t.own == nil:
	case r.Soak || len(r.WatchMetrics) > 0 || (r.search == nil && longEnoughToWatch(scenario)):
		options.Target = t.own.HTTPAddr
	default:
		options.Target, options.LoadOnly = strconv.Itoa(t.own.PID()), true
	}
	return options
}

func longEnoughToWatch(s scenarios.Scenario) bool {
	isLong := func(stage scenarios.Stage) bool { return stage.Duration >= watch.Shortest }
	return s.Duration >= watch.Shortest || slices.ContainsFunc(s.Stages, isLong)
}

func (r *Runner) watchClient() *http.Client {
	config := &tls.Config{InsecureSkipVerify: r.Insecure}
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config}}
}
