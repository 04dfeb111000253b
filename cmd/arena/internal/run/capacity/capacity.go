// Package capacity searches for the most bots that can play at once in a run that still passes.
package capacity

import (
	"cmp"
	"maps"
	"math"
	"slices"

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
	if report.Verdict != reports.Interrupted && s.shutOut < agreeing { // neither says anything about this number of bots
		t, o := s.tried[bots], outcomeOf(report)
		t[o] = append(t[o], report)
		s.tried[bots] = t
	}
}

// edge is what the steps so far show. Each number of bots in it is 0 if there is none.
type edge struct {
	bad   int // the fewest bots that mostly miss
	good  int // the most below those that pass
	reach int // the most below those that were tried, also in a step that decides nothing
	// crowd is a run that showed the server to be full: it had twice the bots of another, and no more players. It is nil if none did.
	crowd *reports.Report
}

func (s *search) edge() (e edge) {
	var unharmed []*reports.Report // the runs so far that at worst kept bots waiting
	for _, bots := range slices.Sorted(maps.Keys(s.tried)) {
		t := s.tried[bots]
		for _, run := range slices.Concat(t[:]...) {
			if onlyKeptBotsWaiting(run) {
				if slices.ContainsFunc(unharmed, func(smaller *reports.Report) bool { return showsFull(smaller, run) }) {
					e.crowd = run
				}
				unharmed = append(unharmed, run)
			}
		}
		switch {
		case t.decidesNothing():
			e.reach = bots
		case t.misses() >= t.passes():
			e.bad = bots
			return e
		default:
			e.good, e.reach = bots, bots
		}
	}
	return e
}

func showsFull(smaller, larger *reports.Report) bool {
	before := float64(players(smaller))
	return before > 0 && larger.Bots.Requested >= 2*smaller.Bots.Requested && math.Abs(float64(players(larger))-before) <= precision*before
}

func (s *search) playersAt(bots int) int {
	if run := s.tried[bots].latest(passed); run != nil {
		return players(run)
	}
	return 0
}

// wholeRooms returns a number of bots that is yet to be tried, and that played at once in a run in which others waited. It may be 0.
func (s *search) wholeRooms(e edge) int {
	run := cmp.Or(e.crowd, s.tried[e.reach].latest(undecided))
	if run == nil {
		return 0
	}
	bots := players(run)
	if _, tried := s.tried[bots]; tried || bots < s.Least || bots <= s.playersAt(e.good) {
		return 0
	}
	return bots
}

// next returns the bots of the next step, or 0 once the answer is known.
func (s *search) next() int {
	e := s.edge()
	good, bad, isFull := s.tried[e.good], s.tried[e.bad], e.crowd != nil
	switch {
	case len(s.tried) == 0:
		return max(s.Least, min(s.Start, s.Most))
	case s.shutOut > 0: // a load that it has carried tells a dead server from an overloaded one
		return max(s.Least, e.good)
	case e.bad > 0 && bad.misses() == bad.passes():
		return e.bad
	case !isFull && e.bad == 0 && e.reach < s.Most:
		return min(2*e.reach, s.Most)
	case !isFull && e.bad > s.Least && float64(e.bad-e.reach) > max(1, precision*float64(e.reach)):
		return max(s.Least, (e.reach+e.bad)/2)
	case s.wholeRooms(e) > 0:
		return s.wholeRooms(e)
	case !isFull && e.bad > 0 && !bad.isSettled():
		return e.bad
	case e.good > 0 && good.passes() < agreeing:
		return e.good
	default:
		return 0
	}
}
