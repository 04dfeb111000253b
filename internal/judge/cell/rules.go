package cell

import (
	"math"
	"time"
)

// How far a rate may be from its limit, and what share of the samples may exceed a p99 limit.
const (
	WholeTolerance  = 0.01
	WindowTolerance = 0.1
	WholeShareLate  = 0.05
	WindowShareLate = 0.2

	jitterStates = 2 // a rate may always be off by this many states: the first and the last may each come early or late
	fewSamples   = 3 // this many late samples are always allowed
)

// Band is the limit on a rate, in events a second.
type Band struct {
	Target      float64
	Least, Most float64 // 0 and +Inf where there is none
	PerState    float64 // events for each state: 3 for ticks at 60 Hz that are sent at 20 Hz
	Own         bool    // the user set this limit, so it is exact over 5 s of play or half the run
}

// Limits holds the Band of each rate.
type Limits [2]Band

// Whole gives JudgeWhole the context of a cell that covers a round, all of a bot's play, or a room's life.
type Whole struct {
	Rounds    int           // in the cell; each one adds jitter at its start and its end
	RunLength time.Duration // so far
}

// JudgeWhole is the rule for the whole. A rate must be within 1% of its limit, and 5% of the samples may be late.
func (l *Limits) JudgeWhole(c *Cell, whole Whole) (found Findings) {
	for i, band := range l {
		rate := c.Rates[i]
		tolerance := band.tolerance(WholeTolerance, math.Sqrt(float64(max(1, whole.Rounds))), rate.Time)
		allowed := tolerance
		if band.Own && rate.Time >= min(WindowLength, whole.RunLength/2) {
			allowed = 0
		}
		found[Slow(i)], found[Fast(i)] = band.judge(rate, c.Blur, allowed, tolerance)
	}
	found.judgeLate(c, WholeShareLate)
	return found
}

// JudgeWindow is the rule for any 5 s. A rate must be within 10% of its limit, and 20% of the samples may be late.
// soFar is all the play up to the window's end: a server that only makes up for an earlier delay is not too fast.
func (l *Limits) JudgeWindow(c, soFar *Cell) (found Findings) {
	for i, band := range l {
		rate := c.Rates[i]
		tolerance := band.tolerance(WindowTolerance, 1, rate.Time)
		found[Slow(i)], found[Fast(i)] = band.judge(rate, c.Blur, tolerance, tolerance)
		allowed := tolerance * rate.Time.Seconds() / soFar.Rates[i].Time.Seconds()
		if _, ahead := band.judge(soFar.Rates[i], 0, allowed, tolerance); !ahead.Missed() {
			found[Fast(i)] = Finding{}
		}
	}
	found.judgeLate(c, WindowShareLate)
	found[TooLate(Work)] = Finding{} // a few long ticks, as in a warm-up, harm no player while the states come on time
	return found
}

// tolerance returns how far a rate may be off, in events a second: a share of its limit or, over a short span, the jitter.
func (b Band) tolerance(share, jitter float64, span time.Duration) float64 {
	limit := b.Target
	if b.Own && b.Least > 0 {
		limit = b.Least
	}
	return max(share*limit, jitter*jitterStates*b.PerState/span.Seconds())
}

// judge compares a rate with the lower and the upper limit. The rate may be off by allowed. Excess is in units of tolerance.
func (b Band) judge(rate Rate, blur time.Duration, allowed, tolerance float64) (slow, fast Finding) {
	if rate.Time <= 0 {
		return slow, fast
	}
	const rounding = 1e-6
	came, known := rate.Came/rate.Time.Seconds(), rate.Known/rate.Time.Seconds()
	doubt := b.Target * blur.Seconds() / rate.Time.Seconds()
	side := func(off, knownOff float64) Finding {
		f := Finding{Grade: Held, Figure: came, Allowed: allowed, Excess: 1 + (off-allowed)/tolerance}
		switch {
		case off > allowed+rounding && knownOff-doubt > allowed+rounding:
			f.Grade = Missed
		case off > allowed+rounding:
			f.Grade = Doubtful
		case allowed > WindowTolerance*b.Target:
			f.Grade = TooShort
		}
		return f
	}
	return side(b.Least-came, b.Least-known), side(came-b.Most, known-b.Most)
}

// judgeLate judges the share of late samples. A stretch of under 5 s is allowed as many as 5 s would be, because otherwise one
// late state could fail a short round.
func (found *Findings) judgeLate(c *Cell, share float64) {
	stretch := max(1, WindowLength.Seconds()/max(c.To-c.From, c.Time(), time.Millisecond).Seconds())
	for i, late := range c.Late {
		found[TooLate(i)] = late.Judge(max(fewSamples, share*late.Count*stretch))
	}
	for i := range c.Rates {
		found[Slow(i)].Span, found[Fast(i)].Span = c.Span, c.Span
	}
}

// Judge compares the number of late samples with the number that is allowed.
func (l Late) Judge(allowed float64) Finding {
	if l.Count == 0 {
		return Finding{}
	}
	f := Finding{Grade: Held, Figure: l.Over / l.Count, Excess: l.Over / allowed, Span: l.Span}
	switch {
	case l.KnownOver > allowed:
		f.Grade = Missed
	case l.Over > allowed:
		f.Grade = Doubtful
	}
	return f
}
