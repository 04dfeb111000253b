package judge

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

func (r Requirement) holdsRate(rate measure.Rate) bool {
	if r.op == near {
		return rate.Miss(r.limit) <= 1
	}
	return r.holds(rate.PerSecond())
}

// missesForCertain gives a rate the benefit of the generator's stalls and, if that
// cut the run short, of the rounding that a whole run would have evened out.
func (e evidence) missesForCertain(r Requirement, rate measure.Rate) bool {
	best := rate.Toward(r.limit)
	if e.cutShort && best.Miss(r.limit) <= 1 {
		return false
	}
	return !r.holdsRate(best) && math.Abs(best.PerSecond()-r.limit) > 1e-6
}

// shortfall ranks rates: the one that does worst against r has the greatest.
func (r Requirement) shortfall(rate measure.Rate) float64 {
	switch {
	case r.op == near:
		return rate.Miss(r.limit)
	case r.op.isFloor():
		return -rate.PerSecond()
	case r.op.isCeiling():
		return rate.PerSecond()
	default:
		return math.Abs(rate.PerSecond() - r.limit)
	}
}

// worstRoom returns the room whose tick rate does worst against r. Its rate has no Time if there is none.
func (e evidence) worstRoom(r Requirement) (name string, worst measure.Rate) {
	for _, room := range slices.Sorted(maps.Keys(e.Rooms)) {
		rate := e.Rooms[room].TickRate(e.target)
		if rate.Time > 0 && (worst.Time == 0 || r.shortfall(rate) > r.shortfall(worst)) {
			name, worst = room, rate
		}
	}
	return name, worst
}

func (e evidence) tickRate(r Requirement) outcome {
	name, worst := e.worstRoom(r)
	if worst.Time == 0 || e.WithTick == 0 {
		return e.noSamples(r)
	}
	o := outcome{value: perSecond(worst), ok: r.holdsRate(worst)}
	if o.ok {
		return o
	}
	missed := 0
	for _, room := range e.Rooms {
		if rate := room.TickRate(e.target); rate.Time > 0 && !r.holdsRate(rate) {
			missed++
			o.certain = o.certain || e.missesForCertain(r, rate)
		}
	}
	o.finding = fmt.Sprintf("%d of %s missed the tick rate of %s. The worst ticked at %s%s, %s.",
		missed, display.Plural(len(e.Rooms), "room"), r.limitText(), o.value, inRoom(name), during(worst))
	return o
}

func (e evidence) stateRate(r Requirement) outcome {
	worst, which := e.Slowest, "slowest"
	if worst.Time == 0 || e.States == 0 {
		return e.noSamples(r)
	}
	if r.op.isCeiling() || (r.op == exactly && r.holdsRate(worst.Rate)) {
		worst, which = e.Fastest, "fastest"
	}
	o := outcome{value: perSecond(worst.Rate), ok: r.holdsRate(worst.Rate), certain: e.missesForCertain(r, worst.Rate)}
	o.finding = fmt.Sprintf("The %s bot got states at %s, where %s is required: bot %d%s, %s.",
		which, o.value, r.limitText(), worst.Bot, inRoom(worst.Room), during(worst.Rate))
	return o
}

func perSecond(rate measure.Rate) string { return fmt.Sprintf("%.2f/s", rate.PerSecond()) }

func during(rate measure.Rate) string {
	return fmt.Sprintf("from %s to %s", display.Moment(rate.From), display.Moment(rate.To))
}
