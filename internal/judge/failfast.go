package judge

import (
	"slices"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/reports"
)

// HasFailed reports whether a run that goes on will be a FAIL, whatever comes.
func (r *Rules) HasFailed(run reports.Run, totals *tally.Totals) bool {
	return slices.ContainsFunc(r.checks(r.evidence(run, totals, ErrEndedEarly)), func(c result) bool { return c.final })
}

// isFinal reports whether the server has missed a requirement for certain, in a way that no later
// sample can undo. A percentile or a mean can recover; a maximum, a count and a bad 5 s cannot.
func (e evidence) isFinal(r require.Requirement) bool {
	isPast := func(n int64) bool {
		figure := float64(n)
		if r.Percent {
			figure = 100 * figure / float64(e.bots)
		}
		return !r.Holds(figure) && (r.Op.IsCeiling() || r.Op == require.Exactly && figure > r.Limit)
	}
	samples := e.samplesOf(r.Measure)
	switch {
	case r.Measure == measure.GeneratorLag, r.Measure == measure.Played, r.Measure == measure.Wait && !e.waitsAreSettled():
		return false
	case r.IsTimed() && r.Stat == require.Max:
		return r.Op.IsCeiling() && !r.Holds(float64(samples.Known.Max))
	case r.IsTimed():
		kind := slices.Index(measure.CellNames[:], r.Measure)
		return coversParts(r) && kind >= 0 && e.Windows[cell.TooLate(kind)].Grade == cell.Missed
	case r.Measure == measure.TickRate: // in a silence that is still open, the server may be ticking
		return worstSide(&e.run.ClosedWindows, cell.Ticks, r.Op).Grade == cell.Missed
	case r.Measure == measure.StateRate:
		return worstSide(&e.Windows, cell.States, r.Op).Grade == cell.Missed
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

// waitsAreSettled reports whether the bots that wait too long can no longer turn out to be too few to fill a room.
// They can while more bots are to come, or while some may yet play in the first room.
func (e evidence) waitsAreSettled() bool {
	switch {
	case len(e.LongWaits) == 0:
		return true
	case e.queue.onlyUnsure || e.Joined < e.bots:
		return false
	default:
		return e.queue.roomSize > 0 || len(e.LongWaits) >= e.bots
	}
}
