package measure

import (
	"math"
	"slices"
	"time"
)

const (
	windowSeconds = int(Window / time.Second)
	keptSeconds   = windowSeconds + 3 // the batches of one second do not all come at once
)

// RoomTotal adds up all that the bots saw of one room.
type RoomTotal struct {
	Name          string
	Ticks, States Rate
	Samples       []Samples
	Span          time.Duration // for which the room had a bot in play
	Size          int           // the most bots that played at once

	slumped bool
	recent  *recentSeconds // nil once the room has closed
}

type recentSeconds struct {
	heard   time.Duration
	seconds [keptSeconds]roomSecond
	ticks   countedTicks
}

// roomSecond is one second of one room, from all loops.
type roomSecond struct {
	number        int
	ticks, states Rate
	stall         time.Duration // the generator's longest
}

// span is how much of the second the room had a bot in play.
func (s *roomSecond) span() time.Duration { return min(s.states.Time, s.states.To-s.states.From) }

// SamplesOf returns the room's part of a timed measure.
func (r *RoomTotal) SamplesOf(measure string) Samples {
	if i := r.indexOf(measure); i >= 0 {
		return r.Samples[i]
	}
	return Samples{}
}

func (r *RoomTotal) indexOf(measure string) int {
	return slices.IndexFunc(r.Samples, func(s Samples) bool { return s.Measure == measure })
}

func (r *RoomTotal) addFigures(ticks, states Rate, samples ...Samples) {
	r.Ticks.merge(ticks)
	r.States.merge(states)
	for _, part := range samples {
		if i := r.indexOf(part.Measure); i >= 0 {
			r.Samples[i].merge(part)
		} else if part.Count > 0 {
			r.Samples = append(r.Samples, part)
		}
	}
}

func (r *RoomTotal) merge(other *RoomTotal) {
	r.addFigures(other.Ticks, other.States, other.Samples...)
	r.Span = max(r.Span, other.Span)
	r.Size = max(r.Size, other.Size)
}

// add takes one loop's figures, turns its tick log into samples, and judges the window that ends with them.
func (r *RoomTotal) add(part *Room, batch *Batch, cohort Cohort, tickTimes *series) Slump {
	if r.recent == nil {
		r.recent = &recentSeconds{}
	}
	r.recent.heard = max(r.recent.heard, batch.To)
	r.addFigures(part.Ticks, part.States, part.Samples...)
	r.countTicks(part, batch.Worker, cohort, tickTimes)

	number := int(batch.From / time.Second)
	second := &r.recent.seconds[number%keptSeconds]
	if second.number > number {
		return Slump{} // too late for a window, but each of its bots has windows of its own
	}
	if second.number < number {
		*second = roomSecond{number: number}
	}
	before := second.span()
	second.states.merge(part.States)
	second.ticks.merge(part.Ticks)
	second.ticks.Time -= part.Paused
	second.stall = max(second.stall, batch.Stall.Value)
	r.Span += second.span() - before
	if second.states.Events > 0 && second.span() > 0 {
		r.Size = max(r.Size, int(math.Round(float64(second.states.Time)/float64(second.span()))))
	}
	slump := r.slumpEndingIn(number, cohort)
	r.slumped = r.slumped || slump.Watched()
	return slump
}

func (r *RoomTotal) countTicks(part *Room, worker int, cohort Cohort, tickTimes *series) {
	var counted Samples
	for seen := range part.TickLog.all() {
		if r.recent.ticks == nil {
			r.recent.ticks = newCountedTicks(cohort)
		}
		if r.recent.ticks.isNew(seen, worker) {
			tickTimes.add(seen.sample(), r.Name)
			counted.add(seen.sample(), tickTimes, r.Name)
		}
	}
	r.addFigures(Rate{}, Rate{}, counted)
}

// slumpEndingIn judges the room's ticks through a Window, even if none of its bots stayed that long.
// Each second weighs the same, however many bots saw it.
func (r *RoomTotal) slumpEndingIn(last int, cohort Cohort) Slump {
	var window Rate
	for number := last - windowSeconds + 1; number <= last; number++ {
		if number < 0 {
			return Slump{}
		}
		second := &r.recent.seconds[number%keptSeconds]
		if second.number != number || second.ticks.Time <= 0 {
			return Slump{}
		}
		span := min(second.span(), second.ticks.Time)
		window.merge(Rate{Events: second.ticks.PerSecond() * span.Seconds(), Time: span, From: second.ticks.From, To: second.ticks.To})
		window.Uncertainty = max(window.Uncertainty, second.stall)
	}
	if window.Time < Window*9/10 {
		return Slump{}
	}
	slump, _ := slumpOf(Pace{Rate: window, Bot: WholeRoom, Room: r.Name}, cohort.Limits.TickRate, cohort.ticksPerState())
	return slump
}

// TickPace is the room's tick rate over its whole time.
func (r *RoomTotal) TickPace(target Target) Pace {
	// Ticks are seen a state at a time, so the jitter of one state must not fail a short room.
	ticks := max(toleratedEvents, target.ticksPerState())
	return Pace{Rate: r.Ticks, Tolerance: toleranceOf(target.TickRate, ticks, r.Span), Bot: WholeRoom, Room: r.Name}
}

// Badness ranks rooms. A room above 1 fails a check.
func (r *RoomTotal) Badness(cohort Cohort) (badness float64) {
	pace, limits := r.TickPace(cohort.Target), cohort.Limits
	switch {
	case !pace.Watched() || limits.TickRate == 0:
	case limits.TickRate == cohort.TickRate:
		badness = pace.Miss(cohort.TickRate)
	default:
		badness = max(0, 1+(limits.TickRate-pace.PerSecond())/pace.Tolerance)
	}
	if r.slumped {
		badness = max(badness, 2)
	}
	for _, samples := range r.Samples {
		badness = max(badness, samples.ShareOver()/MaxShareOver)
	}
	if limits.LongestGap > 0 {
		badness = max(badness, float64(r.SamplesOf(Arrival).Longest.Value)/float64(limits.LongestGap))
	}
	return badness
}
