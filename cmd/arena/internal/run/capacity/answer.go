package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/run/watch"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// answer reports a search that has ended, with the figures of its best step.
func (s *search) answer() *reports.Report {
	e := s.edge()
	best, beyond := s.tried[e.good].latest(passed), s.tried[e.bad]
	broke := beyond.latest(beyond.mainMiss())
	report := *cmp.Or(best, broke, s.last)
	report.Capacity = s.capacity()
	addCosts(&report)
	bad := display.Plural(e.bad, "bot")
	switch {
	case best == nil:
	case e.crowd != nil:
		report.Findings = []string{fmt.Sprintf("With %s, only %d played at once, and the others waited. More bots bring no more players.",
			display.Plural(e.crowd.Bots.Requested, "bot"), players(e.crowd))}
	case broke == nil:
	case beyond.mainMiss() == tooFast:
		report.Findings = []string{
			fmt.Sprintf("With %s, a rate was too high (%s).", bad, Reason(broke)),
			"Load does not make a server faster. It may split a large state into several messages, which the script then counts one by one. " +
				"Call bot.ticked once for each state, or give it the state's tick, and search again.",
		}
	case broke.ServerExit != nil:
		report.Findings = []string{fmt.Sprintf("With %s, %s: %s.", bad, Reason(broke), broke.ServerExit.How)}
	case broke.Verdict == reports.Fail:
		report.Findings = slices.Concat([]string{fmt.Sprintf("With %s, the first check to break was %s.", bad, Reason(broke))}, broke.Diagnosis)
	default:
		report.Findings = []string{fmt.Sprintf("With %s, the run was INVALID. %s", bad, Reason(broke))}
	}
	return &report
}

func (s *search) capacity() *reports.Capacity {
	e := s.edge()
	return &reports.Capacity{Bots: s.playersAt(e.good), Limit: s.limit(e), Steps: s.steps}
}

// limit blames the server only if it is full, or if it failed again when the step was repeated.
func (s *search) limit(e edge) reports.Limit {
	switch t := s.tried[e.bad]; {
	case e.crowd != nil:
		return reports.ServerLimit
	case t.misses() == 0:
		return reports.MaxLimit
	case len(t[failed]) >= min(agreeing, t.misses()):
		return reports.ServerLimit
	case t.mainMiss() == tooFast:
		return reports.SetupLimit
	default:
		return reports.GeneratorLimit
	}
}

// ending is why a search has no answer.
type ending int

const (
	interrupted ending = iota
	serverGone
	generatorFailed
)

// cannotGoOn reports a step that did not start. The server is to blame only if it has stopped listening.
func (s *search) cannotGoOn(err error) *reports.Report {
	if errors.Is(err, context.Canceled) {
		return s.cutShort(interrupted)
	}
	end := generatorFailed
	if _, gone := errors.AsType[*botclient.UnreachableError](err); gone {
		end = serverGone
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	last := display.Plural(s.steps[len(s.steps)-1].Bots, "bot")
	return s.cutShort(end, fmt.Sprintf("After the step with %s, the next could not start: %s.", last, cause))
}

// serverDied reports a server that lets nobody in any more, with the figures of the step that ended it.
func (s *search) serverDied() *reports.Report {
	why := fmt.Sprintf("No bot got in during the last %d steps: %s.", s.shutOut, Reason(s.last))
	s.last = s.fatal
	return s.cutShort(serverGone, why)
}

// cutShort reports a search that has no answer, with the figures of its last step.
// The verdict is on the search itself, so it rests on the ending and not on that step's checks.
func (s *search) cutShort(end ending, why ...string) *reports.Report {
	report := *s.last
	report.Capacity = s.capacity()
	var own reports.Report
	switch end {
	case serverGone:
		own.Checks = []reports.Check{watch.ExitCheck("gone")}
		if s.fatal != nil {
			report.Capacity.DiedAt = s.fatal.Bots.Requested
		}
	case generatorFailed:
		own.Errors = []reports.Cause{{Kind: string(measure.GeneratorFault), Cause: "a step could not start", Count: 1}}
	}
	report.Verdict = judge.Decide(&own, end == interrupted)
	if report.ServerExit == nil { // or else it has that check already
		report.Checks = slices.Concat(report.Checks, own.Checks)
	}
	report.Errors = slices.Concat(report.Errors, own.Errors)
	report.Findings = slices.Concat(why, report.Findings)
	addCosts(&report)
	return &report
}
