// Package cell holds the two rules that judge single bots and rooms: one for any 5 s of play, and one for the whole.
//
// A [Cell] counts what was due, what came and what was late in about one second. Cells add up to a round,
// to all of a bot's play or to a room's life, and a [Window] slides over them.
package cell

import "time"

// The rates of a cell.
const (
	Ticks = iota
	States
)

// The kinds of sample whose late ones a cell counts.
const (
	Gaps = iota
	Acks
	Work
)

// Cell is what one bot saw in some stretch of its play, or the sum of several such.
type Cell struct {
	Rates [2]Rate
	Late  [3]Late
	// Blur is by how much the rates' Time may be wrong, because a client reads the first and last state of a stretch up to a frame late.
	Blur time.Duration
	Span
}

// Span is a stretch of the run. The zero value is none.
type Span struct{ From, To time.Duration }

// Rate is how many ticks or states came, and in how much time.
type Rate struct {
	Came float64
	// Known is Came with the benefit of the doubt: moved toward the limit by as many events as fit in the unknown time.
	Known float64
	Time  time.Duration
}

// Late counts samples, and those of them that exceed the limit of their p99 check.
type Late struct {
	Count, Over float64
	KnownOver   float64 // those that still exceed the limit with their unknown part subtracted
	Span                // from the first late sample to the last
}

// Add adds other's counts to c.
func (c *Cell) Add(other *Cell) { c.addShare(other, 1) }

// Scaled returns c with all its counts and times multiplied by a factor.
func (c *Cell) Scaled(factor float64) (scaled Cell) {
	scaled.addShare(c, factor)
	return scaled
}

func (c *Cell) addShare(other *Cell, share float64) {
	for i, rate := range other.Rates {
		c.Rates[i].Came += share * rate.Came
		c.Rates[i].Known += share * rate.Known
		c.Rates[i].Time += time.Duration(share * float64(rate.Time))
	}
	for i := range other.Late {
		c.Late[i].AddShare(&other.Late[i], share)
	}
	c.Blur += time.Duration(share * float64(other.Blur))
	c.Cover(other.Span)
}

// Cover widens s to include other.
func (s *Span) Cover(other Span) {
	if other.To == 0 {
		return
	}
	if s.To == 0 || other.From < s.From {
		s.From = other.From
	}
	s.To = max(s.To, other.To)
}

// Time is how long states were due.
func (c *Cell) Time() time.Duration { return c.Rates[States].Time }

// Settle sets Known. unknown is the part of Time in which arena cannot tell what the server did.
func (r *Rate) Settle(band Band, unknown time.Duration) {
	seconds := r.Time.Seconds()
	needed := min(max(r.Came, band.Least*seconds), band.Most*seconds)
	doubt := unknown.Seconds() * band.Target
	r.Known = min(max(needed, r.Came-doubt), r.Came+doubt)
}

// Add counts n samples of one value. known is that value minus its unknown part.
func (l *Late) Add(n int64, began, value, known, limit time.Duration) {
	l.Count += float64(n)
	if value > limit {
		l.Over += float64(n)
		l.Cover(Span{began, began + value})
	}
	if known > limit {
		l.KnownOver += float64(n)
	}
}

// AddShare adds a share of other's counts.
func (l *Late) AddShare(other *Late, share float64) {
	l.Count += share * other.Count
	l.Over += share * other.Over
	l.KnownOver += share * other.KnownOver
	l.Cover(other.Span)
}
