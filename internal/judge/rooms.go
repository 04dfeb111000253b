package judge

import (
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

func (e evidence) listRooms() reports.Rooms {
	all := e.run.Rooms
	rooms := reports.Rooms{Count: all.Count, Missed: all.Missed, Worst: []reports.Room{}}
	rooms.OpenInLongestGap, rooms.SilentInLongestGap = e.reachOfLongestGap()
	for _, room := range all.Ranked[:min(len(all.Ranked), tally.WorstRooms)] {
		rooms.Worst = append(rooms.Worst, roomReport(room))
	}
	return rooms
}

func wasOpen(room *tally.Room, moment time.Duration) bool {
	return room.Whole.From <= moment && moment <= room.Whole.To
}

func roomReport(room *tally.Room) reports.Room {
	metrics := map[string]reports.RoomMetric{}
	for _, samples := range room.Samples {
		samples = room.SamplesOf(samples.Measure)
		metrics[samples.Measure] = reports.RoomMetric{
			Count: int64(samples.Late.Count), OverLimit: int64(samples.Late.Over),
			MaxMs: display.Milliseconds(samples.Longest.Value), MaxAtS: samples.Longest.At.Seconds(),
		}
	}
	return reports.Room{Name: room.Name, Bots: room.Size, TickRate: room.TickRate(), Metrics: metrics}
}

// reachOfLongestGap counts the rooms that had bots in the middle of the run's
// longest gap, and those of them that were silent then for at least half as long.
func (e evidence) reachOfLongestGap() (open, silent int) {
	longest := e.Timed[measure.Arrival].Longest
	middle := longest.At + longest.Value/2
	// A room remembers only its own longest gap, and of several alike that may be another.
	everyone := e.reachedNearlyAllBots(longest)
	for _, room := range e.run.Rooms.Ranked {
		gap := room.SamplesOf(measure.Arrival).Longest
		long := gap.Value > longest.Value/2
		switch {
		case long && gap.At <= middle && middle <= gap.At+gap.Value:
			open, silent = open+1, silent+1
		case !wasOpen(room, middle):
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
func (e evidence) reachedNearlyAllBots(gap measure.Maximum) bool {
	for _, step := range e.run.Timeline {
		gaps := step.Timed[measure.Arrival]
		if gaps.Longest == gap && gaps.All.Count > 0 {
			share := 0.9 * step.Playing / e.run.Step.Seconds() / float64(gaps.All.Count)
			return share < 1 && gaps.All.Percentile(100*(1-share)) > gap.Value/2
		}
	}
	return false
}
