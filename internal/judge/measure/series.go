package measure

import (
	"math"
	"time"
)

// series takes the samples of one timed measure.
type series struct {
	name  string
	limit time.Duration
	peak  Peak
	// Few samples overlap a stall, so the others are recorded only once.
	clean, stalled, stalledNet histogram
}

func newSeries(name string, cohort Cohort) *series {
	limit, checked := cohort.P99Limits[name]
	if !checked {
		limit = math.MaxInt64
	}
	return &series{name: name, limit: limit}
}

// add records n equal samples, which without the generator's stalls might have been net.
func (s *series) add(sample Peak, net time.Duration, n int64) {
	s.peak.merge(sample)
	if net == sample.Value {
		s.clean.add(net, n)
	} else {
		s.stalled.add(sample.Value, n)
		s.stalledNet.add(net, n)
	}
}

// addShared also counts the samples in their room's share.
func (s *series) addShared(share *Share, sample Peak, net time.Duration, n int64) {
	s.add(sample, net, n)
	share.Count += n
	if sample.Value > s.limit {
		share.Over += n
	}
	if net > s.limit {
		share.NetOver += n
	}
	share.Peak.merge(sample)
}

func (s *series) take() Timed {
	clean := s.clean.take()
	timed := Timed{All: clean, Net: clean, Peak: s.peak}
	timed.All.Merge(s.stalled.take())
	timed.Net.Merge(s.stalledNet.take())
	s.peak = Peak{}
	return timed
}
