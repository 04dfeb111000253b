package track

import (
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// newMap is a healthy server whose 8-bit tick starts again from another number, halfway through 14 s.
type newMap struct {
	ticks, states int64 // a second
	last, jump    int64 // the tick that the old map would have sent next, and how far from that the new one starts
	copies, echo  int64 // each state comes so many times, and once more after echo newer ones
}

func (g newMap) tickOf(n int64) int64 {
	change := 7 * g.states
	if n < change {
		return (g.last + n*g.ticks/g.states - 7*g.ticks) & 255
	}
	return (g.last + g.jump + (n-change)*g.ticks/g.states) & 255
}

func (g newMap) cohort() measure.Cohort {
	c, ticks, states := cohort, float64(g.ticks), float64(g.states)
	c.TickRate, c.StateRate = ticks, states
	c.Limits.P99 = map[string]time.Duration{measure.Arrival: usualGap(measure.Period(states)), measure.Tick: time.Second}
	c.Limits.Rates = cell.Limits{
		{Target: ticks, Least: ticks, Most: ticks, PerState: max(1, ticks/states)}, {Target: states, Least: states, Most: states, PerState: 1},
	}
	return c
}

func (g newMap) play(periods int64) *measure.Stats {
	return watch(g.cohort(), int(periods), func(n int64) (ticks []int64) {
		for range g.copies {
			ticks = append(ticks, g.tickOf(n))
		}
		if g.echo > 0 && n%(7*g.states) >= g.echo {
			ticks = append(ticks, g.tickOf(n-g.echo))
		}
		return ticks
	})
}

func TestARestartFromAnyNumberFailsNoHealthyServer(t *testing.T) {
	for _, rates := range [][2]int64{{20, 20}, {2, 2}, {128, 16}, {60, 20}, {10, 20}, {5, 20}} {
		for _, last := range []int64{3, 27, 254} {
			for jump := int64(-128); jump < 128; jump += 1 + max(jump, -jump)/12 {
				for _, extra := range [][2]int64{{1, 0}, {2, 1}, {2, 3}} {
					g := newMap{rates[0], rates[1], last, jump, extra[0], extra[1]}
					if g.tickOf(7*g.states) == g.tickOf(7*g.states-1) {
						continue // to go on from the very same number is to stand still
					}
					s := g.play(14 * g.states)
					if gap := s.Timed[measure.Arrival].All.Max; worst(s) > cell.Held || gap > 2*measure.Period(float64(g.states)) {
						t.Fatalf("%+v: a gap of %s, and grade %d", g, gap, worst(s))
					}
				}
			}
		}
	}
}

func TestOlderTicksHideNoStall(t *testing.T) {
	// In each, the tick has reached 99 when it stalls for so many periods.
	for name, c := range map[string]struct {
		stall int64
		ticks func(n int64) []int64 // in each period of the stall
		next  int64
	}{
		"after a late copy":             {3, func(n int64) []int64 { return [][]int64{{98, 99}, {99}, {99}}[n] }, 100},
		"with the last four sent again": {10, func(int64) []int64 { return []int64{96, 97, 98, 99} }, 100},
		"on a new map's first tick":     {20, func(int64) []int64 { return []int64{90} }, 91},
		"after one stray copy":          {10, func(n int64) []int64 { return []int64{min(90+9*n, 99)} }, 100},
	} {
		s := watch(cohort, 200, func(n int64) []int64 {
			switch {
			case n < 100:
				return []int64{n}
			case n < 100+c.stall:
				return c.ticks(n - 100)
			default:
				return []int64{n - 100 - c.stall + c.next}
			}
		})
		if gap := s.Timed[measure.Arrival].Known.Max; gap < time.Duration(c.stall)*period*3/4 || worst(s) != cell.Missed {
			t.Errorf("%s: a gap of %s, and grade %d", name, gap, worst(s))
		}
	}
}

func TestPlayThatEndsBeforeARestartShowsIsInDoubt(t *testing.T) {
	g := newMap{ticks: 2, states: 20, last: 27, jump: -3, copies: 1}
	gaps := g.play(7*g.states + 9).Timed[measure.Arrival]
	if gaps.All.Max != 9*period || gaps.Known.Max != period {
		t.Errorf("a gap of %s, of which %s is known", gaps.All.Max, gaps.Known.Max)
	}
}
