package measure

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// BatchPeriod is how often a worker hands over what it has recorded.
const BatchPeriod = time.Second

const (
	maxIntervals = 128
	maxRooms     = 1 << 16 // a long run may meet no end of room names
)

// Batch is what one worker recorded between two moments.
type Batch struct {
	From, To time.Duration
	Tallies  []Tally // by cohort
	Settled  bool    // in this one batch: the first ramp is over, and each of its bots is in or has failed
	Stuck    bool    // a script cannot be stopped, and keeps a processor busy for as long as the process lives
}

// FaultBatch stands in for a worker that has failed, and can hand over nothing itself.
func FaultBatch(cohorts int, cause, detail string, at time.Duration) Batch {
	batch := Batch{From: at, To: at, Tallies: make([]Tally, cohorts)}
	batch.Tallies[0].AddCause(Cause{Kind: GeneratorFault, Name: cause, Count: 1, Own: 1, Detail: detail, At: at})
	return batch
}

// Totals adds up the batches of a run, in memory that does not grow with its length.
type Totals struct {
	Cohorts  []Cohort
	Tallies  []Tally // by cohort
	Length   time.Duration
	Timeline []Tally // of all cohorts, one for each Step, without rooms
	Step     time.Duration
	// ForgottenRooms counts the rooms given up for space. They were the best ones.
	ForgottenRooms int

	ticks []tickCounter // by cohort
}

// NewTotals returns the totals of a run that has not begun.
func NewTotals(cohorts []Cohort) *Totals {
	t := &Totals{Cohorts: cohorts, Tallies: make([]Tally, len(cohorts)), Step: BatchPeriod}
	for _, cohort := range cohorts {
		t.ticks = append(t.ticks, tickCounter{series: newSeries(Tick, cohort), rooms: map[string]*countedRoom{}})
	}
	return t
}

// Add takes one batch, and turns its tick logs into samples in place.
func (t *Totals) Add(batch Batch) {
	t.Length = max(t.Length, batch.To)
	interval := t.intervalAt(batch.From)
	for i := range batch.Tallies {
		tally := &batch.Tallies[i]
		t.ticks[i].count(tally, t.Length)
		t.Tallies[i].Merge(tally)
		t.forgetBestRooms(i)
		if t.Cohorts[i].Offends {
			continue
		}

		brief := Tally{Timed: map[string]Timed{}, InRooms: tally.InRooms, Playing: tally.Playing, States: tally.States, Ticks: tally.Ticks}
		for name, timed := range tally.Timed {
			brief.Timed[name] = Timed{All: timed.All, Peak: timed.Peak}
		}
		interval.Merge(&brief)
	}
}

// Sum returns the tally of all honest cohorts together.
func (t *Totals) Sum() *Tally {
	sum := &Tally{}
	for i, cohort := range t.Cohorts {
		if cohort.Offends {
			sum.Merge(&Tally{Causes: t.Tallies[i].CausesOf(GeneratorFault), Stall: t.Tallies[i].Stall})
		} else {
			sum.Merge(&t.Tallies[i])
		}
	}
	return sum
}

func (t *Totals) intervalAt(moment time.Duration) *Tally {
	for moment/t.Step >= maxIntervals {
		halved := make([]Tally, (len(t.Timeline)+1)/2)
		for i := range t.Timeline {
			halved[i/2].Merge(&t.Timeline[i])
		}
		t.Timeline, t.Step = halved, 2*t.Step
	}
	for len(t.Timeline) <= int(moment/t.Step) {
		t.Timeline = append(t.Timeline, Tally{})
	}
	return &t.Timeline[moment/t.Step]
}

func (t *Totals) forgetBestRooms(cohort int) {
	rooms := t.Tallies[cohort].Rooms
	if len(rooms) <= maxRooms {
		return
	}
	for _, name := range worstFirst(rooms, t.Cohorts[cohort].Target)[maxRooms/2:] {
		delete(rooms, name)
		t.ForgottenRooms++
	}
}

// worstFirst returns the names of rooms by falling Badness.
func worstFirst(rooms map[string]Room, target Target) []string {
	badness := make(map[string]float64, len(rooms))
	for name, room := range rooms {
		badness[name] = room.Badness(target)
	}
	return slices.SortedFunc(maps.Keys(rooms), func(a, b string) int {
		return cmp.Or(cmp.Compare(badness[b], badness[a]), cmp.Compare(a, b))
	})
}
