package watch

import "github.com/arena/arena/reports"

const maxPoints = 256

// track follows one metric, and keeps one point for each step. A longer run has longer steps, not more of them.
type track struct {
	metric
	step     float64
	points   []reports.Point
	required bool          // the server has shown it from its start
	last     reports.Point // as it was scraped
	total    *track        // of CPU use: the seconds used so far. Points hold peaks, so they cannot give a mean.
}

func newTrack(m metric, step float64, first reports.Point) *track {
	t := &track{metric: m, step: step, last: first}
	if m.role == cpu || m.role == cpuShare {
		t.total = &track{step: step}
	}
	return t
}

// record takes a scraped value. Of a time that adds up, it keeps the rate since the last one.
func (t *track) record(p reports.Point) {
	previous := t.last
	t.last = p
	since := p.AtS - previous.AtS
	if t.role == cpu || t.role == gc {
		if since <= 0 || p.Value < previous.Value { // it falls when the server restarts
			return
		}
		p = reports.Point{AtS: p.AtS - since/2, Value: (p.Value - previous.Value) / since}
	}
	t.add(p)
	if t.total != nil {
		t.total.record(reports.Point{AtS: t.last.AtS, Value: t.total.last.Value + p.Value*since})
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
