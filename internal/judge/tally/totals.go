// Package tally adds up the batches of all loops and workers, in memory that does not grow with the run's length.
package tally

import (
	"maps"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

const maxIntervals = 128

// Totals is all that the batches of a run have brought so far.
type Totals struct {
	Cohorts []measure.Cohort
	Stats   []measure.Stats // by cohort
	Stall   measure.Maximum // the generator's longest
	Length  time.Duration

	timeline    []measure.Stats // of all honest cohorts, one for each step
	step        time.Duration
	mostPlayers int
	rooms       map[roomKey]*Room
	givenUp     Rooms
	tickTimes   []*measure.Series          // by cohort
	open        map[[2]int][]measure.Stats // by worker and loop
}

// New returns the totals of a run that has not begun.
func New(cohorts []measure.Cohort) *Totals {
	t := &Totals{
		Cohorts: cohorts, Stats: make([]measure.Stats, len(cohorts)), step: measure.BatchPeriod,
		rooms: map[roomKey]*Room{}, open: map[[2]int][]measure.Stats{},
	}
	for _, cohort := range cohorts {
		t.tickTimes = append(t.tickTimes, measure.NewSeries(measure.Tick, cohort.Limits))
	}
	return t
}

// Add merges one batch. It changes the batch: the findings on its rooms are added to batch.Stats.
func (t *Totals) Add(batch measure.Batch) {
	if batch.To/measure.BatchPeriod > t.Length/measure.BatchPeriod {
		t.giveUpIdleRooms()
	}
	t.Length = max(t.Length, batch.To)
	t.Stall.Merge(batch.Stall)
	t.open[[2]int{batch.Worker, batch.Loop}] = batch.Open
	for i := range batch.Rooms {
		part := &batch.Rooms[i]
		if cohort := &t.Cohorts[part.Cohort]; !cohort.Abusive {
			t.room(roomKey{part.Cohort, part.Name}).add(part, &batch, cohort, t.tickTimes[part.Cohort])
		}
	}
	interval, players := t.intervalAt(batch.From), 0
	for i := range batch.Stats {
		stats := &batch.Stats[i]
		stats.AddTimed(measure.Tick, t.tickTimes[i].Take())
		t.Stats[i].Merge(stats)
		if !t.Cohorts[i].Abusive {
			interval.Merge(forTimeline(stats))
			players += t.Stats[i].Players
		}
	}
	t.mostPlayers = max(t.mostPlayers, players)
}

// forTimeline leaves out all that the timeline does not show.
func forTimeline(s *measure.Stats) *measure.Stats {
	brief := &measure.Stats{InRooms: s.InRooms, Playing: s.Playing, States: s.States, Ticks: s.Ticks, Traffic: s.Traffic, Counters: s.Counters}
	for name, timed := range s.Timed {
		if name != measure.Wait {
			brief.AddTimed(name, measure.Timed{All: timed.All, Longest: timed.Longest})
		}
	}
	if s.Groups != nil {
		brief.AddGroup(0, s.AllGroups())
	}
	brief.AddTimed(measure.Wait, s.WithWaits(s.LongWaits))
	return brief
}

func (t *Totals) intervalAt(moment time.Duration) *measure.Stats {
	for moment/t.step >= maxIntervals {
		halved := make([]measure.Stats, (len(t.timeline)+1)/2)
		for i := range t.timeline {
			halved[i/2].Merge(&t.timeline[i])
		}
		t.timeline, t.step = halved, 2*t.step
	}
	for len(t.timeline) <= int(moment/t.step) {
		t.timeline = append(t.timeline, measure.Stats{})
	}
	return &t.timeline[moment/t.step]
}

// Summary is a run as it would be if it ended now. The live page, --fail-fast and the final report all judge one.
type Summary struct {
	Cohorts       []measure.Stats
	All           measure.Stats // the honest cohorts together
	ClosedWindows cell.Findings // All.Windows without those that end in a gap that is still open
	Rooms         Rooms
	MostPlayers   int             // at once
	Timeline      []measure.Stats // one for each Step; the last may be up to half a step longer
	Step          time.Duration
	Stall         measure.Maximum
	Length        time.Duration
}

// Summary returns the run's figures with the open gaps, waits and rounds included. The run can go on afterwards. The result is
// valid until the next Add.
func (t *Totals) Summary() *Summary {
	s := &Summary{Cohorts: make([]measure.Stats, len(t.Stats)), MostPlayers: t.mostPlayers, Step: t.step, Stall: t.Stall, Length: t.Length}
	var lastStep measure.Stats
	for i, cohort := range t.Cohorts {
		s.Cohorts[i].Merge(&t.Stats[i])
		s.ClosedWindows.Keep(&t.Stats[i].Windows)
		for _, loop := range slices.SortedFunc(maps.Keys(t.open), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
			if open := t.open[loop]; i < len(open) {
				s.Cohorts[i].Merge(&open[i])
				if !cohort.Abusive {
					lastStep.Merge(forTimeline(&open[i]))
				}
			}
		}
	}
	s.Rooms = t.judgeRooms(t.Length, s.Cohorts)
	for i, cohort := range t.Cohorts {
		if cohort.Abusive {
			s.All.Merge(&measure.Stats{Causes: s.Cohorts[i].CausesOf(measure.GeneratorFault)})
		} else {
			s.All.Merge(&s.Cohorts[i])
		}
	}
	s.Timeline = t.timelineEndingWith(&lastStep)
	return s
}

// timelineEndingWith returns the timeline with the open figures added to its last step. A last step of under half the length has
// too few states for a rate, so it is merged into the one before.
func (t *Totals) timelineEndingWith(open *measure.Stats) []measure.Stats {
	last := len(t.timeline) - 1
	if last < 0 {
		return nil
	}
	if last > 0 && t.Length-time.Duration(last)*t.step < t.step/2 {
		last--
	}
	for i := range t.timeline[last:] {
		open.Merge(&t.timeline[last+i])
	}
	return append(slices.Clone(t.timeline[:last]), *open)
}
