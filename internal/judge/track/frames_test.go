package track

import (
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// read gives a player the ticks that its client found at the end of a frame.
func (l *loop) read(p *player, at, frame time.Duration, ticks ...int64) {
	for _, n := range ticks {
		p.Observe(&Event{Kind: GotState, State: tick(n), Felt: l.at(at), Wire: at, Slack: frame})
	}
}

func TestACopyThatASlowClientTakesForAStateLeavesNoGap(t *testing.T) {
	twice := cohort
	twice.TickRate = 10
	// Tick 1 has one state in each of two frames, or else it stalls. Each state comes twice.
	for name, c := range map[string]struct {
		frames [][]int64
		want   time.Duration
	}{
		"healthy": {[][]int64{{0, 0, 0, 0}, {1, 1}, {1, 1}, {2, 2, 2, 2, 3, 3}}, period},
		"stalled": {[][]int64{{0, 0, 0, 0}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {2, 2}}, 6 * period},
	} {
		l := newLoop(twice)
		p := l.join(0, "a")
		for i, ticks := range c.frames {
			l.read(p, time.Duration(i)*2*period, 2*period, ticks...)
		}
		if s := l.end(time.Duration(len(c.frames)-1) * 2 * period); s.Timed[measure.Arrival].All.Max != c.want || s.States > 8 {
			t.Errorf("%s: %d states, and a gap of %s", name, s.States, s.Timed[measure.Arrival].All.Max)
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
