package track

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
)

const gameBots, gameRooms, gameTicks = 9, 3, 60

// playGame deals one seeded game's bots out to loops, and adds up their batches.
func playGame(seed uint64, loops []*loop, flushEvery int) *tally.Summary {
	random, totals := rand.New(rand.NewPCG(seed, 0)), tally.New([]measure.Cohort{cohort})
	flush := func(now time.Duration) {
		for _, w := range loops {
			for _, p := range w.players {
				p.bot.CloseSecond(p.Meter, &Event{Kind: Left, Felt: now, Wire: now})
			}
			batch := w.batch(now)
			batch.Loop = slices.Index(loops, w)
			totals.Add(batch)
		}
	}
	var meters []*player
	for bot := range gameBots {
		meters = append(meters, loops[bot%len(loops)].join(bot, fmt.Sprint("room-", bot*gameRooms/gameBots)))
	}
	for tick := range int64(gameTicks) {
		due, work := time.Duration(tick)*period, time.Duration(1+random.IntN(30_000))*time.Microsecond
		for bot, m := range meters {
			l := loops[bot%len(loops)]
			seq := m.Input(due, due+time.Duration(random.IntN(1000)))
			state := State{Tick: tick, HasTick: true, Ack: seq - random.Int64N(2), HasAck: true, Work: work}
			if bot%3 == 0 || random.IntN(10) > 0 { // one bot in each room misses no state
				m.Ticked(state, l.at(due+time.Duration(random.Int64N(int64(period)))))
			}
		}
		if int(tick)%flushEvery == 0 {
			flush(due + period)
		}
	}
	for _, l := range loops {
		l.at(gameTicks * period)
	}
	flush(gameTicks * period)
	return totals.Summary()
}

// figures is what of a summary does not depend on which bot saw a thing first.
func figures(run *tally.Summary) map[string]string {
	t := run.All
	slow, fast := t.Whole[cell.Slow(cell.States)].Figure, t.Whole[cell.Fast(cell.States)].Figure
	all := map[string]string{"sums": fmt.Sprintf("%v %.6f %.6f", []int64{int64(t.Joined), t.States, t.Ticks, t.Inputs}, slow, fast)}
	for name, timed := range t.Timed {
		all[name] = fmt.Sprint(timed.All, timed.Known)
	}
	for _, room := range run.Rooms.Ranked {
		all[room.Name] = fmt.Sprintf("%.6f %v", room.TickRate(), room.Whole.Late)
		for _, share := range room.Samples {
			all[room.Name+share.Measure] = fmt.Sprint(share.Late.Count, share.Late.Over, share.Longest.Value)
		}
	}
	return all
}

func TestLoopsAndMachinesAddUpToOneRecorder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, c := rapid.Uint64().Draw(t, "seed"), cohort
		c.Remote = rapid.Bool().Draw(t, "on machines of their own")
		loops := make([]*loop, rapid.IntRange(2, 3).Draw(t, "loops"))
		for i := range loops {
			loops[i] = newLoop(c)
		}
		got := playGame(seed, loops, rapid.IntRange(25, 60).Draw(t, "ticks in a batch"))
		want := playGame(seed, []*loop{newLoop(cohort)}, gameTicks)
		if ticks := got.All.Timed[measure.Tick].All.Count; ticks != gameRooms*gameTicks {
			t.Fatalf("%d ticks, want one for each room and tick", ticks)
		}
		if !reflect.DeepEqual(figures(got), figures(want)) {
			t.Fatalf("got  %v\nwant %v", figures(got), figures(want))
		}
	})
}

func TestEachInputIsSampledOnceUnlessItIsStillYoung(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, sent := newLoop(cohort), rapid.Int64Range(4, 5000).Draw(t, "sent")
		m, acked, end := w.join(0, "a"), rapid.Int64Range(0, sent-4).Draw(t, "acked"), time.Duration(sent)*period
		for i := range sent {
			now := w.at(time.Duration(i) * period)
			seq := m.Input(now, now)
			m.Ticked(State{Ack: min(seq, acked), HasAck: true}, now)
		}
		m.see(Left, w.at(end))
		if acks := w.end(end).Timed[measure.InputAck].All; acks.Count != sent-measure.AckPeriods || acks.Max != end-time.Duration(acked)*period {
			t.Fatalf("%d samples up to %s", acks.Count, acks.Max)
		}
	})
}

func TestAStallExcusesOnlyItsOwnLength(t *testing.T) {
	w := newLoop(cohort)
	m := w.join(0, "a")
	m.Ticked(State{}, 0)
	for _, stall := range [][2]time.Duration{{100 * ms, 400 * ms}, {500 * ms, 700 * ms}} {
		w.at(stall[0])
		w.stalls.Polling(stall[1])
	}
	m.Ticked(State{}, w.at(2000*ms))
	if gaps := w.end(2000 * ms).Timed[measure.Arrival]; gaps.All.Max != 2000*ms || gaps.Known.Max != 1700*ms {
		t.Errorf("the gap is %s, and %s without the longest stall", gaps.All.Max, gaps.Known.Max)
	}
}

// The loop's turns are long, and it gets to its one bot anywhere within each.
// A read then takes several states, all with the time of the last.
func TestABusyLoopLeavesNothingForAPunctualServerToAnswerFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newLoop(cohort)
		m := w.join(0, "a")
		var turn, planned time.Duration
		var tick int64
		var sentAt []time.Duration
		for _, millis := range rapid.SliceOfN(rapid.IntRange(5, 3000), 1, 30).Draw(t, "turns") {
			w.stalls.Polling(turn)
			read := turn + time.Duration(rapid.IntRange(0, millis).Draw(t, "read"))*ms
			for last := int64(read / period); tick < last; {
				tick++
				ack, _ := slices.BinarySearch(sentAt, time.Duration(tick)*period)
				m.Ticked(State{Tick: tick, HasTick: true, Ack: int64(ack), HasAck: true}, time.Duration(last)*period)
			}
			for end := turn + time.Duration(millis)*ms; planned <= turn; planned += period {
				m.Input(planned, end)
				sentAt = append(sentAt, end)
			}
			turn += time.Duration(millis) * ms
		}
		m.see(Left, turn)
		summary := w.end(turn)
		if gap, ack := summary.Timed[measure.Arrival].Known.Max, summary.Timed[measure.InputAck].Known.Max; gap > period || ack > period {
			t.Fatalf("a gap of %s and an ack of %s are laid on the server", gap, ack)
		}
		if grade := worst(summary); grade == cell.Missed {
			t.Fatalf("a rate is laid on the server: %+v, %+v", summary.Whole, summary.Windows)
		}
	})
}

func TestStatesThatAFinalStallLeftUnreadAreInDoubt(t *testing.T) {
	w := newLoop(cohort)
	m := w.join(0, "a")
	m.Ticked(State{}, 0)
	w.stalls.Polling(200 * period)
	for range 150 {
		m.Ticked(State{}, 200*period)
	}
	m.see(Left, 200*period)
	if rate := w.end(200 * period).Whole[cell.Slow(cell.States)]; rate.Grade != cell.Doubtful {
		t.Errorf("want a miss that the stall explains, got %+v", rate)
	}
}

func TestAStallPastAServersTimeoutsTakesTheBlameForErrors(t *testing.T) {
	for stall, own := range map[time.Duration]int64{time.Second: 0, fatalStall: 1} {
		abusers := cohort
		abusers.Abusive = true
		w := newLoop(abusers)
		totals := w.totals
		m := w.join(0, "a")
		w.stalls.Polling(stall)
		m.AbuseMishandled("no Close", stall)
		m.see(Lost, stall)
		totals.Add(w.batch(stall))
		if causes := totals.Stats[0].Causes; causes[0].Doubtful != own || causes[1].Doubtful != own || totals.Stall.Value != stall {
			t.Errorf("after %s: %+v, and a stall of %s", stall, causes, totals.Stall.Value)
		}
	}
}

// A login of many round trips waits for a crowded loop each time, though no single stall is long.
func TestAJoinThatTimesOutOnACrowdedLoopIsDoubtful(t *testing.T) {
	for turn, doubtful := range map[time.Duration]int64{2 * ms: 0, 400 * ms: 1} {
		l := newLoop(cohort)
		m := l.dial(0)
		for now := turn; now <= 10*time.Second; now += turn {
			l.stalls.Polling(now)
		}
		m.see(Lost, 10*time.Second)
		if cause := l.end(10 * time.Second).Causes[0]; cause.Doubtful != doubtful {
			t.Errorf("with turns of %s: %+v", turn, cause)
		}
	}
}

func TestCausesAreBoundedAndAllCounted(t *testing.T) {
	w := newLoop(cohort)
	m := w.join(0, "a")
	for i := range 1000 {
		m.Violation(fmt.Sprint("cause ", i), string(slices.Repeat([]rune("é"), 1000)), 0)
	}
	summary := w.end(0)
	if len(summary.Causes) > 65 || summary.Count(measure.Violation) != 1000 || len(summary.Causes[0].Detail) > maxText+len("…") {
		t.Errorf("%d violations in %d rows", summary.Count(measure.Violation), len(summary.Causes))
	}
}

func TestASampleAllocatesNothing(t *testing.T) {
	w := newLoop(cohort)
	m, now := w.join(0, "a"), time.Duration(0)
	step := func() {
		now = w.at(now + period)
		seq := m.Input(now, now)
		m.Ticked(State{Tick: seq, HasTick: true, Ack: seq, HasAck: true, Work: ms}, now)
		_ = m.Record("own", ms, now)
	}
	for range 200 {
		step()
	}
	w.closeSecond(now)
	if allocations := testing.AllocsPerRun(100, step); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestAMeasureTakesMemoryOnlyForWhatItHolds(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	l := newLoop(cohort)
	m := l.join(0, "a")
	for i := range maxCustomNames {
		_ = m.Record(fmt.Sprint("m", i), time.Duration(i)*ms, 0)
	}
	runtime.ReadMemStats(&after)
	if size := after.TotalAlloc - before.TotalAlloc; size > 200<<10 || l.end(0).Timed["custom.m31"].All.Max != 31*ms {
		t.Errorf("%d measures of one sample take %d bytes", maxCustomNames, size)
	}
}
