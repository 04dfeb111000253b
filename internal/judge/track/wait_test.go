package track

import (
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

func TestARoundWithoutAStateEndsNoWait(t *testing.T) {
	for name, giveUp := range map[string]func(m *player, now time.Duration){
		"back to the queue": func(m *player, now time.Duration) {
			m.see(Queued, now)
		},
		"finished": func(m *player, now time.Duration) {
			m.see(Finished, now)
			m.Meter = m.bot.NewMeter(period, now)
		},
	} {
		l := newLoop(cohort)
		m := l.join(0, "a")
		m.Ticked(State{}, 0)
		for second := range time.Duration(41) {
			now := l.at(second * time.Second)
			giveUp(m, now)
			m.Joined("b", now)
			giveUp(m, now)
		}
		m.Joined("c", 40*time.Second)
		m.Ticked(State{}, l.at(40*time.Second+period))
		m.see(Left, 40*time.Second+period)
		if waits := l.end(41 * time.Second).Timed[measure.Wait].All; waits.Count != 1 || waits.Max != 40*time.Second {
			t.Errorf("%s: %d waits, up to %s", name, waits.Count, waits.Max)
		}
	}
}

func TestAWaitEndsWithTheJoinWhereNoStateIsRequired(t *testing.T) {
	stateless := cohort
	stateless.Limits.Rates[cell.States].Least = 0
	l := newLoop(stateless)
	m := l.dial(0)
	for round := range time.Duration(3) {
		m.see(Queued, l.at(round*time.Minute))
		m.Joined("a", l.at(round*time.Minute+time.Second))
	}
	m.see(Left, l.at(3*time.Minute))
	if waits := l.end(3 * time.Minute).Timed[measure.Wait].All; waits.Count != 3 || waits.Max != time.Second {
		t.Errorf("%d waits, up to %s", waits.Count, waits.Max)
	}
}
