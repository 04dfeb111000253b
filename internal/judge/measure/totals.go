package measure

import "time"

// BatchPeriod is how often a loop hands over what it has recorded.
const BatchPeriod = time.Second

const maxIntervals = 128

// Batch is what one loop recorded between two moments.
type Batch struct {
	From, To time.Duration
	Worker   int       // whose clock gave its moments
	Stats    []Stats   // by cohort
	Ongoing  []Ongoing // by cohort, or empty
	Rooms    []Room
	Stall    Maximum // the loop's longest
	Settled  bool    // in this one batch: the first ramp is over, and each of its bots is in or has failed
	Stuck    bool    // a script cannot be stopped, and keeps a processor busy for as long as the process lives
}

// FaultBatch stands in for a loop or a worker that has failed, and can hand over nothing itself.
func FaultBatch(cohorts int, cause, detail string, at time.Duration) Batch {
	batch := Batch{From: at, To: at, Stats: make([]Stats, cohorts)}
	batch.Stats[0].AddCause(Cause{Kind: GeneratorFault, Name: cause, Count: 1, Doubtful: 1, Detail: detail, At: at})
	return batch
}

// Totals adds up the batches of a run, in memory that does not grow with its length.
type Totals struct {
	Cohorts   []Cohort
	Summaries []Summary // by cohort
	Stall     Maximum   // the generator's longest
	Length    time.Duration
	Timeline  []Stats // of all honest cohorts, one for each Step
	Step      time.Duration

	tickTimes []*series // by cohort
	ongoing   []Ongoing // by cohort
	tidied    time.Duration
}

// NewTotals returns the totals of a run that has not begun.
func NewTotals(cohorts []Cohort) *Totals {
	t := &Totals{Cohorts: cohorts, Summaries: make([]Summary, len(cohorts)), Step: BatchPeriod}
	for _, cohort := range cohorts {
		t.tickTimes = append(t.tickTimes, newSeries(Tick, cohort.Limits))
	}
	return t
}

// Add takes one batch. It adds what it makes of the batch's rooms to the batch's own stats.
func (t *Totals) Add(batch Batch) {
	t.addOngoing(batch)
	t.Length = max(t.Length, batch.To)
	t.Stall.merge(batch.Stall)
	for i := range batch.Rooms {
		part := &batch.Rooms[i]
		room := t.Summaries[part.Cohort].room(part.Name)
		slump := room.add(part, &batch, t.Cohorts[part.Cohort], t.tickTimes[part.Cohort])
		batch.Stats[part.Cohort].TickPaces.Slump.merge(slump)
	}
	interval := t.intervalAt(batch.From)
	for i := range batch.Stats {
		stats := &batch.Stats[i]
		stats.addTimed(Tick, t.tickTimes[i].take())
		t.Summaries[i].Merge(stats)
		if !t.Cohorts[i].Abusive {
			interval.Merge(stats.forTimeline())
		}
	}
	if t.Length-t.tidied >= roomMemory/2 {
		t.tidied = t.Length
		for i := range t.Summaries {
			t.Summaries[i].tidy(t.Cohorts[i], t.Length)
		}
	}
}

// forTimeline leaves out all that the timeline does not show.
func (s *Stats) forTimeline() *Stats {
	brief := &Stats{InRooms: s.InRooms, Playing: s.Playing, States: s.States, Ticks: s.Ticks, Traffic: s.Traffic, Counters: s.Counters}
	for name, timed := range s.Timed {
		if name != Wait {
			brief.addTimed(name, Timed{All: timed.All, Longest: timed.Longest})
		}
	}
	if s.Groups != nil {
		brief.addGroup(0, s.AllGroups())
	}
	brief.addTimed(Wait, s.WithWaits(s.LongWaits))
	return brief
}

// Sum returns the summary of all honest cohorts together.
func (t *Totals) Sum() *Summary {
	sum := &Summary{}
	for i, cohort := range t.Cohorts {
		if cohort.Abusive {
			sum.Merge(&Stats{Causes: t.Summaries[i].CausesOf(GeneratorFault)})
		} else {
			sum.merge(&t.Summaries[i])
		}
	}
	return sum
}

func (t *Totals) intervalAt(moment time.Duration) *Stats {
	for moment/t.Step >= maxIntervals {
		halved := make([]Stats, (len(t.Timeline)+1)/2)
		for i := range t.Timeline {
			halved[i/2].Merge(&t.Timeline[i])
		}
		t.Timeline, t.Step = halved, 2*t.Step
	}
	for len(t.Timeline) <= int(moment/t.Step) {
		t.Timeline = append(t.Timeline, Stats{})
	}
	return &t.Timeline[moment/t.Step]
}
