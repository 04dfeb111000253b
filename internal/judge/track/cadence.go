package track

import (
	"math"
	"time"

	"github.com/arena/arena/internal/judge/counter"
	"github.com/arena/arena/internal/judge/measure"
)

// The methods here fill measure.Cadence, which only the diagnosis reads.

// countCadence counts the gap that began at from, and that a new state has just closed.
func (m *Meter) countCadence(e *Event, from time.Duration, move counter.Move, g gap) {
	rec, length := m.recorder, e.Wire-from
	c := &rec.stats.Cadence
	if s := &c.Silence; s.At >= from && s.Bot == m.bot.index {
		s.Ended, s.Ticks = true, move.Step
	}
	m.round.quiet = 0
	if !m.round.afterOne || move.Change == counter.Restarted || g.isPause || m.offline.To > from && m.offline.To != Forever {
		return
	}
	if g.unknown == 0 {
		c.Gaps += int64(1 + g.lost)
		c.Time += length
		c.Ticks += move.Step
	}
	// A bot that reads late also gets several states at once.
	if length < rec.period/4 && length+e.Slack+rec.stalls.delay(e.Wire-time.Second, e.Wire, oneWay) < rec.period*2/3 {
		c.Bunched++
	}
	missing, whole := statesLeftOut(move.Step, rec.rates)
	skipped := missing > int64(g.lost) && (g.isLate || g.maybeLost == 0)
	if g.isLate || skipped {
		c.Late++
	}
	if !whole {
		c.OffBeat++
	} else if skipped {
		c.Skips++
	}
}

// statesLeftOut returns how many states a step of the tick passes over. whole is false if it lands between two of them.
func statesLeftOut(step int64, rates measure.Target) (missing int64, whole bool) {
	perState := rates.PerState()
	if float64(step) <= math.Ceil(perState) {
		return 0, true
	}
	states := math.Round(float64(step) / perState)
	return int64(states) - 1, math.Abs(float64(step)-states*perState) < 1
}

// noteSilence keeps the longest silence, and what else happened during it. x is a gap that is longer than usual.
func (m *Meter) noteSilence(x measure.Sample) {
	rec, end := m.recorder, x.Began+x.Value
	c := &rec.stats.Cadence
	if x.Known > measure.LongestGapPeriods*rec.period && !m.bot.silenced {
		m.bot.silenced = true
		c.Silenced++
	}
	if x.Known > c.Silence.Value {
		c.Silence = measure.Silence{
			Maximum: measure.Maximum{Value: x.Known, At: x.Began, Room: m.roomName(), Bot: m.bot.index},
			Offline: max(0, min(end, m.offline.To)-max(x.Began, m.offline.From)),
			Closed:  m.offline.To > 0 && m.offline.To >= x.Began,
			Repeats: max(m.round.quiet, end-m.round.heard) < x.Value/2,
			First:   !m.round.afterOne,
		}
	}
}

// Disconnected notes that the server has closed one of the bot's connections.
// doubt is nil unless a simulated link is bad enough to have caused that.
func (m *Meter) Disconnected(now time.Duration, doubt *measure.Reason) {
	m.offline.From, m.offline.To, m.closeDoubt = now, Forever, doubt
}

// Reconnected counts a connection that the server closed and the bot replaced in time.
func (m *Meter) Reconnected(now time.Duration) {
	m.offline.To = min(m.offline.To, now)
	m.recorder.count(measure.Reconnects, 1)
}
