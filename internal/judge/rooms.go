package judge

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const maxRoomsListed = 10

// listRooms ranks the rooms, each against the target of its own cohort.
func (r *Rules) listRooms(totals *measure.Totals, all *measure.Tally) reports.Rooms {
	badness := map[string]float64{}
	for i, cohort := range r.cohorts {
		gapLimit := r.gapLimit(cohort.Target)
		for name, room := range totals.Tallies[i].Rooms {
			gap := float64(room.Shares[measure.Arrival].Peak.Value)
			badness[name] = max(badness[name], room.Badness(cohort.Target), gap/gapLimit)
		}
	}
	worstFirst := slices.SortedFunc(maps.Keys(all.Rooms), func(a, b string) int {
		return cmp.Or(cmp.Compare(badness[b], badness[a]), cmp.Compare(a, b))
	})

	rooms := reports.Rooms{Count: len(worstFirst) + totals.ForgottenRooms, Worst: []reports.Room{}}
	rooms.OpenInLongestGap, rooms.SilentInLongestGap = reachOfLongestGap(totals, all)
	for i, name := range worstFirst {
		if badness[name] > 1 {
			rooms.Missed++
		}
		if i < maxRoomsListed {
			rooms.Worst = append(rooms.Worst, roomReport(name, all.Rooms[name]))
		}
	}
	return rooms
}

// gapLimit returns the limit on arrival.max, which is infinite if there is none.
func (r *Rules) gapLimit(target measure.Target) float64 {
	for _, limit := range slices.Concat(r.paceDefaults(target), r.user) {
		if limit.measure == measure.Arrival && limit.stat == statMax && limit.op.isCeiling() {
			return limit.limit
		}
	}
	return math.Inf(1)
}

func roomReport(name string, room measure.Room) reports.Room {
	metrics := map[string]reports.RoomMetric{}
	for measured, share := range room.Shares {
		metrics[measured] = reports.RoomMetric{
			Count: share.Count, OverLimit: share.Over, MaxMs: display.Milliseconds(share.Peak.Value), MaxAtS: share.Peak.At.Seconds(),
		}
	}
	return reports.Room{Name: name, TickRate: room.Ticks.PerSecond(), Metrics: metrics}
}

// reachOfLongestGap counts the rooms that had bots in the middle of the run's
// longest gap, and those of them that were silent then for at least half as long.
func reachOfLongestGap(totals *measure.Totals, all *measure.Tally) (open, silent int) {
	longest := all.Timed[measure.Arrival].Peak
	middle := longest.At + longest.Value/2
	// A room remembers only its own longest gap, and of several alike that may be another.
	everyone := reachedNearlyAllBots(totals, longest)
	for _, room := range all.Rooms {
		gap := room.Shares[measure.Arrival].Peak
		long := gap.Value > longest.Value/2
		switch {
		case long && gap.At <= middle && middle <= gap.At+gap.Value:
			open, silent = open+1, silent+1
		case room.Ticks.Time > 0 && (middle < room.Ticks.From || middle > room.Ticks.To):
		case long && everyone:
			open, silent = open+1, silent+1
		default:
			open++
		}
	}
	return open, silent
}

// reachedNearlyAllBots reports whether, in the step of the timeline in which a gap
// ended, nine bots in ten had a gap of over half its length.
func reachedNearlyAllBots(totals *measure.Totals, gap measure.Peak) bool {
	for _, step := range totals.Timeline {
		if gaps := step.Timed[measure.Arrival]; gaps.Peak == gap && gaps.All.Count > 0 {
			share := 0.9 * step.Playing / totals.Step.Seconds() / float64(gaps.All.Count)
			return share < 1 && gaps.All.Percentile(100*(1-share)) > gap.Value/2
		}
	}
	return false
}
