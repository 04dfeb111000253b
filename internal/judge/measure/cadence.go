package measure

import "time"

// Cadence counts how states followed one another. No check reads it: it tells one cause of a failure from another.
// Its counts cover only gaps from one state to the next.
type Cadence struct {
	Gaps  int64         // the gaps that have no unknown part
	Time  time.Duration // the sum of those gaps
	Ticks int64         // how far the tick advanced in them

	Bunched int64 // gaps of under a quarter of a period
	Late    int64 // gaps of over UsualGapPeriods, and Skips of any length
	Skips   int64 // gaps over which the tick advanced as if whole states were left out
	OffBeat int64 // gaps in which it advanced by an odd amount, such as 4 where each state brings 3

	Silence  Silence // the longest
	Silenced int     // bots that had a gap of over LongestGapPeriods
}

// Silence is a gap without a new state, less its unknown part, and what else happened in it.
type Silence struct {
	Maximum
	Offline time.Duration // the part in which the bot had not yet replaced a connection that the server closed
	Closed  bool          // the server closed a connection in it, however soon that was replaced
	Repeats bool          // states kept coming, with a tick that was no newer
	First   bool          // it was the wait for a round's first state
	Ended   bool          // a new state ended it, and not the end of play
	Ticks   int64         // how far that state's tick had advanced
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
