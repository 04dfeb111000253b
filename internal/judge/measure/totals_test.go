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
		totals.Add(Batch{From: now, To: now + BatchPeriod, Tallies: []Tally{{Timed: map[string]Timed{Arrival: {All: gaps}}}}})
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

func TestEndlessRoomsAreForgottenButNotTheBadOne(t *testing.T) {
	rooms := map[string]Room{"worst": {Shares: map[string]Share{Arrival: {Count: 100, Over: 6}}}}
	for i := range maxRooms {
		rooms[fmt.Sprint(i)] = Room{}
	}
	totals := NewTotals([]Cohort{cohort})
	totals.Add(Batch{Tallies: []Tally{{Rooms: rooms}}})
	kept := totals.Tallies[0].Rooms
	if kept["worst"].Badness(cohort.Target) <= 1 || len(kept) > maxRooms || len(kept)+totals.ForgottenRooms != len(rooms) {
		t.Errorf("%d rooms kept, %d forgotten, and the worst is %+v", len(kept), totals.ForgottenRooms, kept["worst"])
	}
}
