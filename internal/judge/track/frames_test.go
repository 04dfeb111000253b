package track

import (
	"slices"
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
)

// read gives a player the ticks that its client found at the end of a frame.
func (l *loop) read(p *player, at, frame time.Duration, ticks ...int64) {
	for _, n := range ticks {
		p.Observe(&Event{Kind: GotState, State: tick(n), Felt: l.at(at), Wire: at, Slack: frame})
	}
}

func TestCopiesPassNoServerBehindASlowClientAndFailNone(t *testing.T) {
	twice := cohort
	twice.TickRate, twice.Limits.Rates[cell.Ticks] = 10, cell.Band{Target: 10, Least: 10, Most: 10, PerState: 1}
	for name, c := range map[string]struct {
		messages func(tick int64) int // with that tick, all in one frame
		want     cell.Grade
	}{
		"two states":                      {func(int64) int { return 2 }, cell.Held},
		"one of them is left out":         {func(n int64) int { return 2 - int(n/50) }, cell.Missed},
		"two states, each twice":          {func(int64) int { return 4 }, cell.Doubtful},
		"each twice, and one is left out": {func(n int64) int { return 4 - 2*int(n/50) }, cell.Doubtful},
	} {
		l := newLoop(twice)
		p := l.join(0, "a")
		for n := range int64(100) {
			l.read(p, time.Duration(n)*2*period, 2*period, slices.Repeat([]int64{n}, c.messages(n))...)
		}
		if got := worst(l.end(198 * period)); got != c.want {
			t.Errorf("%s: grade %d", name, got)
		}
	}
}

func TestALateSecondStateDoesNotRaiseTheRateOfShortRounds(t *testing.T) {
	l := newLoop(cohort)
	p := l.dial(0)
	for round := range int64(20) {
		p.Joined("a", time.Duration(20*round)*period)
		for n := range int64(19) {
			at := time.Duration(20*round+n) * period
			if n == 1 {
				at += period / 2
			}
			l.read(p, at, period/2, n)
		}
		p.see(Queued, time.Duration(20*round+19)*period)
	}
	if fast := l.end(400 * period).Whole[cell.Fast(cell.States)]; fast.Grade > cell.Held || fast.Figure > 20.001 {
		t.Errorf("%+v", fast)
	}
}
