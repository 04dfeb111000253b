package measure

import "time"

// LongWait is a wait in a queue that may not be the server's fault, because too few bots may have been waiting to fill a room.
// That is known only when all loops have ended, so it is not yet a sample.
type LongWait struct {
	Sample
	Room   string // that the bot got; empty if it got none
	Played bool   // the wait ended in a round
}

// Unplayed is a bot that joined and never got a state.
type Unplayed struct {
	Bot      int
	TimeIn   time.Duration
	Queued   bool // it was last waiting in no room
	Doubtful bool // a simulated link may be why
}

// WithWaits returns the samples of the wait measure together with some long waits.
func (s *Stats) WithWaits(waits []LongWait) Timed {
	timed := s.Timed[Wait]
	if len(waits) == 0 {
		return timed
	}
	added := NewSeries(Wait, Limits{})
	for _, w := range waits {
		added.Add(w.Sample, w.Room)
	}
	timed.Merge(added.Take())
	return timed
}
