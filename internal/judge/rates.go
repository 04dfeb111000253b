package judge

import (
	"fmt"
	"math"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/display"
)

func holdsRate(r require.Requirement, pace measure.Pace) bool {
	if r.Op == require.Near {
		return pace.Miss(r.Limit) <= 1
	}
	return r.Holds(pace.PerSecond())
}

// missesForCertain gives a pace the benefit of the generator's stalls and, if
// the run was cut short, of the jitter that a whole run would have evened out.
func (e evidence) missesForCertain(r require.Requirement, pace measure.Pace) bool {
	best := pace.Toward(r.Limit)
	if e.cutShort && best.Miss(r.Limit) <= 1 {
		return false
	}
	return !holdsRate(r, best) && math.Abs(best.PerSecond()-r.Limit) > 1e-6
}

// worstRoom returns the tick rate of the room that does worst against r.
func (e evidence) worstRoom(r require.Requirement) measure.Pace {
	slowest, fastest := e.ExtremeRooms(e.target)
	switch {
	case r.Op.IsFloor():
		return slowest
	case r.Op.IsCeiling(), fastest.Miss(r.Limit) > slowest.Miss(r.Limit):
		return fastest
	default:
		return slowest
	}
}

func (e evidence) tickRate(r require.Requirement) outcome {
	worst := e.worstRoom(r)
	if !worst.Watched() || e.WithTick == 0 {
		return e.noSamples(r)
	}
	o := outcome{value: perSecond(worst), ok: holdsRate(r, worst)}
	if !o.ok {
		missed := 0
		for _, room := range e.Rooms {
			pace := room.TickPace(e.target)
			if pace.Watched() && !holdsRate(r, pace) {
				missed++
				o.certain = o.certain || e.missesForCertain(r, pace)
			}
		}
		o.finding = fmt.Sprintf("%d of %s missed the tick rate of %s. The worst ticked at %s%s, %s.",
			missed, display.Plural(e.RoomCount(), "room"), r.LimitText(), o.value, inRoom(worst.Room), during(worst.From, worst.To))
		o.worst = stretch(worst.Bot, worst.Room, worst.From, worst.To, 0)
	}
	e.addSlowParts(r, e.TickPaces, "saw ticks", &o)
	return o.unlessTooShort(r, worst, e.TickPaces.Overall)
}

func (e evidence) stateRate(r require.Requirement) outcome {
	paces := e.StatePaces
	worst, which := paces.Slowest, "slowest"
	if !worst.Watched() || e.States == 0 {
		return e.noSamples(r)
	}
	switch {
	case r.Op.IsCeiling(), r.Op == require.Exactly && holdsRate(r, worst):
		worst, which = paces.Fastest, "fastest"
	case r.Op.IsFloor() && paces.Overall.Watched() && !worst.Under(r.Limit):
		worst = paces.Overall // a floor has no tolerance, and one short round's figure is not that exact
	}
	o := outcome{value: perSecond(worst), ok: holdsRate(r, worst), certain: e.missesForCertain(r, worst)}
	if !o.ok {
		o.finding = fmt.Sprintf("The %s bot got states at %s, where %s is required: %s, %s.",
			which, o.value, r.LimitText(), who(worst.Bot, worst.Room), during(worst.From, worst.To))
		o.worst = stretch(worst.Bot, worst.Room, worst.From, worst.To, 0)
	}
	e.addSlowParts(r, paces, "got states", &o)
	return o.unlessTooShort(r, worst, paces.Overall)
}

// unlessTooShort does not pass a rate that is far off, and holds only because two events are much in so short a time.
// If that was one short round among others, the rate over all of a bot's play stands in for it.
func (o outcome) unlessTooShort(r require.Requirement, worst, overall measure.Pace) outcome {
	isFarOff := func(p measure.Pace) bool { return math.Abs(p.PerSecond()-r.Limit) > measure.WindowTolerance*r.Limit }
	switch {
	case !o.ok || r.Op != require.Near || !isFarOff(worst):
		return o
	case isFarOff(overall):
		return outcome{value: "too short to tell", notReported: true}
	default:
		return outcome{value: perSecond(overall), ok: true}
	}
}

// addSlowParts keeps a slow spell from hiding in a long run, and a slow server from hiding in short rounds or among rooms of one name.
func (e evidence) addSlowParts(r require.Requirement, paces measure.Paces, verb string, o *outcome) {
	if !setsLeastRate(r) {
		return
	}
	if slump := paces.Slump; slump.Watched() {
		part := outcome{value: perSecond(slump.Pace) + " for " + display.Duration(measure.Window), certain: slump.Certain}
		part.finding = fmt.Sprintf("%s must stay within 10%% of %s/s for any %s, and fell to %s %s, for %s%s.",
			r.Measure, display.Number(r.Limit), display.Duration(measure.Window), perSecond(slump.Pace),
			during(slump.From, slump.To), who(slump.Bot, slump.Room), alike(slump.Bot, slump.Bots))
		part.worst = stretch(slump.Bot, slump.Room, slump.From, slump.To, slump.Bots)
		part.worst.Rate = new(slump.PerSecond())
		o.addPart(part)
	}
	if overall := paces.Overall; overall.Under(r.Limit) {
		o.addPart(outcome{
			value:   perSecond(overall) + " for one bot",
			certain: overall.Toward(r.Limit).Under(r.Limit),
			worst:   stretch(overall.Bot, overall.Room, overall.From, overall.To, 0),
			finding: fmt.Sprintf("Over all its play, %s, %s %s at %s, where %s is required.",
				during(overall.From, overall.To), who(overall.Bot, overall.Room), verb, perSecond(overall), r.LimitText()),
		})
	}
}

// alike says how many bots shared a fault with the one that is named.
func alike(bot, bots int) string {
	if bot == measure.WholeRoom || bots <= 1 {
		return ""
	}
	return fmt.Sprintf(", the worst of %d such bots", bots)
}

func perSecond(pace measure.Pace) string { return fmt.Sprintf("%.2f/s", pace.PerSecond()) }
