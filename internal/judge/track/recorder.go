package track

import (
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

const maxCustomNames = 32

// seriesNames lists the built-in series. The first three are in the order of cell.Gaps, cell.Acks and cell.Work, which index both.
var seriesNames = slices.Concat(measure.CellNames[:], []string{measure.Join, measure.Wait, measure.GeneratorLag})

const (
	joinSeries = len(measure.CellNames) + iota
	waitSeries
	lagSeries
)

// Recorder holds the samples of one cohort's bots on one loop, and belongs to
// that loop's goroutine. In steady play, recording a sample allocates nothing.
type Recorder struct {
	cohort  measure.Cohort
	rates   measure.Target
	period  time.Duration // between two states, at the target rate
	tickGap time.Duration // between two states with different ticks
	stalls  *Stalls
	stalled measure.Unknown // while bots played

	series []*measure.Series // seriesNames, then the custom measures
	custom map[string]int    // a custom name's series
	games  []game            // by group
	stats  measure.Stats     // all but the histograms
	rooms  map[string]*room
	groups map[int]*group
	ghost  ghost

	present, playing botSeconds // a playing bot is one to which states are due
	counted          botSeconds // the bots whose traffic counts
}

// game is what a loop has learnt of the game that one group plays.
type game struct {
	timesInputs   bool // its bots time their own inputs, and one has reported one
	hasTicks      bool
	hasAcks       bool
	startsUnasked bool // a round's first state has come before the server could hear from the bot
	// longestAsked is the longest wait for a first state that was put down to the bot's answer being on its way.
	longestAsked measure.Maximum
}

// NewRecorder returns a recorder for a loop with the given stalls.
func NewRecorder(cohort measure.Cohort, stalls *Stalls) *Recorder {
	r := newRecorder(cohort, stalls)
	r.ghost.recorder = newRecorder(cohort, stalls)
	return r
}

func newRecorder(cohort measure.Cohort, stalls *Stalls) *Recorder {
	r := &Recorder{
		cohort: cohort, rates: cohort.Target, stalls: stalls,
		period: measure.Period(cohort.StateRate), tickGap: cohort.TickGap(),
		custom: map[string]int{}, rooms: map[string]*room{}, groups: map[int]*group{},
	}
	for _, name := range seriesNames {
		r.series = append(r.series, measure.NewSeries(name, cohort.Limits))
	}
	return r
}

func (r *Recorder) customSeries(name string) (int, error) {
	if index, known := r.custom[name]; known {
		return index, nil
	}
	if err := measure.CheckCustomName(name); err != nil {
		return 0, err
	}
	if len(r.custom) == maxCustomNames {
		return 0, fmt.Errorf("%q is one measure more than the limit of %d: keep ids and figures out of names", name, maxCustomNames)
	}
	r.custom[name] = len(r.series)
	r.series = append(r.series, measure.NewSeries(measure.CustomPrefix+name, r.cohort.Limits))
	return r.custom[name], nil
}

func (r *Recorder) count(name string, n int64) {
	if r.stats.Counters == nil {
		r.stats.Counters = map[string]int64{}
	}
	r.stats.Counters[name] += n
}

// isPause reports whether a gap would fail by default, and the user allows it.
func (r *Recorder) isPause(gap time.Duration) bool {
	return gap > measure.LongestGapPeriods*r.period && gap <= r.cohort.Limits.Pause
}

// Stalled records a stall of the loop. It is unknown time for the bots that are playing.
func (r *Recorder) Stalled(stall measure.Maximum) {
	if r.playing.bots > 0 {
		r.stalled.Longest.Merge(stall)
	}
}

// Flush appends what has been recorded to a batch, and starts afresh. Call it for each cohort in order.
func (r *Recorder) Flush(batch *measure.Batch) {
	for name, room := range r.rooms {
		part := room.take()
		part.Cohort = len(batch.Stats)
		batch.Rooms = append(batch.Rooms, part)
		if room.bots == 0 {
			delete(r.rooms, name)
		}
	}
	stats := r.take()
	stats.InRooms = r.present.take(batch.To)
	stats.Playing = r.playing.take(batch.To)
	stats.Traffic.Seconds = r.counted.take(batch.To)
	batch.Stats = append(batch.Stats, stats)
	batch.Open = append(batch.Open, r.ghost.recorder.take())
}

func (r *Recorder) take() measure.Stats {
	stats := r.stats
	if r.stalled != (measure.Unknown{}) {
		stats.AddUnknown(measure.Stalled, r.stalled)
	}
	r.stats, r.stalled = measure.Stats{}, measure.Unknown{}
	for _, s := range r.series {
		stats.AddTimed(s.Name, s.Take())
	}
	for index, group := range r.groups {
		stats.AddGroup(index, group.take())
	}
	return stats
}

// botSeconds is the integral of a number of bots over time.
type botSeconds struct {
	bots  int
	since time.Duration
	sum   float64
}

func (b *botSeconds) change(by int, at time.Duration) {
	at = max(at, b.since)
	b.sum += float64(b.bots) * (at - b.since).Seconds()
	b.bots += by
	b.since = at
}

func (b *botSeconds) take(now time.Duration) float64 {
	b.change(0, now)
	sum := b.sum
	b.sum = 0
	return sum
}
