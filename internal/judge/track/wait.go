package track

import (
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// wait is a bot's time in a queue, a lobby or a results screen. Joining a round ends the wait only once that round sends a state.
type wait struct {
	open   bool
	since  time.Duration
	inRoom bool

	offered   bool // a round has begun, and brought no state yet
	offeredAt time.Duration
	letDown   bool // an earlier round ended without any

	wantsPlay bool            // the bot has waited or joined, so its game is one with states
	doubt     *measure.Reason // a simulated link may be why it waits

	last *measure.LongWait // a queue wait that ended without play; held back, as the run's last may be excused
}

func (b *Bot) beginWait(at time.Duration, inRoom bool) {
	if w := &b.wait; w.open {
		w.letDown = w.letDown || w.offered
		w.offered, w.inRoom = false, inRoom
		return
	}
	b.sampleLastWait()
	b.wait = wait{open: true, since: at, inRoom: inRoom, wantsPlay: true}
	b.recorder.stats.Waiting++
}

// offerRound notes that the bot has joined a room. If the run requires no states, that ends the wait at once.
func (b *Bot) offerRound(e *Event) {
	b.wait.offered, b.wait.offeredAt, b.wait.wantsPlay = true, e.Felt, true
	b.doubtWait(e.Doubt)
	if !b.wait.open || !b.recorder.cohort.Limits.RequiresStates() {
		b.endWaitInRound()
	}
}

// doubtWait notes that a simulated link may be why the bot has not been playing.
func (b *Bot) doubtWait(why *measure.Reason) {
	if why != nil && (b.wait.open || !b.played) {
		b.wait.doubt = why
		b.recorder.stats.AddUnknown(*why, measure.Unknown{Doubts: 1})
	}
}

// loseRound counts a round that was over before its first state as waiting.
func (b *Bot) loseRound(began time.Duration) {
	if b.recorder.cohort.Limits.RequiresStates() {
		b.beginWait(began, true)
		b.wait.letDown = true
	}
}

// StopWaiting ends an open wait that did not lead to play. A wait in a queue is held back and not yet recorded, because the bot
// may only have been left over when the last room filled.
func (b *Bot) StopWaiting(at time.Duration) {
	if b.wait.offered && !b.wait.letDown {
		b.endWaitInRound() // the bot did not stay for the first state
	}
	if !b.wait.open {
		return
	}
	if x := b.closeWait(at); b.wait.inRoom {
		b.recorder.series[waitSeries].Add(x, b.lastRoom)
	} else {
		b.wait.last = &measure.LongWait{Sample: x}
	}
}

// endWaitInRound ends and records the wait, because the bot now plays in the round that it joined.
func (b *Bot) endWaitInRound() {
	r := b.recorder
	b.wait.offered = false
	b.sampleLastWait()
	if !b.wait.open {
		return
	}
	x := b.closeWait(b.wait.offeredAt)
	r.stats.LongestServedWait = max(r.stats.LongestServedWait, x.Value)
	if limit := r.cohort.Limits.Wait; limit > 0 && !b.wait.inRoom && x.Value >= limit {
		r.stats.LongWaits = append(r.stats.LongWaits, measure.LongWait{Sample: x, Room: b.lastRoom, Played: true})
		return
	}
	r.series[waitSeries].Add(x, b.lastRoom)
}

func (b *Bot) closeWait(at time.Duration) measure.Sample {
	w := &b.wait
	w.open, w.offered = false, false
	b.recorder.stats.Waiting--
	unknown := b.recorder.stalls.delay(w.since, at, roundTrip)
	if w.doubt != nil {
		unknown = at - w.since
	}
	x := measure.NewSample(w.since, at-w.since, unknown)
	x.Bot = b.index
	return x
}

// sampleLastWait records the wait that StopWaiting held back. The bot has come back since, so it was not left over.
func (b *Bot) sampleLastWait() {
	if last := b.wait.last; last != nil {
		b.recorder.series[waitSeries].Add(last.Sample, "")
		b.wait.last = nil
	}
}

// handOverStranded reports a bot that ended the run in a queue, or never got a state. The judge decides whether it is excused.
func (b *Bot) handOverStranded() {
	stats, w := &b.recorder.stats, &b.wait
	if w.last != nil {
		stats.LongWaits = append(stats.LongWaits, *w.last)
	}
	unplayed := measure.Unplayed{Bot: b.index, TimeIn: b.timeIn, Queued: w.last != nil, Doubtful: w.doubt != nil}
	switch {
	case w.wantsPlay && !b.played:
		stats.Unplayed = append(stats.Unplayed, unplayed)
	case b.played && !b.beyondAcks && b.recorder.games[b.group].hasTicks: // so what counted as its states may have been none
		unplayed.Doubtful = true
		stats.Unplayed, stats.Played = append(stats.Unplayed, unplayed), stats.Played-1
		stats.AddUnknown(measure.OnlyAcks, measure.Unknown{Doubts: 1})
	}
}
