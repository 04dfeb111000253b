package tally

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

var (
	twenty = cell.Band{Target: 20, Least: 20, Most: 20, PerState: 1}
	cohort = measure.Cohort{Target: measure.Target{TickRate: 20, StateRate: 20}, Limits: measure.Limits{Rates: cell.Limits{twenty, twenty}}}
)

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestADayKeepsEverySampleInFlatMemory(t *testing.T) {
	const day = 24 * time.Hour
	series := measure.NewSeries(measure.Arrival, cohort.Limits)
	for gap := range time.Duration(3) {
		series.Add(measure.NewSample(0, (49+gap)*time.Millisecond, 0), "")
	}
	totals, gaps := New([]measure.Cohort{cohort}), series.Take().All
	var afterAnHour int64
	for now := time.Duration(0); now < day; now += measure.BatchPeriod {
		totals.Add(measure.Batch{From: now, To: now + measure.BatchPeriod, Stats: []measure.Stats{{Timed: map[string]measure.Timed{measure.Arrival: {All: gaps}}}}})
		if len(totals.timeline) > maxIntervals {
			t.Fatalf("%d intervals after %s", len(totals.timeline), now)
		}
		if now == time.Hour {
			afterAnHour = liveHeap()
		}
	}
	if growth := liveHeap() - afterAnHour; growth > 200<<10 {
		t.Errorf("the heap grew by %d bytes", growth)
	}
	var inTimeline int64
	for _, interval := range totals.timeline {
		inTimeline += interval.Timed[measure.Arrival].All.Count
	}
	if want := 3 * int64(day/measure.BatchPeriod); inTimeline != want || totals.Summary().All.Timed[measure.Arrival].All.Count != want {
		t.Errorf("%d samples on the timeline, want %d", inTimeline, want)
	}
}

func TestEndlessRoomsAreGivenUpButNotTheirFaults(t *testing.T) {
	const rooms, perSecond = 120_000, 1000
	totals := New([]measure.Cohort{cohort})
	var early int64
	for i := 0; i < rooms; i += perSecond {
		now := time.Duration(i/perSecond) * time.Second
		batch := measure.Batch{From: now, To: now + time.Second, Stats: []measure.Stats{{}}}
		for number := i; number < i+perSecond; number++ {
			rate := cell.Rate{Came: 20, Known: 20, Time: time.Second}
			room := measure.Room{Name: fmt.Sprint(number), Bots: 2, Play: cell.Cell{Rates: [2]cell.Rate{rate, rate}, Span: cell.Span{From: now, To: batch.To}}}
			if number == 5 {
				room.Play.Rates[cell.Ticks] = cell.Rate{Came: 10, Known: 10, Time: time.Second}
			}
			batch.Rooms = append(batch.Rooms, room)
		}
		totals.Add(batch)
		if i == rooms/10 {
			early = liveHeap()
		}
	}
	growth, run := liveHeap()-early, totals.Summary()
	slow := run.All.Whole[cell.Slow(cell.Ticks)]
	if run.Rooms.Count != rooms || run.Rooms.Missed != 1 || run.Rooms.Ranked[0].Name != "5" || slow.Room != "5" || slow.Grade != cell.Missed || growth > 1<<20 {
		t.Errorf("%d rooms, of which %d missed: %+v; the heap grew by %d bytes", run.Rooms.Count, run.Rooms.Missed, slow, growth)
	}
}
