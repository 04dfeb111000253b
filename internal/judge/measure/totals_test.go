package measure

import (
	"fmt"
	"runtime"
	"testing"
	"time"
)

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestADayKeepsEverySampleInFlatMemory(t *testing.T) {
	const day = 24 * time.Hour
	totals, gaps := NewTotals([]Cohort{cohort}), distributionOf(49*ms, 50*ms, 51*ms)
	var afterAnHour int64
	for now := time.Duration(0); now < day; now += BatchPeriod {
		totals.Add(Batch{From: now, To: now + BatchPeriod, Stats: []Stats{{Timed: map[string]Timed{Arrival: {All: gaps}}}}})
		if len(totals.Timeline) > maxIntervals {
			t.Fatalf("%d intervals after %s", len(totals.Timeline), now)
		}
		if now == time.Hour {
			afterAnHour = liveHeap()
		}
	}
	if growth := liveHeap() - afterAnHour; growth > 200<<10 {
		t.Errorf("the heap grew by %d bytes", growth)
	}
	var inTimeline int64
	for _, interval := range totals.Timeline {
		inTimeline += interval.Timed[Arrival].All.Count
	}
	if want := 3 * int64(day/BatchPeriod); inTimeline != want || totals.Sum().Timed[Arrival].All.Count != want {
		t.Errorf("%d samples on the timeline, want %d", inTimeline, want)
	}
}

func TestEndlessRoomsAreForgottenButNotTheBadOnes(t *testing.T) {
	const rooms = 20_000
	totals := NewTotals([]Cohort{cohort})
	for i := range rooms {
		now := time.Duration(i) * 100 * ms
		room := Room{Name: fmt.Sprint(i), Ticks: Rate{Events: 20, Time: time.Second, From: now, To: now + time.Second}}
		room.States = room.Ticks
		switch i {
		case 5:
			room.Samples = []Samples{{Measure: Arrival, Count: 100, Over: 6}}
		case 6:
			room.Ticks.Events = 19.9
		}
		totals.Add(Batch{From: now, To: now, Stats: []Stats{{}}, Rooms: []Room{room}})
	}
	sum := totals.Sum()
	if sum.Rooms["5"] == nil || sum.Rooms["6"] == nil || len(sum.Rooms) > 2*maxClosedRooms || sum.RoomCount() != rooms {
		t.Errorf("%d of %d rooms kept, with %+v and %+v", len(sum.Rooms), sum.RoomCount(), sum.Rooms["5"], sum.Rooms["6"])
	}
}

func TestAMeasureTakesMemoryOnlyForWhatItHolds(t *testing.T) {
	before := liveHeap()
	l := newLoop(cohort)
	m := l.join(0, "a")
	for i := range maxCustomNames {
		_ = m.Record(fmt.Sprint("m", i), time.Duration(i)*ms, 0)
	}
	if size := liveHeap() - before; size > 200<<10 || l.end(0).Timed["custom.m31"].All.Max != 31*ms {
		t.Errorf("%d measures of one sample take %d bytes", maxCustomNames, size)
	}
}
