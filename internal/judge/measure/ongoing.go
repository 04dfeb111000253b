package measure

import (
	"maps"
	"slices"
	"time"
)

// Ongoing is what rounds and waits that have not ended show so far. It is for a look
// at a run that goes on, and is no part of its totals: each counts when it ends.
type Ongoing struct {
	Gap          Maximum       // the longest that is still open
	CorrectedGap time.Duration // that one, less the generator's stalls
	Slowest      Pace          // of states

	// The longest waits that are open and past their limit, and the bots in no room that have one.
	InLobby, InQueue LongWait
	Queued           int
}

func (o *Ongoing) merge(other Ongoing) {
	if other.Gap.Value > o.Gap.Value {
		o.Gap, o.CorrectedGap = other.Gap, other.CorrectedGap
	}
	o.Slowest.KeepSlowest(other.Slowest)
	o.InLobby.keepLongest(other.InLobby)
	o.InQueue.keepLongest(other.InQueue)
	o.Queued += other.Queued
}

func (r *Recorder) ongoing(now time.Duration) (all Ongoing) {
	for _, b := range r.bots {
		m := b.meter
		if b.wait.open {
			all.merge(b.openWait(now))
		}
		if m == nil || !m.round.active {
			continue
		}
		tolerance := toleranceOf(r.cohort.StateRate, toleratedEvents, m.round.states.Time)
		own := Ongoing{Slowest: Pace{Rate: m.round.states, Tolerance: tolerance, Bot: b.index, Room: m.room.Name}}
		since := m.lastState
		if held := m.round.sequence.held; len(held) > 0 { // they may yet count
			since = max(since, held[len(held)-1].at)
		}
		// Any shorter, it is only part of a usual gap.
		if gap := m.silentUntil(now) - since; gap > r.period && gap > all.Gap.Value {
			own.Gap = Maximum{Value: gap, At: since, Room: m.room.Name, Bot: b.index}
			own.CorrectedGap = max(0, gap-r.stalls.delay(since, now, roundTrip))
			own.Slowest.Uncertainty = gap - own.CorrectedGap
		}
		all.merge(own)
	}
	return all
}

// openWait has the bot's wait if that is past its limit, and neither the generator nor a simulated network may be why.
func (b *Bot) openWait(now time.Duration) Ongoing {
	until, limit := now, b.recorder.cohort.Limits.Wait
	if b.wait.offered {
		until = b.wait.offeredAt
	}
	w := b.waitUntil(until)
	switch {
	case limit == 0, w.Corrected <= limit, b.meter.link != nil && b.meter.mayStrand(now):
		return Ongoing{}
	case b.wait.inRoom:
		w.Room = b.lastRoom
		return Ongoing{InLobby: w}
	default:
		return Ongoing{InQueue: w, Queued: 1}
	}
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

// SoFar returns the totals of a run of so many honest bots with what is ongoing added.
// They share their memory with t, and are only to be read.
func (t *Totals) SoFar(bots int) *Totals {
	soFar, queueCounts := *t, t.queueFillsRoom(bots)
	soFar.Summaries = slices.Clone(t.Summaries)
	for i, ongoing := range t.ongoing {
		summary := &soFar.Summaries[i]
		summary.StatePaces.Slowest.KeepSlowest(ongoing.Slowest)
		if gap := ongoing.Gap; gap.Value > 0 {
			summary.addOpen(Arrival, sample{began: gap.At, value: gap.Value, corrected: ongoing.CorrectedGap, count: 1, bot: gap.Bot}, gap.Room)
		}
		wait := ongoing.InLobby
		if queueCounts {
			wait.keepLongest(ongoing.InQueue)
		}
		if wait.Corrected > 0 {
			summary.addOpen(Wait, wait.sample(), wait.Room)
		}
	}
	return &soFar
}

// addOpen adds a sample to a copy of the summary's map, which other totals share.
func (s *Summary) addOpen(name string, x sample, room string) {
	open := newSeries(name, Limits{})
	open.add(x, room)
	s.Timed = maps.Clone(s.Timed)
	s.addTimed(name, open.take())
}

// queueFillsRoom reports whether too many bots have waited too long to be excused as too few for a room.
// While more bots are to come, or no room has played, a room may yet turn out to need them all.
func (t *Totals) queueFillsRoom(bots int) bool {
	queued := 0
	for _, ongoing := range t.ongoing {
		queued += ongoing.Queued
	}
	if queued == 0 {
		return false
	}
	if sum := t.Sum(); sum.Joined >= bots && sum.SmallestRoom() > 0 {
		return queued >= sum.SmallestRoom()
	}
	return queued >= bots
}
