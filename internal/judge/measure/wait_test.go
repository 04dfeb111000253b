package measure

import (
	"testing"
	"time"
)

func TestARoundWithoutAStateEndsNoWait(t *testing.T) {
	for name, giveUp := range map[string]func(m *Meter, now time.Duration) *Meter{
		"back to the queue": func(m *Meter, now time.Duration) *Meter {
			m.Waiting(now)
			return m
		},
		"finished": func(m *Meter, now time.Duration) *Meter {
			m.Finished(now)
			return m.bot.NewMeter(period, now)
		},
	} {
		l := newLoop(cohort)
		m := l.join(0, "a")
		m.Ticked(State{}, 0)
		for second := range time.Duration(41) {
			now := l.at(second * time.Second)
			m = giveUp(m, now)
			m.Joined("b", now)
			m = giveUp(m, now)
		}
		m.Joined("c", 40*time.Second)
		m.Ticked(State{}, l.at(40*time.Second+period))
		m.Left(40*time.Second + period)
		if waits := l.end(41 * time.Second).Timed[Wait].All; waits.Count != 1 || waits.Max != 40*time.Second {
			t.Errorf("%s: %d waits, up to %s", name, waits.Count, waits.Max)
		}
	}
}

func TestAWaitEndsWithTheJoinWhereNoStateIsRequired(t *testing.T) {
	stateless := cohort
	stateless.Limits.StateRate = 0
	l := newLoop(stateless)
	m := l.NewBot(0, 0).NewMeter(period, 0)
	for round := range time.Duration(3) {
		m.Waiting(l.at(round * time.Minute))
		m.Joined("a", l.at(round*time.Minute+time.Second))
	}
	m.Left(l.at(3 * time.Minute))
	if waits := l.end(3 * time.Minute).Timed[Wait].All; waits.Count != 3 || waits.Max != time.Second {
		t.Errorf("%d waits, up to %s", waits.Count, waits.Max)
	}
}
