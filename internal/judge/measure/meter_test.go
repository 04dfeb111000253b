package measure

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const (
	ms     = time.Millisecond
	period = 50 * ms
)

var cohort = Cohort{Target: Target{TickRate: 20, StateRate: 20}, Limits: Limits{
	P99: map[string]time.Duration{Arrival: 75 * ms, Tick: 25 * ms, InputAck: 150 * ms}, TickRate: 20, StateRate: 20, LongestGap: 250 * ms,
}}

// loop is a recorder that never stalls, unless it is told to.
type loop struct{ *Recorder }

func newLoop(c Cohort) loop { return loop{NewRecorder(c, &Stalls{})} }

func (w loop) batch(from, to time.Duration) Batch {
	batch := Batch{From: from, To: to, Stall: w.stalls.TakeLongest()}
	w.Flush(&batch)
	return batch
}

// end ends the run, and returns its totals.
func (w loop) end(now time.Duration) *Summary {
	w.Finish(now)
	totals := NewTotals([]Cohort{w.cohort})
	totals.Add(w.batch(0, now))
	return totals.Sum()
}

func (w loop) at(now time.Duration) time.Duration {
	w.stalls.polled = now
	return now
}

func (w loop) join(bot int, room string) *Meter {
	m := w.NewBot(bot, 0).NewMeter(period, 0)
	m.Joined(room, 0)
	return m
}

const gameBots, gameRooms, gameTicks = 9, 3, 60

// playGame deals one seeded game's bots out to loops, and adds up their batches.
func playGame(seed uint64, loops []loop, flushEvery int) *Summary {
	random, totals := rand.New(rand.NewPCG(seed, 0)), NewTotals([]Cohort{cohort})
	flush := func(now time.Duration) {
		for _, w := range loops {
			totals.Add(w.batch(totals.Length, now))
		}
	}
	var meters []*Meter
	for bot := range gameBots {
		meters = append(meters, loops[bot%len(loops)].join(bot, fmt.Sprint("room-", bot*gameRooms/gameBots)))
	}
	for tick := range int64(gameTicks) {
		due, work := time.Duration(tick)*period, time.Duration(1+random.IntN(30_000))*time.Microsecond
		for bot, m := range meters {
			seq, _ := m.Planned(due, due+time.Duration(random.IntN(1000)))
			state := State{Tick: tick, HasTick: true, Ack: seq - random.Int64N(2), HasAck: true, Work: work}
			if bot%3 == 0 || random.IntN(10) > 0 { // one bot in each room misses no state
				m.Ticked(state, loop{m.recorder}.at(due+time.Duration(random.Int64N(int64(period)))))
			}
		}
		if int(tick)%flushEvery == 0 {
			flush(due + period)
		}
	}
	for _, m := range meters {
		m.Left(loop{m.recorder}.at(gameTicks * period))
	}
	flush(gameTicks * period)
	return totals.Sum()
}

// figures is what of a summary does not depend on which bot saw a thing first.
func figures(t *Summary) map[string]string {
	all := map[string]string{"sums": fmt.Sprint(t.Joined, t.Present, t.States, t.Ticks, t.Inputs, t.StatePaces.Slowest.PerSecond(),
		t.StatePaces.Fastest.PerSecond())}
	for name, timed := range t.Timed {
		all[name] = fmt.Sprint(timed.All, timed.Corrected)
	}
	for name, room := range t.Rooms {
		all[name] = fmt.Sprintf("%.6f %v %v", room.Ticks.Events, room.Ticks.Time, room.States)
		for _, share := range room.Samples {
			all[name+share.Measure] = fmt.Sprint(share.Count, share.Over, share.Longest.Value)
		}
	}
	return all
}

func TestLoopsAndMachinesAddUpToOneRecorder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, c := rapid.Uint64().Draw(t, "seed"), cohort
		c.Remote = rapid.Bool().Draw(t, "on machines of their own")
		loops := make([]loop, rapid.IntRange(2, 3).Draw(t, "loops"))
		for i := range loops {
			loops[i] = newLoop(c)
		}
		got := playGame(seed, loops, rapid.IntRange(25, 60).Draw(t, "ticks in a batch"))
		want := playGame(seed, []loop{newLoop(cohort)}, gameTicks)
		if ticks := got.Timed[Tick].All.Count; ticks != gameRooms*gameTicks {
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
			seq, _ := m.Planned(now, now)
			m.Ticked(State{Ack: min(seq, acked), HasAck: true}, now)
		}
		m.Left(w.at(end))
		if acks := w.end(end).Timed[InputAck].All; acks.Count != sent-AckPeriods || acks.Max != end-time.Duration(acked)*period {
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
	if gaps := w.end(2000 * ms).Timed[Arrival]; gaps.All.Max != 2000*ms || gaps.Corrected.Max != 1700*ms {
		t.Errorf("the gap is %s, and %s without the longest stall", gaps.All.Max, gaps.Corrected.Max)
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
				m.Planned(planned, end)
				sentAt = append(sentAt, end)
			}
			turn += time.Duration(millis) * ms
		}
		m.Left(turn)
		summary := w.end(turn)
		if gap, ack := summary.Timed[Arrival].Corrected.Max, summary.Timed[InputAck].Corrected.Max; gap > period || ack > period {
			t.Fatalf("a gap of %s and an ack of %s are laid on the server", gap, ack)
		}
		if best := summary.StatePaces.Slowest.Toward(20); best.Events > 0 && best.Miss(20) > 1 {
			t.Fatalf("a state rate of %v is laid on the server", best.PerSecond())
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
	m.Left(200 * period)
	if rate := w.end(200 * period).StatePaces.Slowest; rate.Miss(20) <= 1 || rate.Toward(20).Miss(20) > 1 {
		t.Errorf("want a miss that the stall explains, got %+v", rate)
	}
}

func TestAStallPastAServersTimeoutsTakesTheBlameForErrors(t *testing.T) {
	for stall, own := range map[time.Duration]int64{time.Second: 0, fatalStall: 1} {
		abusers := cohort
		abusers.Abusive = true
		w, totals := newLoop(abusers), NewTotals([]Cohort{abusers})
		m := w.join(0, "a")
		w.stalls.Polling(stall)
		m.AbuseMishandled("no Close", stall)
		m.Lost("Close(idle)", "", stall)
		totals.Add(w.batch(0, stall))
		if causes := totals.Summaries[0].Causes; causes[0].Doubtful != own || causes[1].Doubtful != own || totals.Stall.Value != stall {
			t.Errorf("after %s: %+v, and a stall of %s", stall, causes, totals.Stall.Value)
		}
	}
}

// A login of many round trips waits for a crowded loop each time, though no single stall is long.
func TestAJoinThatTimesOutOnACrowdedLoopIsDoubtful(t *testing.T) {
	for turn, doubtful := range map[time.Duration]int64{2 * ms: 0, 400 * ms: 1} {
		l := newLoop(cohort)
		m := l.NewBot(0, 0).NewMeter(period, 0)
		for now := turn; now <= 10*time.Second; now += turn {
			l.stalls.Polling(now)
		}
		m.Lost("not welcomed", "", 10*time.Second)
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
	if len(summary.Causes) > maxCauses+1 || summary.Count(Violation) != 1000 || len(summary.Causes[0].Detail) > maxText+len("…") {
		t.Errorf("%d violations in %d rows", summary.Count(Violation), len(summary.Causes))
	}
}

func TestASampleAllocatesNothing(t *testing.T) {
	w := newLoop(cohort)
	m, now := w.join(0, "a"), time.Duration(0)
	step := func() {
		now = w.at(now + period)
		seq, _ := m.Planned(now, now)
		m.Ticked(State{Tick: seq, HasTick: true, Ack: seq, HasAck: true, Work: ms}, now)
		_ = m.Record("own", ms, now)
	}
	for range 200 {
		step()
	}
	w.batch(0, now)
	if allocations := testing.AllocsPerRun(100, step); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
