package capacity

import (
	"fmt"
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

func stepOf(bots int, report *reports.Report) reports.Step {
	step := reports.Step{
		Bots: bots, Played: players(report), Verdict: report.Verdict, Reason: Reason(report), P99Ms: map[string]float64{}, Checks: report.Checks,
	}
	for name, m := range report.Metrics {
		if m.Count > 0 {
			step.P99Ms[name] = m.P99Ms
		}
	}
	if report.Watch != nil {
		if percent := report.Watch.ServerCPU; percent != nil {
			step.Cores = *percent / 100
		}
		for _, trend := range report.Watch.Trends {
			if trend.Name == "memory" {
				step.Bytes = meanAtFullLoad(trend.Points, report.Timeline)
			}
		}
	}
	return step
}

// meanAtFullLoad leaves out the points of a step's ramp. It is 0 if no others are left.
func meanAtFullLoad(points []reports.Point, timeline []reports.Interval) float64 {
	var most, fromS, sum, n float64
	for _, interval := range timeline {
		if interval.Bots > 1.05*most {
			most, fromS = interval.Bots, interval.StartS
		}
	}
	for _, p := range points {
		if p.AtS >= fromS {
			sum, n = sum+p.Value, n+1
		}
	}
	return sum / max(1, n)
}

// Reason returns the first check that broke in a run, or why the run is INVALID.
func Reason(report *reports.Report) string {
	check, broke := firstBroken(report)
	switch {
	case report.Verdict == reports.Interrupted:
		return ""
	case report.ServerExit != nil:
		return "the server exited at " + display.MomentS(report.ServerExit.AtS)
	case report.Verdict == reports.Fail && broke:
		return fmt.Sprintf("%s: %s, limit %s%s", check.Name, check.Value, check.Limit, mainCause(report, check))
	case outcomeOf(report) == undecided:
		return fmt.Sprintf("%s left in no room, which decides nothing", display.Plural(report.Bots.Leftover, "bot"))
	case report.Verdict != reports.Pass && len(report.Diagnosis) > 0:
		return report.Diagnosis[0]
	case len(report.Findings) > 0:
		return report.Findings[0]
	default:
		return ""
	}
}

// firstBroken returns the check to blame. One without samples follows from another,
// such as that on the joins, and a rate that is too high is no sign of overload.
func firstBroken(report *reports.Report) (reports.Check, bool) {
	broken := slices.DeleteFunc(slices.Clone(report.Checks), func(c reports.Check) bool { return !c.Failed() || c.Doubtful })
	if len(broken) == 0 {
		return reports.Check{}, false
	}
	first := slices.IndexFunc(broken, func(c reports.Check) bool { return c.Value != measure.NoSamples && !isTooFast(c) })
	return broken[max(0, first)], true
}

// mainCause gives the server's most frequent reason for the errors that a check counts, in brackets.
func mainCause(report *reports.Report, check reports.Check) string {
	kind := map[string]measure.Kind{"joined": measure.JoinFailure, "dropped": measure.Drop, "violations": measure.Violation}[check.Name]
	if check.Value == measure.NoSamples && !anyGotIn(report) {
		kind = measure.JoinFailure
	}
	var main reports.Cause
	for _, cause := range report.Errors {
		if cause.Kind == string(kind) && cause.Count > main.Count {
			main = cause
		}
	}
	switch {
	case main.Count == 0:
		return ""
	case main.Detail == "":
		return " (" + main.Cause + ")"
	default:
		return " (" + main.Cause + ": " + main.Detail + ")"
	}
}
