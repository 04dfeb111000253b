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

// Recorder holds the samples of one cohort's bots on one worker, and belongs to
// that worker's goroutine. Recording a sample allocates nothing.
type Recorder struct {
	cohort Cohort
	period time.Duration // between two states, at the target rate
	stalls *Stalls
	rooms  *OpenRooms

	series []*series      // TimedNames, then the custom measures
	custom map[string]int // a custom name's series
	acking map[int]bool   // the groups whose protocol has supplied an ack
	tally  Tally          // all but the histograms

	inRooms, playing botSeconds // a playing bot is one to which states are due
}

// NewRecorder returns a recorder for a worker with the given stalls.
func NewRecorder(cohort Cohort, stalls *Stalls, rooms *OpenRooms) *Recorder {
	r := &Recorder{cohort: cohort, period: Period(cohort.StateRate), stalls: stalls, rooms: rooms, custom: map[string]int{}, acking: map[int]bool{}}
	for _, name := range TimedNames {
		r.addSeries(name)
	}
	return r
}

func (r *Recorder) addSeries(name string) { r.series = append(r.series, newSeries(name, r.cohort)) }

func (r *Recorder) logTick(room string, tick loggedTick) {
	if r.tally.TickLogs == nil {
		r.tally.TickLogs = map[string]*TickLog{}
	}
	if r.tally.TickLogs[room] == nil {
		r.tally.TickLogs[room] = &TickLog{}
	}
	r.tally.TickLogs[room].add(tick)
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
	if r.tally.Counters == nil {
		r.tally.Counters = map[string]int64{}
	}
	r.tally.Counters[name] += n
}

// botSeconds is the integral of a number of bots over time.
type botSeconds struct {
	bots  int
	since time.Duration
	sum   float64
}

func (b *botSeconds) change(by int, at time.Duration) {
	at = max(at, b.since)
	*b = botSeconds{bots: b.bots + by, since: at, sum: b.sum + float64(b.bots)*(at-b.since).Seconds()}
}

func (b *botSeconds) take(now time.Duration) (sum float64) {
	b.change(0, now)
	sum, b.sum = b.sum, 0
	return sum
}

// Flush returns what has been recorded since the last flush.
func (r *Recorder) Flush(now time.Duration) Tally {
	flushed := r.tally
	flushed.InRooms, flushed.Playing = r.inRooms.take(now), r.playing.take(now)
	flushed.Stall, r.stalls.worst = r.stalls.worst, Peak{}
	flushed.Timed = map[string]Timed{}
	for _, s := range r.series {
		if timed := s.take(); timed.All.Count > 0 {
			flushed.Timed[s.name] = timed
		}
	}
	r.tally = Tally{}
	return flushed
}
