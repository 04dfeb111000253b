package capacity

import (
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/reports"
)

// outcome is what one run says about the server's capacity. A verdict alone says too little.
type outcome int

const (
	passed    outcome = iota
	failed            // the server missed a check
	tooFast           // it missed only by a rate that is too high, which load does not cause
	invalid           // the generator fell short
	undecided         // the run is INVALID only because bots were left in no room: the server may be full, or want whole rooms
)

func outcomeOf(report *reports.Report) outcome {
	switch {
	case report.Verdict == reports.Pass:
		return passed
	case report.Verdict == reports.Fail && verdictWithout(report, isTooFast) == reports.Pass && slices.ContainsFunc(report.Checks, isTooFast):
		return tooFast
	case report.Verdict == reports.Fail && verdictWithout(report, isTooFast) != reports.Invalid:
		return failed
	case report.Bots.Leftover > 0 && onlyKeptBotsWaiting(report):
		return undecided
	default:
		return invalid
	}
}

// onlyKeptBotsWaiting reports whether a run passed, or would have but for bots that got in and could not play.
func onlyKeptBotsWaiting(report *reports.Report) bool {
	isOnWaiting := func(c reports.Check) bool {
		return c.Name == measure.Played || strings.HasPrefix(c.Name, measure.Wait+".")
	}
	return verdictWithout(report, isOnWaiting) == reports.Pass
}

// verdictWithout decides a run again, without some of the checks that it missed.
func verdictWithout(report *reports.Report, isLeftOut func(reports.Check) bool) reports.Verdict {
	rest := *report
	rest.Checks = slices.DeleteFunc(slices.Clone(report.Checks), func(c reports.Check) bool { return c.Failed() && isLeftOut(c) })
	rest.Bots.Leftover = 0
	return judge.Decide(&rest, false)
}

func isTooFast(c reports.Check) bool { return c.TooFast }

// players returns the most bots that played at once. In a game without states, such as a MUD, that is all who got in.
func players(report *reports.Report) int {
	if report.Bots.Played == 0 && report.Verdict == reports.Pass {
		return report.Bots.Joined
	}
	return report.Bots.Played
}

func anyGotIn(report *reports.Report) bool {
	return report.Bots.Joined > 0 || report.Metrics[measure.Join].Count > 0
}

// trials holds the runs with one number of bots, by their outcome.
type trials [undecided + 1][]*reports.Report

func (t trials) passes() int { return len(t[passed]) }
func (t trials) misses() int { return len(t[failed]) + len(t[tooFast]) + len(t[invalid]) }

func (t trials) decidesNothing() bool {
	return len(t[undecided]) >= agreeing || (len(t[undecided]) > 0 && t.passes()+t.misses() == 0)
}

// mainMiss returns the most frequent way in which runs did not pass.
func (t trials) mainMiss() outcome {
	return slices.MaxFunc([]outcome{failed, tooFast, invalid}, func(a, b outcome) int { return len(t[a]) - len(t[b]) })
}

// isSettled reports whether enough runs agree on why this number of bots does not pass.
func (t trials) isSettled() bool { return len(t[t.mainMiss()]) >= agreeing }

// latest returns the last run with an outcome, or nil.
func (t trials) latest(with outcome) *reports.Report {
	if len(t[with]) == 0 {
		return nil
	}
	return t[with][len(t[with])-1]
}
