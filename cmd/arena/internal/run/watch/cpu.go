package watch

import (
	"fmt"
	"math"
	"slices"

	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// levelShare is the share of a run's most bots from which its load counts as level.
const levelShare = 0.9

// cpuTrack returns the track of the server's CPU use, or nil, and what turns its values into cores.
// An older Micrometer offers only a share of the machine.
func (w *Watcher) cpuTrack() (t *track, toCores float64) {
	seconds, shares, counts := w.inRole(cpu), w.inRole(cpuShare), w.inRole(cores)
	switch {
	case len(seconds) > 0:
		return seconds[0], 1
	case len(shares) > 0 && len(counts) > 0:
		return shares[0], counts[0].last.Value
	default:
		return nil, 0
	}
}

// cpu returns the cores in use over the run.
func (v view) cpu() []reports.Point {
	t, toCores := v.cpuTrack()
	if t == nil {
		return nil
	}
	points := v.of(t)
	for i := range points {
		points[i].Value *= toCores
	}
	return points
}

// serverCPU returns the mean CPU use under the level load, in percent of one core. It is nil if no two scrapes in a row fell in that time.
func (v view) serverCPU(timeline []reports.Interval) *float64 {
	t, toCores := v.cpuTrack()
	if t == nil {
		return nil
	}
	lower := offLevel(timeline)
	totals := v.of(t.total)
	var used, length float64
	for i := 1; i < len(totals); i++ {
		from, to := totals[i-1], totals[i]
		overlaps := func(other reports.Interval) bool {
			return other.StartS < to.AtS && from.AtS < other.StartS+other.LengthS
		}
		if !slices.ContainsFunc(lower, overlaps) {
			used, length = used+to.Value-from.Value, length+to.AtS-from.AtS
		}
	}
	if length == 0 {
		return nil
	}
	return new(math.Round(1000*toCores*used/length) / 10) // so that the figure that is shown is the one that is judged
}

// offLevel returns the intervals that would lower the mean: those with fewer bots, and those before the first state, when bots only queue.
func offLevel(timeline []reports.Interval) (off []reports.Interval) {
	firstState := max(0, slices.IndexFunc(timeline, func(i reports.Interval) bool { return i.StateRate > 0 }))
	var most float64
	for _, interval := range timeline[firstState:] {
		most = max(most, interval.Bots)
	}
	for i, interval := range timeline {
		if i < firstState || interval.Bots == 0 || interval.Bots < levelShare*most {
			off = append(off, interval)
		}
	}
	return off
}

// judgeCPU adds a check for each of the user's limits on server_cpu, and lists what the user has turned off.
func (w *Watcher) judgeCPU(report *reports.Report) {
	for _, limit := range w.options.Require {
		check := reports.Check{Name: limit.Name(), Limit: limit.LimitText()}
		switch used := report.Watch.ServerCPU; {
		case limit.Op == require.Off:
			report.Off = append(report.Off, check.Name)
		case used == nil: // a limit that went unchecked is no PASS, and no fault of the server's
			check.Value, check.Doubtful, check.NotReported = "too short to tell", report.Verdict == reports.Pass, report.Verdict != reports.Pass
			judge.Amend(report, check, fmt.Sprintf("The load was level too briefly to measure server_cpu. Let the bots play for at least %s.",
				display.Duration(3*w.period)))
		default:
			check.Value, check.OK = fmt.Sprintf("%g%%", *used), limit.Holds(*used)
			judge.Amend(report, check, fmt.Sprintf("The server used %s of a core on average, where server_cpu %s is required.",
				check.Value, check.Limit))
		}
	}
}
