package measure

import (
	"cmp"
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

var cohort = Cohort{Target: Target{TickRate: 20, StateRate: 20}, P99Limits: map[string]time.Duration{Arrival: 75 * ms, Tick: 25 * ms}}

// worker is a recorder that never stalls, unless it is told to.
type worker struct{ *Recorder }

func newWorker(c Cohort, rooms *OpenRooms) worker { return worker{NewRecorder(c, &Stalls{}, rooms)} }

func (w worker) at(now time.Duration) time.Duration {
	w.stalls.polled = now
	return now
}

func (w worker) join(bot int, room string) *Meter {
	m := w.NewMeter(bot, 0, new(Standing), period, 0)
	m.Joined(room, 0)
	return m
}

const gameBots, gameRooms, gameTicks = 9, 3, 60

// playGame deals one seeded game's bots out to workers, and adds up their batches.
func playGame(seed uint64, workers []worker, flushEvery int) *Tally {
	random, totals := rand.New(rand.NewPCG(seed, 0)), NewTotals([]Cohort{cohort})
	flush := func(now time.Duration) {
		for _, w := range workers {
			totals.Add(Batch{From: totals.Length, To: now, Tallies: []Tally{w.Flush(now)}})
		}
	}
	var meters []*Meter
	for bot := range gameBots {
		meters = append(meters, workers[bot%len(workers)].join(bot, fmt.Sprint("room-", bot*gameRooms/gameBots)))
	}
	for tick := range int64(gameTicks) {
		due, work := time.Duration(tick)*period, time.Duration(1+random.IntN(30_000))*time.Microsecond
		for bot, m := range meters {
			seq, _ := m.Planned(due, due+time.Duration(random.IntN(1000)))
			state := State{Tick: tick, HasTick: true, Ack: seq - random.Int64N(2), HasAck: true, Work: work}
			if bot%3 == 0 || random.IntN(10) > 0 { // one bot in each room misses no state
				m.Ticked(state, worker{m.recorder}.at(due+time.Duration(random.Int64N(int64(period)))))
			}
		}
		if int(tick)%flushEvery == 0 {
			flush(due + period)
		}
	}
	for _, m := range meters {
		m.Left(worker{m.recorder}.at(gameTicks * period))
	}
	flush(gameTicks * period)
	return totals.Sum()
}

// figures is what of a tally does not depend on which bot saw a thing first.
func figures(t *Tally) map[string]string {
	all := map[string]string{"sums": fmt.Sprint(t.Joined, t.Present, t.States, t.Ticks, t.Inputs, t.Slowest.PerSecond(), t.Fastest.PerSecond())}
	for name, timed := range t.Timed {
		all[name] = fmt.Sprint(timed.All, timed.Net)
	}
	for name, room := range t.Rooms {
		all[name] = fmt.Sprint(room.Ticks, room.States)
		for measured, share := range room.Shares {
			all[name+measured] = fmt.Sprint(share.Count, share.Over, share.Peak.Value)
		}
	}
	return all
}

func TestWorkersAndMachinesAddUpToOneRecorder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, c, shared := rapid.Uint64().Draw(t, "seed"), cohort, &OpenRooms{}
		if c.Spread = rapid.Bool().Draw(t, "on machines of their own"); c.Spread {
			shared = nil
		}
		workers := make([]worker, rapid.IntRange(2, 3).Draw(t, "workers"))
		for i := range workers {
			workers[i] = newWorker(c, cmp.Or(shared, &OpenRooms{}))
		}
		got := playGame(seed, workers, rapid.IntRange(25, 60).Draw(t, "ticks in a batch"))
		want := playGame(seed, []worker{newWorker(cohort, &OpenRooms{})}, gameTicks)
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
		w, sent := newWorker(cohort, &OpenRooms{}), rapid.Int64Range(4, 5000).Draw(t, "sent")
		m, acked, end := w.join(0, "a"), rapid.Int64Range(0, sent-4).Draw(t, "acked"), time.Duration(sent)*period
		for i := range sent {
			now := w.at(time.Duration(i) * period)
			seq, _ := m.Planned(now, now)
			m.Ticked(State{Ack: min(seq, acked), HasAck: true}, now)
		}
		m.Left(w.at(end))
		if acks := w.Flush(end).Timed[InputAck].All; acks.Count != sent-ackPatience || acks.Max != end-time.Duration(acked)*period {
			t.Fatalf("%d samples up to %s", acks.Count, acks.Max)
		}
	})
}

func TestAStallExcusesOnlyItsOwnLength(t *testing.T) {
	w := newWorker(cohort, &OpenRooms{})
	m := w.join(0, "a")
	m.Ticked(State{}, 0)
	for _, stall := range [][2]time.Duration{{100 * ms, 400 * ms}, {500 * ms, 700 * ms}} {
		w.at(stall[0])
		w.stalls.Polling(stall[1])
	}
	m.Ticked(State{}, w.at(2000*ms))
	if gaps := w.Flush(2000 * ms).Timed[Arrival]; gaps.All.Max != 2000*ms || gaps.Net.Max != 1700*ms {
		t.Errorf("the gap is %s, and %s without the longest stall", gaps.All.Max, gaps.Net.Max)
	}
}

// The worker's turns are long, and it gets to its one bot anywhere within each.
// A read then takes several states, all with the time of the last.
func TestABusyWorkerLeavesNothingForAPunctualServerToAnswerFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorker(cohort, &OpenRooms{})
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
		tally := w.Flush(turn)
		if gap, ack := tally.Timed[Arrival].Net.Max, tally.Timed[InputAck].Net.Max; gap > period || ack > period {
			t.Fatalf("a gap of %s and an ack of %s are laid on the server", gap, ack)
		}
		if best := tally.Slowest.Toward(20); best.Events > 0 && best.Miss(20) > 1 {
			t.Fatalf("a state rate of %v is laid on the server", best.PerSecond())
		}
	})
}

func TestStatesThatAFinalStallLeftUnreadAreInDoubt(t *testing.T) {
	w := newWorker(cohort, &OpenRooms{})
	m := w.join(0, "a")
	m.Ticked(State{}, 0)
	w.stalls.Polling(200 * period)
	for range 150 {
		m.Ticked(State{}, 200*period)
	}
	m.Left(200 * period)
	if rate := w.Flush(200 * period).Slowest; rate.Miss(20) <= 1 || rate.Toward(20).Miss(20) > 1 {
		t.Errorf("want a miss that the stall explains, got %+v", rate)
	}
}

func TestAStallPastAServersTimeoutsTakesTheBlameForErrors(t *testing.T) {
	for stall, own := range map[time.Duration]int64{time.Second: 0, fatalStall: 1} {
		offenders := cohort
		offenders.Offends = true
		w, totals := newWorker(offenders, &OpenRooms{}), NewTotals([]Cohort{offenders})
		m := w.join(0, "a")
		w.stalls.Polling(stall)
		m.PromiseBroken("no Close", stall)
		m.Lost("Close(idle)", "", stall)
		totals.Add(Batch{Tallies: []Tally{w.Flush(stall)}})
		if causes := totals.Tallies[0].Causes; causes[0].Own != own || causes[1].Own != own || totals.Sum().Stall.Value != stall {
			t.Errorf("after %s: %+v, and a stall of %s", stall, causes, totals.Sum().Stall.Value)
		}
	}
}

func TestCausesAreBoundedAndAllCounted(t *testing.T) {
	w := newWorker(cohort, &OpenRooms{})
	m := w.join(0, "a")
	for i := range 1000 {
		m.Violation(fmt.Sprint("cause ", i), string(slices.Repeat([]rune("é"), 1000)), 0)
	}
	tally := w.Flush(0)
	if len(tally.Causes) > maxCauses+1 || tally.Count(Violation) != 1000 || len(tally.Causes[0].Detail) > maxText+len("…") {
		t.Errorf("%d violations in %d rows", tally.Count(Violation), len(tally.Causes))
	}
}

func TestASampleAllocatesNothing(t *testing.T) {
	w := newWorker(cohort, &OpenRooms{})
	m, now := w.join(0, "a"), time.Duration(0)
	step := func() {
		now = w.at(now + period)
		seq, _ := m.Planned(now, now)
		m.Ticked(State{Tick: seq, HasTick: true, Ack: seq, HasAck: true, Work: ms}, now)
		_ = m.Record("own", ms, now)
	}
	step()
	if allocations := testing.AllocsPerRun(100, step); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
