package measure

import (
	"math"
	"time"

	"github.com/arena/arena/internal/judge/cell"
)

// Sample is one value of a timed measure.
type Sample struct {
	Began time.Duration
	Value time.Duration
	Known time.Duration // Value less its unknown part
	Count int64         // of equal samples
	Bot   int           // or cell.WholeRoom
}

// NewSample returns one sample. unknown is the part of it in which arena cannot tell what the server did.
func NewSample(began, value, unknown time.Duration) Sample {
	value = max(0, value)
	return Sample{Began: max(0, began), Value: value, Known: max(0, value-unknown), Count: 1, Bot: cell.WholeRoom}
}

// Series takes the samples of one timed measure.
type Series struct {
	Name    string
	Limit   time.Duration // of its p99 check
	longest Maximum
	// A sample with no unknown part, which is nearly every one, goes only into certain. Any other goes into all and known.
	certain, all, known histogram
}

// NewSeries returns the empty series of a measure.
func NewSeries(name string, limits Limits) *Series {
	limit, checked := limits.P99[name]
	if !checked {
		limit = math.MaxInt64
	}
	return &Series{Name: name, Limit: limit}
}

// Add takes a sample from a room.
func (s *Series) Add(x Sample, room string) {
	s.longest.Merge(Maximum{Value: x.Value, At: x.Began, Room: room, Bot: x.Bot})
	if x.Known == x.Value {
		s.certain.add(x.Value, x.Count)
		return
	}
	s.all.add(x.Value, x.Count)
	s.known.add(x.Known, x.Count)
}

// Take empties the series.
func (s *Series) Take() Timed {
	certain := s.certain.take()
	timed := Timed{All: certain, Known: certain, Longest: s.longest}
	timed.All.Merge(s.all.take())
	timed.Known.Merge(s.known.take())
	s.longest = Maximum{}
	return timed
}

// Timed holds the samples of one timed measure.
type Timed struct {
	All Distribution
	// Known holds the same samples, each minus its unknown part. A miss on All is a FAIL only if Known misses too, and is INVALID
	// otherwise.
	Known   Distribution
	Longest Maximum
	// BadRoom is the room with the largest share of late samples, for a measure that is not among CellNames.
	BadRoom cell.Finding
}

// Merge adds other.
func (t *Timed) Merge(other Timed) {
	t.All.Merge(other.All)
	t.Known.Merge(other.Known)
	t.Longest.Merge(other.Longest)
	t.BadRoom.Keep(other.BadRoom)
}

// Samples counts one room's part of a timed measure.
type Samples struct {
	Measure string
	Late    cell.Late
	Longest Maximum
}

// Add takes a sample of a series.
func (s *Samples) Add(x Sample, of *Series, room string) {
	s.Measure = of.Name
	s.Late.Add(x.Count, x.Began, x.Value, x.Known, of.Limit)
	s.Longest.Merge(Maximum{Value: x.Value, At: x.Began, Room: room, Bot: x.Bot})
}

// Merge adds other.
func (s *Samples) Merge(other Samples) {
	if other.Late.Count == 0 {
		return
	}
	s.Measure = other.Measure
	s.Late.AddShare(&other.Late, 1)
	s.Longest.Merge(other.Longest)
}
