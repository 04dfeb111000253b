package measure

import (
	"maps"
	"slices"
	"time"
)

// Ongoing is what rounds that have not ended show so far. It is for a look at a
// run that goes on, and is no part of its totals: each round counts when it ends.
type Ongoing struct {
	Gap          Maximum       // the longest that is still open
	CorrectedGap time.Duration // that one, less the generator's stalls
	Slowest      Pace          // of states
}

func (o *Ongoing) merge(other Ongoing) {
	if other.Gap.Value > o.Gap.Value {
		o.Gap, o.CorrectedGap = other.Gap, other.CorrectedGap
	}
	o.Slowest.KeepSlowest(other.Slowest)
}

func (r *Recorder) ongoing(now time.Duration) (all Ongoing) {
	for _, b := range r.bots {
		m := b.meter
		if m == nil || !m.round.active {
			continue
		}
		tolerance := toleranceOf(r.cohort.StateRate, toleratedEvents, m.round.states.Time)
		own := Ongoing{Slowest: Pace{Rate: m.round.states, Tolerance: tolerance, Bot: b.index, Room: m.room.Name}}
		// Any shorter, it is only part of a usual gap.
		if gap := m.silentUntil(now) - m.lastState; gap > r.period && gap > all.Gap.Value {
			own.Gap = Maximum{Value: gap, At: m.lastState, Room: m.room.Name, Bot: b.index}
			own.CorrectedGap = max(0, gap-r.stalls.delay(m.lastState, now, roundTrip))
			own.Slowest.Uncertainty = gap - own.CorrectedGap
		}
		all.merge(own)
	}
	return all
}

// addOngoing keeps what the batches of the latest period say.
func (t *Totals) addOngoing(batch Batch) {
	if t.ongoing == nil || batch.To/BatchPeriod > t.Length/BatchPeriod {
		t.ongoing = make([]Ongoing, len(t.Cohorts))
	}
	for i, ongoing := range batch.Ongoing {
		t.ongoing[i].merge(ongoing)
	}
}

// SoFar returns the totals with what is ongoing added. They share their memory with t, and are only to be read.
func (t *Totals) SoFar() *Totals {
	soFar := *t
	soFar.Summaries = slices.Clone(t.Summaries)
	for i, ongoing := range t.ongoing {
		summary := &soFar.Summaries[i]
		summary.StatePaces.Slowest.KeepSlowest(ongoing.Slowest)
		if gap := ongoing.Gap; gap.Value > 0 {
			open := newSeries(Arrival, Limits{})
			open.add(sample{began: gap.At, value: gap.Value, corrected: ongoing.CorrectedGap, count: 1, bot: gap.Bot}, gap.Room)
			summary.Timed = maps.Clone(summary.Timed)
			summary.addTimed(Arrival, open.take())
		}
	}
	return &soFar
}
