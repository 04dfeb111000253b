package measure

import (
	"fmt"
	"regexp"
	"time"
)

const maxCustomNames = 32

var customName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// CheckCustomName refuses a name that cannot follow CustomPrefix.
func CheckCustomName(name string) error {
	if !customName.MatchString(name) {
		return fmt.Errorf("%.70q cannot name a measure: use up to 64 letters, digits, _ and -", name)
	}
	return nil
}

// Recorder holds the samples of one cohort's bots on one loop, and belongs to
// that loop's goroutine. In steady play, recording a sample allocates nothing.
type Recorder struct {
	cohort  Cohort
	period  time.Duration // between two states, at the target rate
	tickGap time.Duration // between two states with different ticks
	stalls  *Stalls

	series []*series      // TimedNames, then the custom measures
	custom map[string]int // a custom name's series
	acking map[int]bool   // the groups whose protocol has supplied an ack
	stats  Stats          // all but the histograms
	rooms  map[string]*room
	groups map[int]*groupRecorder
	bots   []*Bot

	present, playing botSeconds // a playing bot is one to which states are due
	counted          botSeconds // the bots whose traffic counts
}

// NewRecorder returns a recorder for a loop with the given stalls.
func NewRecorder(cohort Cohort, stalls *Stalls) *Recorder {
	r := &Recorder{
		cohort: cohort, period: Period(cohort.StateRate), tickGap: Period(min(cohort.StateRate, cohort.TickRate)), stalls: stalls,
		custom: map[string]int{}, acking: map[int]bool{}, rooms: map[string]*room{}, groups: map[int]*groupRecorder{},
	}
	for _, name := range TimedNames {
		r.addSeries(name)
	}
	return r
}

func (r *Recorder) addSeries(name string) {
	r.series = append(r.series, newSeries(name, r.cohort.Limits))
}

func (r *Recorder) customSeries(name string) (int, error) {
	if index, known := r.custom[name]; known {
		return index, nil
	}
	if err := CheckCustomName(name); err != nil {
		return 0, err
	}
	if len(r.custom) == maxCustomNames {
		return 0, fmt.Errorf("%q is one measure more than the limit of %d: keep ids and figures out of names", name, maxCustomNames)
	}
	r.custom[name] = len(r.series)
	r.addSeries(CustomPrefix + name)
	return r.custom[name], nil
}

func (r *Recorder) count(name string, n int64) {
	if r.stats.Counters == nil {
		r.stats.Counters = map[string]int64{}
	}
	r.stats.Counters[name] += n
}

func (r *Recorder) requiresStates() bool { return r.cohort.Limits.StateRate > 0 }

// isPause reports whether a gap would fail by default, and the user allows it.
func (r *Recorder) isPause(gap time.Duration) bool {
	return gap > LongestGapPeriods*r.period && gap <= r.cohort.Limits.LongestGap
}

// Finish adds the figures that cover each bot's whole run. All sessions must have ended.
func (r *Recorder) Finish(now time.Duration) {
	for _, b := range r.bots {
		b.finish(now)
	}
}

// Flush moves what has been recorded into a batch, as the figures of its next cohort.
func (r *Recorder) Flush(batch *Batch) {
	for name, room := range r.rooms {
		part := room.take()
		part.Cohort = len(batch.Stats)
		batch.Rooms = append(batch.Rooms, part)
		if room.bots == 0 {
			delete(r.rooms, name)
		}
	}
	stats := r.stats
	r.stats = Stats{}
	stats.InRooms = r.present.take(batch.To)
	stats.Playing = r.playing.take(batch.To)
	stats.Traffic.Seconds = r.counted.take(batch.To)
	stats.Timed = map[string]Timed{}
	for _, s := range r.series {
		if timed := s.take(); timed.All.Count > 0 || timed.Outlier.Bots > 0 {
			stats.Timed[s.name] = timed
		}
	}
	for index, group := range r.groups {
		stats.addGroup(index, group.take())
	}
	batch.Stats = append(batch.Stats, stats)
	batch.Ongoing = append(batch.Ongoing, r.ongoing(batch.To))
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
