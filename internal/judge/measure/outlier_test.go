package measure

import (
	"testing"
	"time"
)

func TestAnAllowedPauseBeforeANewMapMakesNoOutlier(t *testing.T) {
	loose := cohort
	loose.Limits.LongestGap = 2 * time.Second
	for _, room := range []string{"a", "another"} {
		l := newLoop(loose)
		m := l.join(0, "a")
		for n := range int64(240) {
			now := l.at(time.Duration(n) * period)
			seq, _ := m.Planned(now, now)
			if n == 120 {
				m.Joined(room, now)
			}
			if n%120 < 100 {
				m.Ticked(State{Tick: n % 120, HasTick: true, Ack: seq, HasAck: true}, now)
			}
		}
		m.Left(240 * period)
		if outlier := l.end(240 * period).Timed[InputAck].Outlier; outlier.Bots > 0 {
			t.Errorf("on to room %q: %+v", room, outlier)
		}
	}
}

func TestAPlayerWhoseHitchesNeverStopIsAnOutlier(t *testing.T) {
	// Four states are held back, and come with the fifth.
	for every, want := range map[int64]int{12: 1, 18: 1, 25: 0} {
		l := newLoop(cohort)
		m := l.join(0, "a")
		for n := range int64(600) {
			m.Ticked(State{Tick: n, HasTick: true}, l.at(time.Duration(max(n, n-n%every+4))*period))
		}
		m.Left(600 * period)
		if outlier := l.end(600 * period).Timed[Arrival].Outlier; outlier.Bots != want || outlier.Certain != (want > 0) {
			t.Errorf("a hitch in every %d states: %+v", every, outlier)
		}
	}
}
