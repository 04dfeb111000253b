package measure

import (
	"math"
	"time"
)

// longestLoss is the longest silence that is taken for lost datagrams, and not for a freeze or an outage.
const longestLoss = time.Second

// Loss counts the states that never came over UDP, by the ticks that were skipped. Those that a simulated network discarded are left out.
type Loss struct {
	States int64
	Runs   int64 // of one or more in a row
}

// UsesDatagrams notes that the bot has a connection on which states can be lost.
func (m *Meter) UsesDatagrams() { m.datagrams = true }

func (m *Meter) countLoss(step int64, elapsed time.Duration) {
	perState := m.recorder.cohort.ticksPerState()
	if float64(step) <= math.Ceil(perState) || elapsed > longestLoss || !plausible(step, elapsed, m.recorder.cohort.Target) {
		return
	}
	missing := int64(math.Round(float64(step)/perState)) - 1
	if m.link != nil {
		missing -= m.link.excused
	}
	if missing > 0 {
		m.recorder.stats.Loss.States += missing
		m.recorder.stats.Loss.Runs++
	}
}

// LostShare returns the share of the states that were lost. A server that skips ticks before nearly every state does so by design.
func (s *Stats) LostShare() float64 {
	if s.Loss.States == 0 || 10*s.Loss.Runs > 9*s.States {
		return 0
	}
	return float64(s.Loss.States) / float64(s.States+s.Loss.States)
}
