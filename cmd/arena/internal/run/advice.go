package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/judge/measure"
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

// advice is for a result that more likely comes from how the run was set up than from a bad server.
func advice(s scenarios.Scenario, report *reports.Report, ownServer bool) []string {
	wanders := slices.ContainsFunc(s.Groups, func(g scenarios.Group) bool { return g.Behavior == "wanderer" })
	answered := report.Bots.Joined > 0 || report.Metrics[measure.Join].Count > 0 ||
		slices.ContainsFunc(report.Errors, func(c reports.Cause) bool { return strings.HasPrefix(c.Cause, measure.CloseMessage) })
	lacksStates := slices.ContainsFunc(report.Checks, func(c reports.Check) bool {
		return c.Name == "state_rate" && c.Value == measure.NoSamples
	})
	switch {
	case ownServer && report.Verdict == reports.Invalid && report.Generator.LateInputs > 0:
		return []string{`With --serve, the bots and the server share this machine and its CPUs. ` +
			`Use fewer bots, or run "arena serve" on another machine and give its --addr.`}
	case report.Verdict != reports.Fail, report.ServerExit != nil:
		return nil
	case !isScripted(s) && !answered:
		return []string{"These bots speak arena's protocol. For a server with its own, give --script."}
	case wanders && lacksStates:
		return []string{`The MUD sends no steady states, so it needs other checks: "arena run mud" has them.`}
	default:
		return nil
	}
}
