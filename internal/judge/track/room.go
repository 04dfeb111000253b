package track

import (
	"math"
	"slices"

	"github.com/arena/arena/internal/judge/measure"
)

// room is a measure.Room that a recorder is filling.
type room struct {
	measure.Room
	bots, players int
	// recent holds the ticks that were logged last, so that a tick that several bots see is mostly logged once.
	recent [4]measure.TickTime
	logged int
	// origin is the room's tick number extrapolated back to time 0, from the first bot that closed this second.
	origin    float64
	hasOrigin bool
}

func (r *Recorder) enter(name string) *room {
	if r.rooms[name] == nil {
		r.rooms[name] = &room{Room: measure.Room{Name: name}}
	}
	r.rooms[name].bots++
	return r.rooms[name]
}

func (r *room) log(t measure.TickTime) {
	if slices.ContainsFunc(r.recent[:], func(other measure.TickTime) bool { return other.Tick == t.Tick && other.Work == t.Work }) {
		return
	}
	r.recent[r.logged%len(r.recent)] = t
	r.logged++
	r.TickLog.Add(t)
}

// compareTick detects different rooms that share one name: their bots see tick numbers that are over three states apart.
func (r *room) compareTick(m *Meter) {
	const apart = 3 // states
	ticks, rates := &m.round.ticks, m.recorder.rates
	if !ticks.Started() {
		return
	}
	tick, at := ticks.Newest()
	origin := float64(tick) - at.Seconds()*rates.TickRate
	if !r.hasOrigin {
		r.origin, r.hasOrigin = origin, true
	}
	r.Shared = r.Shared || math.Abs(origin-r.origin) > apart*rates.PerState()
}

// take returns the figures since the last call, and keeps its buffers.
func (r *room) take() measure.Room {
	taken := r.Room
	taken.Samples, taken.TickLog = nil, measure.TickLog{Steps: slices.Clone(r.TickLog.Steps)}
	for _, samples := range r.Samples {
		if samples.Late.Count > 0 {
			taken.Samples = append(taken.Samples, samples)
		}
	}
	clear(r.Samples)
	r.Room = measure.Room{Name: r.Name, Bots: r.players, Samples: r.Samples, TickLog: measure.TickLog{Steps: r.TickLog.Steps[:0]}}
	r.hasOrigin = false
	return taken
}
