package run

import (
	"fmt"
	"time"

	"github.com/arena/arena/cmd/arena/internal/run/live"
	"github.com/arena/arena/cmd/arena/internal/run/watch"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// served runs a whole verb with its live page up, if one was asked for.
func (r *Runner) served(s scenarios.Scenario, run func() (*reports.Report, error)) (*reports.Report, error) {
	if r.Live == "" {
		return run()
	}
	first := reports.Run{Name: s.Name, Started: time.Now(), TickRate: s.WithDefaults().TickRate}
	server, err := live.Start(r.Live, &reports.Report{Format: reports.Format, Run: first})
	if err != nil {
		return nil, err
	}
	defer server.Close()
	fmt.Fprintln(r.Console.Stderr, "Live at", server.URL)
	r.live = server
	report, err := run()
	if err == nil {
		server.Publish(report)
	}
	return report, err
}

// interim returns what puts each interim report on the live page, or nil. watcher may be nil.
func (r *Runner) interim(watcher *watch.Watcher) func(*reports.Report) {
	if r.live == nil {
		return nil
	}
	return func(report *reports.Report) {
		if watcher != nil {
			watcher.Amend(report)
		}
		report.Verdict, report.Capacity = "", r.search // a leak so far is no verdict yet
		r.live.Publish(report)
	}
}
