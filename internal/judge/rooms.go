package judge

import (
	"cmp"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const maxRoomsListed = 10

// rankRooms sorts the rooms, each against the target of its own cohort. The first missed of them did not keep pace.
func rankRooms(totals *measure.Totals, all *measure.Summary) (worstFirst []*measure.RoomTotal, missed int) {
	badness := map[string]float64{}
	for i, cohort := range totals.Cohorts {
		for name, room := range totals.Summaries[i].Rooms {
			badness[name] = max(badness[name], room.Badness(cohort))
		}
	}
	worstFirst = all.SortedRooms()
	slices.SortStableFunc(worstFirst, func(a, b *measure.RoomTotal) int { return cmp.Compare(badness[b.Name], badness[a.Name]) })
	for missed < len(worstFirst) && badness[worstFirst[missed].Name] > 1 {
		missed++
	}
	return worstFirst, missed
}

func listRooms(totals *measure.Totals, all *measure.Summary) reports.Rooms {
	worstFirst, missed := rankRooms(totals, all)
	rooms := reports.Rooms{Count: all.RoomCount(), Missed: all.Forgotten.Bad + missed, Worst: []reports.Room{}}
	rooms.OpenInLongestGap, rooms.SilentInLongestGap = reachOfLongestGap(totals, all)
	for _, room := range worstFirst[:min(len(worstFirst), maxRoomsListed)] {
		rooms.Worst = append(rooms.Worst, roomReport(room))
	}
	return rooms
}

// isWidespread reports whether most of the rooms that had bots at the worst room's worst moment did not keep pace.
func isWidespread(totals *measure.Totals, all *measure.Summary) bool {
	worstFirst, missed := rankRooms(totals, all)
	var open, bad int
	for i, room := range worstFirst {
		moment := worstMoment(worstFirst[0])
		if i == 0 || (room.States.From <= moment && moment <= room.States.To) {
			open++
			if i < missed {
				bad++
			}
		}
	}
	return 2*bad > open
}

// worstMoment is the middle of a room's longest sample, of the measure in which it did worst.
func worstMoment(room *measure.RoomTotal) time.Duration {
	worst := room.SamplesOf(measure.Arrival)
	for _, samples := range room.Samples {
		if samples.ShareOver() > worst.ShareOver() {
			worst = samples
		}
	}
	return worst.Longest.At + worst.Longest.Value/2
}

func roomReport(room *measure.RoomTotal) reports.Room {
	metrics := map[string]reports.RoomMetric{}
	for _, samples := range room.Samples {
		metrics[samples.Measure] = reports.RoomMetric{
			Count: samples.Count, OverLimit: samples.Over,
			MaxMs: display.Milliseconds(samples.Longest.Value), MaxAtS: samples.Longest.At.Seconds(),
		}
	}
	return reports.Room{Name: room.Name, Bots: room.Size, TickRate: room.Ticks.PerSecond(), Metrics: metrics}
}

// reachOfLongestGap counts the rooms that had bots in the middle of the run's
// longest gap, and those of them that were silent then for at least half as long.
func reachOfLongestGap(totals *measure.Totals, all *measure.Summary) (open, silent int) {
	longest := all.Timed[measure.Arrival].Longest
	middle := longest.At + longest.Value/2
	// A room remembers only its own longest gap, and of several alike that may be another.
	everyone := reachedNearlyAllBots(totals, longest)
	for _, room := range all.Rooms {
		gap := room.SamplesOf(measure.Arrival).Longest
		long := gap.Value > longest.Value/2
		switch {
		case long && gap.At <= middle && middle <= gap.At+gap.Value:
			open, silent = open+1, silent+1
		case middle < room.States.From || middle > room.States.To:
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
func reachedNearlyAllBots(totals *measure.Totals, gap measure.Maximum) bool {
	for _, step := range totals.Timeline {
		gaps := step.Timed[measure.Arrival]
		if gaps.Longest == gap && gaps.All.Count > 0 {
			share := 0.9 * step.Playing / totals.Step.Seconds() / float64(gaps.All.Count)
			return share < 1 && gaps.All.Percentile(100*(1-share)) > gap.Value/2
		}
	}
	return false
}
