package track

import (
	"slices"
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// watch gives one bot a list of ticks in each period, and returns what it made of them.
func watch(c measure.Cohort, periods int, ticksIn func(n int64) []int64) *measure.Stats {
	l := newLoop(c)
	m := l.join(0, "a")
	now := time.Duration(0)
	for n := range int64(periods) {
		now = l.at(time.Duration(n) * l.period)
		for _, tick := range ticksIn(n) {
			m.Ticked(State{Tick: tick, HasTick: true, Work: ms}, now)
		}
	}
	m.see(Left, now)
	return l.end(now)
}

func one(tick func(n int64) int64) func(int64) []int64 {
	return func(n int64) []int64 { return []int64{tick(n)} }
}

func TestHealthyCountersLoseNoStateTickOrTickTime(t *testing.T) {
	const periods = 600
	for name, c := range map[string]struct {
		ticks func(int64) []int64
		want  measure.Counting
		stale int64
	}{
		"8 bits":         {one(func(n int64) int64 { return n % 256 }), measure.Counting{TickBits: 8}, 0},
		"16 bits":        {one(func(n int64) int64 { return int64(uint16(n - 80)) }), measure.Counting{TickBits: 16}, 0},
		"32 bits":        {one(func(n int64) int64 { return int64(uint32(n - 80)) }), measure.Counting{TickBits: 32}, 0},
		"16 signed bits": {one(func(n int64) int64 { return int64(int16(n + 32700)) }), measure.Counting{TickBits: 16}, 0},
		"through zero":   {one(func(n int64) int64 { return n - 80 }), measure.Counting{}, 0},
		"a map of 5 s":   {one(func(n int64) int64 { return n % 100 }), measure.Counting{Restarts: 5}, 0},
		"a map that ends near 255": {
			one(func(n int64) int64 { return n % 250 }), measure.Counting{Restarts: 2}, 0,
		},
		"a map that starts high":   {one(func(n int64) int64 { return n + n/300*1e6 }), measure.Counting{Restarts: 1}, 0},
		"a new map at the end":     {one(func(n int64) int64 { return n % (periods - 1) }), measure.Counting{Restarts: 1}, 0},
		"three parts":              {func(n int64) []int64 { return []int64{n, n, n} }, measure.Counting{}, 2 * periods},
		"a late copy, and a wrap":  {func(n int64) []int64 { return []int64{n % 256, max(0, n-3) % 256} }, measure.Counting{TickBits: 8}, periods},
		"a late copy, and a map":   {func(n int64) []int64 { return []int64{n % 400, max(0, n-3) % 400} }, measure.Counting{Restarts: 1}, periods},
		"the same, the copy first": {func(n int64) []int64 { return []int64{max(0, n-3) % 400, n % 400} }, measure.Counting{Restarts: 1}, periods},
		"the last four again": {
			func(n int64) []int64 { return []int64{max(0, n-3), max(0, n-2), max(0, n-1), n} }, measure.Counting{}, 3 * periods,
		},
	} {
		s := watch(cohort, periods, c.ticks)
		if s.States != periods || s.Ticks != periods || s.Timed[measure.Arrival].All.Max != period || s.Counting != c.want ||
			s.Counters[measure.StaleTicks] != c.stale {
			t.Errorf("%s: %d states, %d ticks, %d stale, a gap of %s, %+v", name, s.States, s.Ticks, s.Counters[measure.StaleTicks],
				s.Timed[measure.Arrival].All.Max, s.Counting)
		}
		if counted := s.Timed[measure.Tick].All.Count; counted != periods {
			t.Errorf("%s: %d tick times", name, counted)
		}
	}
}

func TestTicksThatGoNowhereLeaveALongGap(t *testing.T) {
	for name, tick := range map[string]func(int64) int64{
		"standing still":           func(n int64) int64 { return min(n, 40) },
		"to and fro":               func(n int64) int64 { return min(n, 40) + n%2 },
		"round and round":          func(n int64) int64 { return n % 10 },
		"backward":                 func(n int64) int64 { return 1000 - n },
		"a restart every 3 s":      func(n int64) int64 { return n % 60 },
		"to and fro across a wrap": func(n int64) int64 { return (255 + n%2) % 256 },
	} {
		if gap := watch(cohort, 200, one(tick)).Timed[measure.Arrival].All.Max; gap < time.Second {
			t.Errorf("%s: the longest gap is %s", name, gap)
		}
	}
}

// An 8-bit tick may well restart from a number that a late copy could have.
func TestARestartFromAFewTicksBackLeavesNoGap(t *testing.T) {
	s := watch(cohort, 400, one(func(n int64) int64 { return n % 270 % 256 }))
	if s.Counting.Restarts != 1 || s.Timed[measure.Arrival].All.Max != period || worst(s) != cell.Held {
		t.Errorf("a gap of %s, %+v", s.Timed[measure.Arrival].All.Max, s.Counting)
	}
}

func TestARestartFromAFewTicksBackHidesNoFreeze(t *testing.T) {
	for _, freezeAt := range []int64{16, 17, 18} {
		s := watch(cohort, 400, func(n int64) []int64 {
			switch {
			case n < 15:
				return []int64{n}
			case n < freezeAt:
				return []int64{n - 15}
			case n < freezeAt+60:
				return nil
			default:
				return []int64{n - 75}
			}
		})
		if gap := s.Timed[measure.Arrival].All.Max; gap < 3*time.Second {
			t.Errorf("a freeze of 3 s from period %d left a gap of %s", freezeAt, gap)
		}
	}
}

func TestATickThatIsAClockStillCountsEachState(t *testing.T) {
	s := watch(cohort, 200, one(func(n int64) int64 { return 1e12 + n*50_000 }))
	if s.States != 200 || s.Counting != (measure.Counting{}) || s.Ticks < 199*50_000 {
		t.Errorf("%d states, %d ticks, %+v", s.States, s.Ticks, s.Counting)
	}
}

// A user who has loosened tick_rate, or turned it off, need not have told arena how fast the tick is.
func TestATickFasterThanItsTargetMayWrapAndRestart(t *testing.T) {
	for name, c := range map[string]struct {
		tick func(int64) int64
		want measure.Counting
	}{
		"three for each state, and a new map": {func(n int64) int64 { return n % 120 * 3 }, measure.Counting{Restarts: 1}},
		"milliseconds in 16 bits":             {func(n int64) int64 { return (60_000 + n*50 + n%2) % 65536 }, measure.Counting{TickBits: 16}},
		"milliseconds since the map began":    {func(n int64) int64 { return n%120*50 + n%2 }, measure.Counting{Restarts: 1}},
	} {
		s := watch(cohort, 200, one(c.tick))
		if s.States != 200 || s.Timed[measure.Arrival].All.Max != period || s.Counting != c.want {
			t.Errorf("%s: %d states, a gap of %s, %+v", name, s.States, s.Timed[measure.Arrival].All.Max, s.Counting)
		}
	}
}

func TestALateStateOfTheLastRoundIsNoRestart(t *testing.T) {
	for late := range int64(5) {
		l := newLoop(cohort)
		m := l.join(0, "a")
		tick := func(tick, n int64) { m.Ticked(State{Tick: tick, HasTick: true}, l.at(time.Duration(n)*period)) }
		for n := range int64(100) {
			tick(n, n)
		}
		m.Joined("b", 100*period)
		for n := range int64(200) {
			tick(n, 100+n)
			if n == late {
				tick(99, 100+n)
			}
		}
		m.see(Left, 300*period)
		if s := l.end(300 * period); s.States != 300 || s.Timed[measure.Arrival].All.Max != period || s.Counting != (measure.Counting{}) {
			t.Errorf("after tick %d: %d states, a gap of %s, %+v", late, s.States, s.Timed[measure.Arrival].All.Max, s.Counting)
		}
	}
}

// After a pause or a new round, a server may still repeat the states from before it.
func TestLateCopiesAreNotNewWhereverTheCounterWraps(t *testing.T) {
	play := func(newRound bool, skipped int64, wrap func(int64) int64) *measure.Stats {
		l := newLoop(cohort)
		m := l.join(0, "a")
		var sent []int64
		for n := range int64(160) {
			if n == 40 && newRound {
				m.Joined("b", time.Duration(n+skipped)*period)
			}
			if n >= 40 {
				n += skipped
			}
			sent = append(sent, wrap(n))
			m.Ticked(tick(sent[len(sent)-1]), l.at(time.Duration(n)*period))
			m.Ticked(tick(sent[max(0, len(sent)-4)]), time.Duration(n)*period)
		}
		return l.end(time.Duration(160+skipped) * period)
	}
	for _, newRound := range []bool{false, true} {
		for _, skipped := range []int64{0, 5, 12, 18, 30, 60} {
			for first := range int64(256) {
				for name, wrap := range map[string]func(int64) int64{
					"8 bits":         func(n int64) int64 { return int64(uint8(first + n)) },
					"8 signed bits":  func(n int64) int64 { return int64(int8(first + n)) },
					"16 signed bits": func(n int64) int64 { return int64(int16(32767 - first + n)) },
				} {
					s := play(newRound, skipped, wrap)
					if gap := s.Timed[measure.Arrival].All.Max; s.States != 160 || gap > time.Duration(skipped+1)*period {
						t.Errorf("%s from %d, new round %v, %d skipped: %d states, and a gap of %s", name, wrap(0), newRound, skipped, s.States, gap)
					}
				}
			}
		}
	}
}

func TestCopiesThatLookedLikeARestartGiveWayToTheRealTicks(t *testing.T) {
	s := watch(cohort, 200, func(n int64) []int64 {
		switch {
		case n >= 100 && n < 106: // a network loses each state, and not its late copy
			return []int64{n - 8}
		case n >= 108 && n < 118:
			return []int64{n}
		default:
			return []int64{n, max(0, n-8)}
		}
	})
	if gap := s.Timed[measure.Arrival].All.Max; gap > period || s.Counting.Restarts != 0 {
		t.Errorf("a gap of %s, %+v", gap, s.Counting)
	}
}

func TestMoreStatesThanTicksCountOnlyAsFarAsTheTargetSays(t *testing.T) {
	twice := cohort
	twice.TickRate = 10
	for name, c := range map[string]struct {
		ticks func(int64) []int64
		want  int64
	}{
		"two for each tick":  {one(func(n int64) int64 { return n / 2 }), 200},
		"each in two parts":  {func(n int64) []int64 { return []int64{n / 2, n / 2} }, 200},
		"both at once":       {func(n int64) []int64 { return slices.Repeat([]int64{n / 2}, int(2*(1-n%2))) }, 100},
		"all with one tick":  {one(func(int64) int64 { return 7 }), 3},
		"through a new map":  {one(func(n int64) int64 { return n % 120 / 2 }), 200},
		"through a wrapping": {one(func(n int64) int64 { return (n/2 + 200) % 256 }), 200},
	} {
		if got := watch(twice, 200, c.ticks).States; got != c.want {
			t.Errorf("%s: %d states", name, got)
		}
	}
}

func TestAcksWrapButAStuckOneNeverCatchesUp(t *testing.T) {
	const inputs = 70_000
	for name, c := range map[string]struct {
		ack     func(seq int64) int64
		bits    int
		longest time.Duration
	}{
		"8 bits":         {func(seq int64) int64 { return seq % 256 }, 8, 0},
		"16 signed bits": {func(seq int64) int64 { return int64(int16(seq)) }, 16, 0},
		"two behind":     {func(seq int64) int64 { return max(0, seq-2) % 256 }, 8, 2 * period},
		"stuck":          {func(seq int64) int64 { return min(seq, 10) }, 0, (inputs - 11) * period},
	} {
		l := newLoop(cohort)
		m := l.join(0, "a")
		for n := range inputs {
			now := l.at(time.Duration(n) * period)
			seq := m.Input(now, now)
			m.Ticked(State{Ack: c.ack(seq), HasAck: true}, now)
		}
		m.see(Left, (inputs-1)*period)
		s := l.end((inputs - 1) * period)
		if acks := s.Timed[measure.InputAck].All; acks.Max != c.longest || acks.Count < inputs-4 || s.Counting.AckBits != c.bits || len(s.Causes) > 0 {
			t.Errorf("%s: %d acks up to %s, at %d bits, %v", name, acks.Count, acks.Max, s.Counting.AckBits, s.Causes)
		}
	}
}

func TestAnInputIsLateByItsOwnPeriod(t *testing.T) {
	rare := cohort
	rare.StateRate = 1
	m := newLoop(rare).dial(0)
	first, second := m.Planned(0, 40*ms), m.Planned(period, period+60*ms)
	if first || !second {
		t.Errorf("late after 40 ms: %v, and after 60 ms: %v", first, second)
	}
}
