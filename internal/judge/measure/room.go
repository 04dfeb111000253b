package measure

import (
	"slices"
	"time"
)

// Room is what one loop's bots saw of one room since the loop's last batch.
type Room struct {
	Cohort        int
	Name          string
	Ticks, States Rate
	Paused        time.Duration // the part of Ticks.Time in gaps that the user allows
	Samples       []Samples
	TickLog       TickLog
}

// room is a Room that a recorder is filling.
type room struct {
	Room
	bots int
	// recent spares the log most of the ticks that several of this loop's bots see.
	recent [4]sighting
	logged int
}

func (r *Recorder) enter(name string) *room {
	if r.rooms[name] == nil {
		r.rooms[name] = &room{Room: Room{Name: name}}
	}
	r.rooms[name].bots++
	return r.rooms[name]
}

func (r *room) log(seen sighting) {
	if slices.ContainsFunc(r.recent[:], seen.sameTick) {
		return
	}
	r.recent[r.logged%len(r.recent)] = seen
	r.logged++
	r.TickLog.add(seen)
}

// take returns the figures since the last call, and keeps its buffers.
func (r *room) take() Room {
	taken := r.Room
	taken.Samples, taken.TickLog = nil, TickLog{Steps: slices.Clone(r.TickLog.Steps)}
	for _, samples := range r.Samples {
		if samples.Count > 0 {
			taken.Samples = append(taken.Samples, samples)
		}
	}
	clear(r.Samples)
	r.Room = Room{Name: r.Name, Samples: r.Samples, TickLog: TickLog{Steps: r.TickLog.Steps[:0]}}
	return taken
}
