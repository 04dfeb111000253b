package track

import (
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
)

func TestAnAllowedPauseBeforeANewMapMakesNoAckLateForOneBot(t *testing.T) {
	loose := cohort
	loose.Limits.Pause = 2 * time.Second
	for _, room := range []string{"a", "another"} {
		l := newLoop(loose)
		m := l.join(0, "a")
		for n := range int64(240) {
			now := l.at(time.Duration(n) * period)
			seq := m.Input(now, now)
			if n == 120 {
				m.Joined(room, now)
			}
			if n%120 < 100 {
				m.Ticked(State{Tick: n % 120, HasTick: true, Ack: seq, HasAck: true}, now)
			}
		}
		m.see(Left, 240*period)
		if s, acks := l.end(240*period), cell.TooLate(cell.Acks); s.Whole[acks].Missed() || s.Windows[acks].Missed() {
			t.Errorf("on to room %q: %+v", room, s.Whole[acks])
		}
	}
}

func TestAPlayerWhoseHitchesNeverStopMissesTheLimit(t *testing.T) {
	// Four states are held back, and come with the fifth.
	for every, want := range map[int64]int{12: 1, 18: 1, 25: 0} {
		l := newLoop(cohort)
		m := l.join(0, "a")
		for n := range int64(600) {
			m.Ticked(State{Tick: n, HasTick: true}, l.at(time.Duration(max(n, n-n%every+4))*period))
		}
		m.see(Left, 600*period)
		if f := l.end(600 * period).Whole[cell.TooLate(cell.Gaps)]; f.Bots != want || (f.Grade == cell.Missed) != (want > 0) {
			t.Errorf("a hitch in every %d states: %+v", every, f)
		}
	}
}
