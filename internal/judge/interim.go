package judge

import (
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/reports"
)

// Interim reports on a run that goes on. It has no verdict, and its timeline has no histograms.
func (r *Rules) Interim(run reports.Run, totals *measure.Totals) *reports.Report {
	totals = totals.SoFar(r.honestBots())
	all := r.evidence(run, totals, ErrEndedEarly)
	report := r.figures(run, totals, all, briefMetric)
	for _, c := range r.checks(totals, all) {
		// Bots may still be on their way in, and samples on their way.
		if c.Doubtful && (c.Value == measure.NoSamples || c.Name == measure.Joined) {
			c.Doubtful, c.NotReported = false, true
		}
		report.Checks = append(report.Checks, c.Check)
		if c.Failed() && !c.Doubtful && !slices.Contains(report.Findings, c.finding) {
			report.Findings = append(report.Findings, c.finding)
		}
	}
	r.addGroups(report, all, totals, briefMetric)
	return report
}

// HasFailed reports whether a run that goes on will be a FAIL, whatever comes.
func (r *Rules) HasFailed(run reports.Run, totals *measure.Totals) bool {
	totals = totals.SoFar(r.honestBots())
	return slices.ContainsFunc(r.checks(totals, r.evidence(run, totals, ErrEndedEarly)), func(c result) bool { return c.final })
}

// isFinal reports whether the server has missed a requirement for certain, in a way that no later
// sample can undo. A percentile or a mean can recover; a maximum, a count and a bad stretch cannot.
func (e evidence) isFinal(r require.Requirement) bool {
	isPast := func(n int64) bool {
		figure := float64(n)
		if r.Percent {
			figure = 100 * figure / float64(e.bots)
		}
		return !r.Holds(figure) && (r.Op.IsCeiling() || r.Op == require.Exactly && figure > r.Limit)
	}
	samples := e.Timed[r.Measure] // without the waits that may yet be excused
	switch {
	case r.Measure == measure.GeneratorLag, r.Measure == measure.Played, e.mayBeStranded(r):
		return false
	case r.IsTimed() && r.Stat == require.Max:
		return r.Op.IsCeiling() && !r.Holds(float64(samples.Corrected.Max))
	case r.IsTimed():
		return coversParts(r) && samples.Outlier.Certain
	case r.Measure == measure.TickRate:
		return setsLeastRate(r) && e.TickPaces.Slump.Certain
	case r.Measure == measure.StateRate:
		return setsLeastRate(r) && e.StatePaces.Slump.Certain
	case r.Measure == measure.Joined: // one bot may have failed many times, so only one is sure
		needsAll := e.holdsCount(r, int64(e.bots)) && !e.holdsCount(r, int64(e.bots-1))
		return needsAll && e.serversFault(measure.JoinFailure) > 0
	case r.Measure == measure.Dropped:
		return isPast(e.serversFault(measure.Drop))
	case r.Measure == measure.Violations:
		return isPast(e.serversFault(measure.Violation))
	default:
		return isPast(e.Counters[r.Measure] + samples.All.Count)
	}
}
