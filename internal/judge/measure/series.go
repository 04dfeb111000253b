package measure

import (
	"math"
	"time"
)

// sample is one value of a timed measure.
type sample struct {
	began     time.Duration
	value     time.Duration
	corrected time.Duration // less what a stall of the generator may have added
	count     int64         // of equal samples
	bot       int           // or WholeRoom
}

// newSample returns one sample, of which stalled may be the generator's doing.
func newSample(began, value, stalled time.Duration) sample {
	value = max(0, value)
	return sample{began: max(0, began), value: value, corrected: max(0, value-stalled), count: 1, bot: WholeRoom}
}

// series takes the samples of one timed measure.
type series struct {
	name    string
	limit   time.Duration // of its p99 check
	longest Maximum
	outlier Outlier
	// Few samples overlap a stall, so the others are recorded only once.
	clean, stalled, corrected histogram
}

func newSeries(name string, limits Limits) *series {
	limit, checked := limits.P99[name]
	if !checked {
		limit = math.MaxInt64
	}
	return &series{name: name, limit: limit}
}

func (s *series) add(x sample, room string) {
	s.longest.merge(Maximum{Value: x.value, At: x.began, Room: room, Bot: x.bot})
	if x.corrected == x.value {
		s.clean.add(x.value, x.count)
		return
	}
	s.stalled.add(x.value, x.count)
	s.corrected.add(x.corrected, x.count)
}

func (s *series) take() Timed {
	clean := s.clean.take()
	timed := Timed{All: clean, Corrected: clean, Longest: s.longest, Outlier: s.outlier}
	timed.All.Merge(s.stalled.take())
	timed.Corrected.Merge(s.corrected.take())
	s.longest, s.outlier = Maximum{}, Outlier{}
	return timed
}

// Timed holds the samples of one timed measure.
type Timed struct {
	All Distribution
	// Corrected holds the same samples, each less what a stall of the generator may
	// have added. It decides who is to blame for a failure, and never a PASS.
	Corrected Distribution
	Longest   Maximum
	Outlier   Outlier
}

func (t *Timed) merge(other Timed) {
	t.All.Merge(other.All)
	t.Corrected.Merge(other.Corrected)
	t.Longest.merge(other.Longest)
	t.Outlier.merge(other.Outlier)
}

// MaxShareOver is the share of one room's samples that may exceed a p99 limit.
const MaxShareOver = 0.05

// Samples counts one room's or one bot's part of a timed measure.
type Samples struct {
	Measure       string
	Count         int64
	Over          int64 // past the p99 limit
	CorrectedOver int64
	Longest       Maximum
}

func (s *Samples) add(x sample, of *series, room string) {
	s.Measure = of.name
	s.Count += x.count
	if x.value > of.limit {
		s.Over += x.count
	}
	if x.corrected > of.limit {
		s.CorrectedOver += x.count
	}
	s.Longest.merge(Maximum{Value: x.value, At: x.began, Room: room, Bot: x.bot})
}

func (s *Samples) merge(other Samples) {
	if other.Count == 0 {
		return
	}
	s.Measure = other.Measure
	s.Count += other.Count
	s.Over += other.Over
	s.CorrectedOver += other.CorrectedOver
	s.Longest.merge(other.Longest)
}

// ShareOver is the share of the samples that exceed the limit.
func (s Samples) ShareOver() float64 { return float64(s.Over) / float64(max(1, s.Count)) }
