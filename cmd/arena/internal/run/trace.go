package run

import (
	"context"
	"fmt"
	"strings"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// Trace runs a scenario of a few scripted bots, and prints their messages and then the notes and errors.
// The verdict follows from those errors alone: the server's pace is not judged.
func (r *Runner) Trace(ctx context.Context, scenario scenarios.Scenario) (reports.Verdict, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-r.Console.StdoutClosed: // the trace is all that this run is for
			cancel()
		case <-ctx.Done():
		}
	}()
	options := r.Bots
	options.Token = r.Console.Token()
	options.Log, options.Trace = r.Console.Stderr, r.Console.Stdout
	report, err := botclient.Run(ctx, scenario, options)
	if err != nil {
		return "", withRemedy(err)
	}
	for _, note := range report.Notes {
		fmt.Fprintln(r.Console.Stderr, "arena:", display.Printable(note))
	}
	verdict := reports.Pass
	for _, c := range report.Errors {
		kind := measure.Kind(c.Kind)
		if kind == measure.JoinFailure && strings.HasPrefix(c.Cause, measure.CannotConnect) {
			return "", fmt.Errorf("%s; start your server, or one with \"arena serve\", and point --addr at it", c.Cause)
		}
		line := c.Kind + ": " + c.Cause
		if c.Detail != "" {
			line += " (" + c.Detail + ")"
		}
		fmt.Fprintln(r.Console.Stderr, "arena:", display.Printable(line))
		if kind == measure.GeneratorFault {
			verdict = reports.Invalid
		} else if verdict == reports.Pass {
			verdict = reports.Fail
		}
	}
	return verdict, nil
}
