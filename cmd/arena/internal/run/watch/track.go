package watch

import "github.com/arena/arena/reports"

const maxPoints = 256

// track follows one metric, and keeps one point for each step. A longer run has longer steps, not more of them.
type track struct {
	metric
	step     float64
	points   []reports.Point
	required bool          // the first scrape had it
	last     reports.Point // as it was scraped
}

// record takes a scraped value. Of a time that adds up, it keeps the rate since the last one.
func (t *track) record(p reports.Point) {
	previous := t.last
	t.last = p
	if t.role != cpu && t.role != gc {
		t.add(p)
	} else if p.AtS > previous.AtS && p.Value >= previous.Value { // it falls when the server restarts
		t.add(reports.Point{AtS: (previous.AtS + p.AtS) / 2, Value: (p.Value - previous.Value) / (p.AtS - previous.AtS)})
	}
}

func (t *track) add(p reports.Point) {
	for p.AtS/t.step >= maxPoints {
		finer := t.points
		t.points, t.step = nil, 2*t.step
		for _, earlier := range finer {
			t.add(earlier)
		}
	}
	last := len(t.points) - 1
	switch {
	case last < 0 || int(t.points[last].AtS/t.step) < int(p.AtS/t.step):
		t.points = append(t.points, p)
	case canLeak(t.role) == (p.Value < t.points[last].Value): // a leak shows in the lows, and load in the peaks
		t.points[last] = p
	}
}
