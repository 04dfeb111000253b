package track

import (
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

// felt tracks a session's gaps as the bot saw them, with the simulated link's delays included.
type felt struct {
	last     time.Duration
	afterOne bool // the open gap began with a state
}

// group collects the gaps and ack times that one group's bots felt, on one loop.
type group struct {
	measure.GroupStats
	gaps, acks *measure.Series
}

func (m *Meter) group() *group {
	groups, index := m.recorder.groups, m.bot.group
	if groups[index] == nil {
		none := measure.Limits{}
		groups[index] = &group{gaps: measure.NewSeries(measure.Arrival, none), acks: measure.NewSeries(measure.InputAck, none)}
	}
	return groups[index]
}

func (g *group) take() measure.GroupStats {
	stats := g.GroupStats
	stats.Timed = map[string]measure.Timed{measure.Arrival: g.gaps.Take(), measure.InputAck: g.acks.Take()}
	g.GroupStats = measure.GroupStats{}
	return stats
}

func (m *Meter) feelState(at time.Duration, lost int) {
	m.feelGap(at, m.felt.afterOne)
	*m.felt = felt{last: max(at, m.felt.last), afterOne: true}
	g := m.group()
	g.States++
	g.Lost += int64(lost)
}

func (m *Meter) feelGap(until time.Duration, whole bool) {
	if whole || until-m.felt.last > m.recorder.period {
		m.feel(m.group().gaps, m.felt.last, until, oneWay, 1)
	}
}

// feel records n equal samples. The link's delays are not unknown time here, because these figures are meant to include them.
func (m *Meter) feel(of *measure.Series, from, to time.Duration, waits int, n int64) {
	x := measure.NewSample(from, to-from, m.recorder.stalls.delay(from, to, waits))
	if m.secondHand { // its client's frames are not the server's doing
		x.Known = max(0, m.sampleSince(from, to, waits).Known-m.round.slack)
	}
	x.Count, x.Bot = n, m.bot.index
	of.Add(x, m.roomName())
}
