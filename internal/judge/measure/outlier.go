package measure

import "time"

// A bot is an outlier if, in any stretch of its play, the samples past a p99 limit
// exceed one in outlierOneIn by more than half a second's worth. That is ten times what the
// limit allows, and more than the longest gap that the default checks accept can bring about.
const (
	outlierOneIn   = 10
	outlierMargin  = 500 * time.Millisecond
	leastOverLimit = 3
)

// Outlier is the bot whose samples of one measure were furthest outside the limit, if any was.
type Outlier struct {
	Bots int // how many outliers there were

	Samples
	Bot      int
	From, To time.Duration
	Certain  bool // the generator's stalls do not explain it
}

func (o *Outlier) merge(other Outlier) {
	bots := o.Bots + other.Bots
	if other.Certain != o.Certain && other.Certain || other.Certain == o.Certain && other.Over > o.Over {
		*o = other
	}
	o.Bots = bots
}

// marginAt is outlierMargin as a number of samples that come a period apart.
func marginAt(period time.Duration) int64 { return max(leastOverLimit, int64(outlierMargin/period)) }

// streak finds a bot's worst stretch as its samples come, with a cumulative sum (CUSUM):
// a sample past the limit adds to the excess, and each of the others takes a little off.
type streak struct {
	excess, correctedExcess int64
	samples                 int64
	stretch                 *Outlier // since the excess was last 0; most bots never need one
	overLimit               *Samples // all those past the limit; likewise
	counted                 bool     // among the outliers
}

func (s *streak) add(x sample, of *series, m *Meter, period time.Duration) {
	s.samples += x.count
	if s.excess == 0 && x.value <= of.limit {
		return
	}
	if s.stretch == nil {
		s.stretch, s.overLimit = &Outlier{}, &Samples{}
	}
	if x.value > of.limit {
		s.overLimit.add(x, of, m.roomName())
	}
	if s.excess == 0 {
		*s.stretch = Outlier{Bot: m.bot.index, From: x.began}
	}
	s.excess = max(0, s.excess+excessOf(x.value > of.limit)*x.count)
	s.correctedExcess = max(0, s.correctedExcess+excessOf(x.corrected > of.limit)*x.count)
	s.stretch.add(x, of, m.roomName())

	allowed := outlierOneIn * marginAt(period)
	if x.value <= of.limit || s.excess <= allowed {
		return
	}
	s.stretch.To = max(s.stretch.To, x.began+x.value)
	s.stretch.Certain = s.correctedExcess > allowed
	of.outlier.merge(*s.stretch)
	if !s.counted {
		s.counted = true
		of.outlier.Bots++
	}
}

// unflagged returns all the samples of a bot that no single stretch has made an outlier.
func (s *streak) unflagged() (all Samples) {
	if s.overLimit != nil && !s.counted {
		all = *s.overLimit
		all.Count = s.samples
	}
	return all
}

func excessOf(overLimit bool) int64 {
	if overLimit {
		return outlierOneIn - 1
	}
	return -1
}
