package measure

import "time"

// wait is a bot's time in a queue, a lobby or a results screen.
type wait struct {
	open   bool
	since  time.Duration
	inRoom bool
	// A round ends the wait only if it brings a state.
	offered   bool // a round has begun, and brought none yet
	offeredAt time.Duration
	letDown   bool // an earlier one ended without any

	last *LongWait // one in no room that ended without play, until the bot's next or the run's end
}

// LongWait is a wait in no room that may be no fault of the server, since too few bots may have
// been waiting to fill a room. That shows only once all loops have ended, so it is not yet a sample.
type LongWait struct {
	Bot       int
	From, To  time.Duration
	Corrected time.Duration
	Room      string // that the bot got; empty if it got none
	Played    bool   // the wait ended in a round
}

// Unplayed is a bot that joined and never got a state.
type Unplayed struct {
	Bot    int
	TimeIn time.Duration
	Room   string
	Queued bool // it was last waiting in no room
}

func (b *Bot) beginWait(at time.Duration, inRoom bool) {
	if w := &b.wait; w.open {
		w.letDown = w.letDown || w.offered
		w.offered, w.inRoom = false, inRoom
		return
	}
	b.sampleLastWait()
	b.wait = wait{open: true, since: at, inRoom: inRoom}
}

// offerRound notes that the bot has joined a room. Where no states are required, that is all there is to play.
func (b *Bot) offerRound(at time.Duration) {
	b.wait.offered, b.wait.offeredAt = true, at
	if !b.wait.open || !b.recorder.requiresStates() {
		b.endWaitInRound()
	}
}

// loseRound counts a round that was over before its first state as waiting.
func (b *Bot) loseRound(began time.Duration) {
	b.beginWait(began, true)
	b.wait.letDown = true
}

// StopWaiting ends a wait without play, if one is open. A bot that leaves from a queue may have been one too many for the last room.
func (b *Bot) StopWaiting(at time.Duration) {
	if b.wait.offered && !b.wait.letDown {
		b.endWaitInRound() // the bot did not stay for the first state
	}
	if !b.wait.open {
		return
	}
	w := b.closeWait(at)
	if b.wait.inRoom {
		b.recorder.series[waitSeries].add(w.sample(), b.lastRoom)
		return
	}
	b.wait.last = &w
}

// endWaitInRound takes a wait that ended because the bot plays in the round that it was offered.
func (b *Bot) endWaitInRound() {
	r, at, room := b.recorder, b.wait.offeredAt, b.lastRoom
	b.wait.offered = false
	b.sampleLastWait()
	if !b.wait.open {
		return
	}
	w := b.closeWait(at)
	w.Room, w.Played = room, true
	r.stats.LongestServedWait = max(r.stats.LongestServedWait, w.To-w.From)
	if limit := r.cohort.Limits.Wait; limit > 0 && !b.wait.inRoom && w.To-w.From >= limit {
		r.stats.LongWaits = append(r.stats.LongWaits, w)
		return
	}
	r.series[waitSeries].add(w.sample(), room)
}

func (b *Bot) closeWait(at time.Duration) LongWait {
	b.wait.open, b.wait.offered = false, false
	return b.waitUntil(at)
}

func (b *Bot) waitUntil(at time.Duration) LongWait {
	at = max(at, b.wait.since)
	stalled := b.recorder.stalls.delay(b.wait.since, at, roundTrip)
	return LongWait{Bot: b.index, From: b.wait.since, To: at, Corrected: max(0, at-b.wait.since-stalled)}
}

// sampleLastWait counts a wait that turns out not to have been the bot's last.
func (b *Bot) sampleLastWait() {
	if last := b.wait.last; last != nil {
		b.recorder.series[waitSeries].add(last.sample(), "")
		b.wait.last = nil
	}
}

func (b *Bot) handOverStranded() {
	stats := &b.recorder.stats
	if b.wait.last != nil {
		stats.LongWaits = append(stats.LongWaits, *b.wait.last)
	}
	if b.needsStates && !b.played {
		stats.Unplayed = append(stats.Unplayed, Unplayed{Bot: b.index, TimeIn: b.timeIn, Room: b.lastRoom, Queued: b.wait.last != nil})
	}
}

func (w *LongWait) keepLongest(other LongWait) {
	if other.Corrected > w.Corrected {
		*w = other
	}
}

func (w *LongWait) sample() sample {
	return sample{began: w.From, value: w.To - w.From, corrected: w.Corrected, count: 1, bot: w.Bot}
}

// WithWaits returns the samples of the wait measure together with some long waits.
func (s *Stats) WithWaits(waits []LongWait) Timed {
	added := newSeries(Wait, Limits{})
	for _, w := range waits {
		added.add(w.sample(), w.Room)
	}
	timed := s.Timed[Wait]
	timed.merge(added.take())
	return timed
}
