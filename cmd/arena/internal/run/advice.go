package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// withRemedy tells a user whose server is not there how to get one.
func withRemedy(err error) error {
	if _, unreachable := errors.AsType[*botclient.UnreachableError](err); unreachable {
		return fmt.Errorf("%w\nStart a server with \"arena serve\", point --addr at yours, or let a run start its own with --serve", err)
	}
	return err
}

func isScripted(s scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Groups, func(g scenarios.Group) bool { return g.Source != "" })
}

func runsCommands(s scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Groups, func(g scenarios.Group) bool { return g.Exec != "" })
}

// advice is for a FAIL that more likely comes from the wrong bots than from a bad server. It leads the diagnosis, as a mistake in the test.
func advice(s scenarios.Scenario, report *reports.Report) []string {
	wanders := slices.ContainsFunc(s.Groups, func(g scenarios.Group) bool { return g.Behavior == "wanderer" })
	answered := report.Bots.Joined > 0 || report.Metrics[measure.Join].Count > 0 ||
		slices.ContainsFunc(report.Errors, func(c reports.Cause) bool { return strings.HasPrefix(c.Cause, measure.CloseMessage) })
	lacksStates := slices.ContainsFunc(report.Checks, func(c reports.Check) bool {
		return c.Name == "state_rate" && c.Value == measure.NoSamples
	})
	switch {
	case report.Verdict != reports.Fail, report.ServerExit != nil:
		return nil
	case !isScripted(s) && !runsCommands(s) && !answered:
		return []string{"The server never answered in arena's own protocol, which these bots speak. " +
			"For a server with its own, give --script or --exec."}
	case wanders && lacksStates:
		return []string{`The MUD sends no steady states, so it needs other checks: "arena run mud" has them.`}
	default:
		return nil
	}
}

// allowForSharedMachine is for a run with a server of its own. If the bots lacked CPU, so did that server, whose ticks took longer.
func allowForSharedMachine(report *reports.Report) {
	if !measure.TooLate(report.Generator.LateInputs, report.Generator.Inputs) {
		return
	}
	for i, c := range report.Checks {
		if c.Failed() && strings.HasPrefix(c.Name, measure.Tick+".") {
			report.Checks[i].Doubtful = true
		}
	}
	shared := fmt.Sprintf("With --serve, the bots and the server share this machine, and it was too busy: %s of the inputs went out late. "+
		`Use fewer bots, or run "arena serve" on another machine and give its --addr.`,
		display.Share(report.Generator.LateInputs, report.Generator.Inputs))
	if report.Verdict = judge.Decide(report, report.Verdict == reports.Interrupted); report.Verdict == reports.Invalid {
		report.Diagnosis = []string{shared}
	} else {
		report.Findings = append(report.Findings, shared)
	}
}
