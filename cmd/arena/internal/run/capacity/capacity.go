// Package capacity searches for the most bots with which a run still passes.
package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const (
	precision = 0.05
	// A number of bots at the edge is settled by this many runs that agree, so
	// that neither one hiccup nor one lucky run decides the answer.
	agreeing = 2
)

// RunStep runs the load once with the given number of bots. An error ends the search.
type RunStep func(bots int, soFar *reports.Capacity) (*reports.Report, error)

// Range bounds a search. With fewer than Least bots, a group of the scenario would have none.
type Range struct{ Least, Start, Most int }

// Search doubles the bots from the start of the range until a run does not pass. It
// then bisects, and repeats the runs on both sides of the edge. The report is
// that of the best step, with the search's verdict and its Capacity. An error
// means that the first step could not start.
func Search(bounds Range, run RunStep) (*reports.Report, error) {
	s := search{Range: bounds, tried: map[int]trials{}}
	for bots := s.next(); bots > 0; bots = s.next() {
		report, err := run(bots, s.capacity())
		if err != nil && len(s.steps) == 0 {
			return nil, err
		}
		if err != nil {
			return s.cannotGoOn(err), nil
		}
		s.record(bots, report)
		if report.Verdict == reports.Interrupted {
			return s.cutShort(interrupted), nil
		}
		if s.shutOut >= agreeing {
			return s.serverDied(), nil
		}
	}
	return s.answer(), nil
}

type search struct {
	Range
	tried map[int]trials
	steps []reports.Step
	last  *reports.Report

	wasOpen bool            // a bot has got in, in some step
	shutOut int             // the steps since the last such step that failed because none did
	fatal   *reports.Report // the first step that did not pass, from that one on
}

// trials sums up the runs with one number of bots.
type trials struct {
	passes, fails, invalids int
	passed, failed, invalid *reports.Report // the latest of each
}

func (t trials) misses() int { return t.fails + t.invalids }

// isSettled reports whether enough runs agree on why this number of bots does not pass.
func (t trials) isSettled() bool { return max(t.fails, t.invalids) >= agreeing }

// missed returns the run that stands for those that did not pass.
func (t trials) missed() *reports.Report {
	if t.fails >= t.invalids {
		return t.failed
	}
	return t.invalid
}

func (s *search) record(bots int, report *reports.Report) {
	s.steps, s.last = append(s.steps, stepOf(bots, report)), report
	switch {
	case anyGotIn(report):
		s.wasOpen, s.shutOut, s.fatal = true, 0, nil
	case s.wasOpen && report.Verdict == reports.Fail:
		s.shutOut++
	}
	if s.fatal == nil && report.Verdict != reports.Pass {
		s.fatal = report
	}
	t := s.tried[bots]
	switch {
	case report.Verdict == reports.Interrupted, s.shutOut >= agreeing:
		return // neither says anything about this number of bots
	case report.Verdict == reports.Pass:
		t.passes, t.passed = t.passes+1, report
	case report.Verdict == reports.Fail:
		t.fails, t.failed = t.fails+1, report
	default:
		t.invalids, t.invalid = t.invalids+1, report
	}
	s.tried[bots] = t
}

func anyGotIn(report *reports.Report) bool {
	return report.Bots.Joined > 0 || report.Metrics[measure.Join].Count > 0
}

// edge returns the fewest bots that mostly miss, and the most below them. Either is 0 if there is none.
func (s *search) edge() (good, bad int) {
	for _, bots := range slices.Sorted(maps.Keys(s.tried)) {
		if t := s.tried[bots]; t.misses() >= t.passes {
			return good, bots
		}
		good = bots
	}
	return good, 0
}

// next returns the bots of the next step, or 0 once the answer is known.
func (s *search) next() int {
	good, bad := s.edge()
	switch {
	case good == 0 && bad == 0:
		return max(s.Least, min(s.Start, s.Most))
	case s.shutOut > 0: // a load that it has carried tells a dead server from an overloaded one
		return max(s.Least, good)
	case bad > 0 && s.tried[bad].misses() == s.tried[bad].passes:
		return bad
	case bad == 0 && good < s.Most:
		return min(2*good, s.Most)
	case bad > s.Least && float64(bad-good) > max(1, precision*float64(good)):
		return max(s.Least, (good+bad)/2)
	case bad > 0 && !s.tried[bad].isSettled():
		return bad
	case good > 0 && s.tried[good].passes < agreeing:
		return good
	default:
		return 0
	}
}

func (s *search) answer() *reports.Report {
	good, bad := s.edge()
	report := *cmp.Or(s.tried[good].passed, s.tried[bad].missed())
	report.Capacity = s.capacity()
	if broke := s.tried[bad].missed(); good > 0 && broke != nil {
		what := "the first check to break was " + Reason(broke) + "."
		if broke.Verdict != reports.Fail {
			what = "the run was INVALID. " + Reason(broke)
		}
		report.Findings = slices.Concat([]string{fmt.Sprintf("With %s, %s", display.Plural(bad, "bot"), what)}, broke.Diagnosis)
	}
	return &report
}

func (s *search) capacity() *reports.Capacity {
	good, bad := s.edge()
	return &reports.Capacity{
		Bots: good, Limit: s.limit(bad), Steps: s.steps,
		CoresPerBot: costPerBot(s.steps, func(step reports.Step) float64 { return step.Cores }),
		BytesPerBot: costPerBot(s.steps, func(step reports.Step) float64 { return step.Bytes }),
	}
}

// limit blames the server only if it failed again when the step was repeated.
func (s *search) limit(bad int) reports.Limit {
	switch t := s.tried[bad]; {
	case t.misses() == 0:
		return reports.MaxLimit
	case t.fails >= min(agreeing, t.misses()):
		return reports.ServerLimit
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
		own.Checks = []reports.Check{{Name: "server", Limit: "keeps running", Value: "gone"}}
		if s.fatal != nil {
			report.Capacity.DiedAt = s.fatal.Bots.Requested
		}
	case generatorFailed:
		own.Errors = []reports.Cause{{Kind: string(measure.GeneratorFault), Cause: "a step could not start", Count: 1}}
	}
	report.Verdict = judge.Decide(&own, end == interrupted)
	report.Checks, report.Errors = slices.Concat(report.Checks, own.Checks), slices.Concat(report.Errors, own.Errors)
	report.Findings = slices.Concat(why, report.Findings)
	return &report
}
