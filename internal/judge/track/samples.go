package track

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// The methods here put a session's samples into the recorder's histograms, its room's figures and each second's cell.

// sampleSince returns the time from one moment to another as a sample, with its unknown part. waits is oneWay, roundTrip or
// handshake.
func (m *Meter) sampleSince(from, to time.Duration, waits int) measure.Sample {
	if m.blind != nil {
		return measure.NewSample(from, to-from, to-from)
	}
	return measure.NewSample(from, to-from, m.unknownBetween(from, to, waits))
}

func (m *Meter) record(index int, x measure.Sample) {
	x.Bot = m.botIndex
	of := m.recorder.series[index]
	of.Add(x, m.roomName())
	if m.room == nil {
		samplesAt(&m.early, index).Add(x, of, "") // a branch of its own, because early is in visit and costs a cache miss
	} else {
		samplesAt(&m.room.Samples, index).Add(x, of, m.room.Name)
	}
}

// countLate counts a sample in this second's cell. kind is cell.Gaps, cell.Acks or cell.Work, which also index the series.
func (m *Meter) countLate(kind int, x measure.Sample) {
	m.second.play.Late[kind].Add(x.Count, x.Began, x.Value, x.Known, m.recorder.series[kind].Limit)
}

// samplesAt returns an element of a list that is indexed by series, and grows the list if need be.
func samplesAt(list *[]measure.Samples, index int) *measure.Samples {
	for len(*list) <= index {
		*list = append(*list, measure.Samples{})
	}
	return &(*list)[index]
}

// second is what a bot has seen since the clock last closed a second.
type second struct {
	play    cell.Cell
	unknown time.Duration // in play
}

// closeSecond hands the second's cell to the round, the bot and the room.
func (m *Meter) closeSecond() {
	m.handOver(&m.second.play, m.second.unknown, &m.room.Play)
	m.bot.slide(m.second.play)
	m.second = second{}
}

func (m *Meter) handOver(c *cell.Cell, unknown time.Duration, inRoom *cell.Cell) {
	for i, band := range m.recorder.cohort.Limits.Rates {
		c.Rates[i].Settle(band, unknown)
	}
	m.bot.round.Add(c)
	m.bot.whole.Add(c)
	inRoom.Add(c)
}
