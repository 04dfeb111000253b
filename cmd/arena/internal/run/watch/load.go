package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

func median(points []reports.Point) float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = p.Value
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// symptom is the worst moment of a run that missed its pace.
type symptom struct {
	what       string
	fromS, toS float64
}

func worstSymptom(report *reports.Report) (symptom, bool) {
	missed := func(name string) bool {
		return slices.ContainsFunc(report.Checks, func(c reports.Check) bool {
			return c.Failed() && !c.Doubtful && !c.Felt && strings.HasPrefix(c.Name+".", name+".")
		})
	}
	for _, s := range []struct{ measure, what string }{
		{measure.Arrival, "the longest gap"}, {measure.Tick, "the longest tick"}, {measure.InputAck, "the slowest ack"},
	} {
		m := cmp.Or(report.Pace[s.measure], report.Metrics[s.measure])
		if missed(s.measure) && m.Count > 0 {
			return symptom{s.what, m.MaxAtS, m.MaxAtS + m.MaxMs/1000}, true
		}
	}
	for _, c := range report.Checks {
		if c.Failed() && !c.Doubtful && c.Worst != nil && c.Worst.Rate != nil {
			return symptom{"the lowest rate", c.Worst.FromS, c.Worst.ToS}, true
		}
	}
	var slowest reports.Interval
	for _, interval := range report.Timeline {
		if interval.StateRate > 0 && (slowest.StateRate == 0 || interval.StateRate < slowest.StateRate) {
			slowest = interval
		}
	}
	found := slowest.StateRate > 0 && (missed("tick_rate") || missed("state_rate"))
	return symptom{"the lowest rate", slowest.StartS, slowest.StartS + slowest.LengthS}, found
}

// peak returns the highest of the points within the symptom or, if it fell between two, the nearer one.
func (s symptom) peak(points []reports.Point) (value float64, found bool) {
	if len(points) == 0 {
		return 0, false
	}
	distance := func(p reports.Point) float64 { return max(0, s.fromS-p.AtS, p.AtS-s.toS) }
	best := slices.MinFunc(points, func(a, b reports.Point) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(b.Value, a.Value))
	})
	spacing := max(2, points[len(points)-1].AtS/float64(len(points)))
	return best.Value, distance(best) <= spacing
}

// explainLoad says how busy the server was when it missed its pace, or nothing.
func explainLoad(report *reports.Report) []string {
	const notableGC = 0.02
	s, missed := worstSymptom(report)
	used, known := s.peak(report.Watch.CPU)
	if !missed || !known {
		return nil
	}
	percent := func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
	sentence := fmt.Sprintf("At %s, around %s, the server was at %s of a core; its median for the run was %s.",
		display.MomentS(s.fromS), s.what, percent(used), percent(median(report.Watch.CPU)))
	if paused, _ := s.peak(report.Watch.GC); paused >= notableGC {
		sentence += fmt.Sprintf(" Garbage collection paused it for %s of the time then.", percent(paused))
	}
	return []string{sentence}
}
