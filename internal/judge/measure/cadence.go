package measure

import "time"

// Cadence counts how states followed one another. No check reads it: it tells one cause of a failure from another.
// Its counts cover only gaps from one state to the next.
type Cadence struct {
	Gaps  int64         // those without an unknown part
	Time  time.Duration // of all those gaps
	Ticks int64         // by which the tick advanced over them

	Bunched int64 // gaps of under a quarter of a period
	Late    int64 // gaps of over UsualGapPeriods, and Skips of any length
	Skips   int64 // gaps over which the tick advanced as if whole states were left out
	OffBeat int64 // gaps over which it advanced by more than one state's ticks, and by no multiple of them

	Silence  Silence // the longest
	Silenced int     // bots that had a gap of over LongestGapPeriods
}

// Silence is a gap without a new state, less its unknown part, and what else happened in it.
type Silence struct {
	Maximum
	Offline time.Duration // for which the server had closed a connection, and the bot had not replaced it
	Closed  bool          // the server closed a connection in it, however soon that was replaced
	Repeats bool          // states kept coming, with a tick that was no newer
	First   bool          // it was the wait for a round's first state
	Ended   bool          // in a new state, and not in the end of play
	Ticks   int64         // by which that state's tick had advanced
}

// Merge adds other.
func (c *Cadence) Merge(other *Cadence) {
	c.Gaps += other.Gaps
	c.Time += other.Time
	c.Ticks += other.Ticks
	c.Bunched += other.Bunched
	c.Late += other.Late
	c.Skips += other.Skips
	c.OffBeat += other.OffBeat
	c.Silenced += other.Silenced
	if other.Silence.Value > c.Silence.Value {
		c.Silence = other.Silence
	}
}

// Rates returns the ticks and the states in a second. Unlike Stats.MeanRates, it leaves out the start and the end of each round.
func (c *Cadence) Rates() (ticks, states float64) {
	if c.Time == 0 {
		return 0, 0
	}
	return float64(c.Ticks) / c.Time.Seconds(), float64(c.Gaps) / c.Time.Seconds()
}
