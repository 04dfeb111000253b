package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// evidence is what one check is judged on: one cohort, or all the honest ones.
type evidence struct {
	*measure.Stats
	run       *tally.Summary
	target    measure.Target
	bots      int
	queue     queue
	cutShort  bool // the run ended early, so samples may be missing through no fault of the server
	hasFailed bool // and that was because its failure was known
	isDefault bool
}

// outcome is how a check came out.
type outcome struct {
	value          string
	limit          string // as it was applied, where that differs from the requirement
	ok             bool
	notReported    bool
	finding        string // what went wrong, when and where
	certain        bool   // the generator cannot have caused the failure
	explainsItself bool   // the finding says why the server may not be to blame
	worst          *reports.Stretch
}

// addPart takes the outcome of the same check on the worst part of the run. A doubtful finding gives way to a certain one.
func (o *outcome) addPart(part outcome) {
	if part.worst != nil && (o.worst == nil || o.worst.Bots == 0) {
		o.worst = part.worst
	}
	switch {
	case o.ok:
		o.ok, o.finding, o.certain = false, part.finding, part.certain
		o.value += ", but " + part.value
	case part.certain && !o.certain:
		o.finding, o.certain = part.finding, true
	case part.certain && o.worst == part.worst: // it adds who, and when
		o.finding += " " + part.finding
	}
}

// result is a check, ready for the report, with the finding of its failure.
type result struct {
	reports.Check
	finding        string
	explainsItself bool
	final          bool // no later sample could undo the failure
}

func (o outcome) result(check reports.Check) result {
	check.Value, check.Limit, check.OK, check.NotReported = o.value, cmp.Or(o.limit, check.Limit), o.ok, o.notReported
	if check.Failed() {
		check.Doubtful, check.Worst = !o.certain, o.worst
	}
	return result{Check: check, finding: o.finding, explainsItself: o.explainsItself}
}

// checks judges the default checks of pace for each cohort, and the rest for all bots together.
func (r *Rules) checks(all evidence) (checks []result) {
	honest := slices.DeleteFunc(slices.Clone(r.cohorts), Cohort.abusive)
	var abuses []result
	for i, cohort := range r.cohorts {
		own := all
		own.Stats, own.target, own.bots, own.isDefault = &all.run.Cohorts[i], cohort.Target, cohort.Bots, true
		if cohort.abusive() {
			abuses = append(abuses, own.abuse(cohort))
			continue
		}
		if len(honest) == 1 {
			cohort.Name = ""
		}
		for _, requirement := range r.paceDefaults(cohort.Target) {
			checks = append(checks, own.check(requirement, cohort.Name))
		}
	}
	overall := r.userLimits()
	if all.queue.waits.All.Count > 0 {
		overall = append(overall, r.waitDefaults()...)
	}
	if len(honest) > 0 { // abusive bots are meant to be dropped
		overall = append(overall, r.botDefaults()...)
	}
	for _, requirement := range overall {
		if r.isFelt(requirement) {
			checks = append(checks, r.feltChecks(requirement, all)...)
			continue
		}
		check := all.check(requirement, "")
		check.Felt = r.includesNetwork(requirement)
		checks = append(checks, check)
	}
	checks = slices.Concat(checks, r.unknownChecks(all), all.inputChecks(), abuses)
	all.doubtIfMisread(checks)
	return checks
}

func (e evidence) check(r require.Requirement, group string) result {
	check := reports.Check{Name: r.Name(), Group: group, Limit: r.LimitText()}
	if r.IsTimed() {
		check.LimitMs = display.Milliseconds(time.Duration(r.Limit))
	}
	o := e.outcome(r)
	final := e.hasFailed && !o.ok && !o.notReported && e.isFinal(r)
	o.certain = o.certain || final
	res := o.result(check)
	res.final = final
	return res
}

func (e evidence) outcome(r require.Requirement) outcome {
	switch {
	case e.alwaysEmpty(r.Measure) != "":
		return outcome{value: "always empty", explainsItself: true, finding: fmt.Sprintf(
			"The bots pass on %s with each state, and it never had a value, so %s cannot be judged. "+
				"Check that the server sends it by that name. If it has none, add --require '%[2]s off'.", e.alwaysEmpty(r.Measure), r.Measure)}
	case e.isDefault && e.neverSupplied(r.Measure):
		return outcome{value: "not reported", notReported: true}
	case r.IsTimed():
		return e.timed(r)
	case r.IsTraffic():
		return e.traffic(r)
	}
	switch r.Measure {
	case measure.TickRate:
		return e.rate(r, cell.Ticks)
	case measure.StateRate:
		return e.rate(r, cell.States)
	case measure.Joined:
		return e.joined(r)
	case measure.Played:
		return e.played(r)
	case measure.Dropped:
		return e.errors(r, measure.Drop)
	case measure.Violations:
		return e.errors(r, measure.Violation)
	default:
		return e.counted(r)
	}
}

// alwaysEmpty names the field that a measure needs, if the bots looked for it in states and never found a value.
func (e evidence) alwaysEmpty(name string) (field string) {
	switch {
	case name == measure.TickRate && e.EmptyTicks > 0 && e.WithTick == 0:
		return "tick"
	case name == measure.InputAck && e.EmptyAcks > 0 && e.WithAck == 0:
		return "ack"
	default:
		return ""
	}
}

// neverSupplied reports whether states arrive, but all without the field that a measure needs.
func (e evidence) neverSupplied(name string) bool {
	switch name {
	case measure.Tick:
		return e.States > 0 && e.Timed[measure.Tick].All.Count == 0
	case measure.TickRate:
		return e.States > 0 && e.WithTick == 0
	case measure.InputAck:
		return e.States > 0 && e.WithAck == 0
	default:
		return false
	}
}

// noSamples fails a check. Checks that lack samples for one reason share one finding.
func (e evidence) noSamples(r require.Requirement) outcome {
	o := outcome{value: measure.NoSamples, certain: !e.cutShort && e.Joins+e.serversFault(measure.JoinFailure) > 0}
	if _, unknown := e.chiefUnknown(); unknown.Doubts > 0 || unknown.Longest.Value > e.run.Length/2 {
		o.certain = false // a simulated link may have kept the samples away
	}
	switch {
	case e.Joins == 0:
		o.finding = "No bot got in, so there was nothing to measure."
	case strings.HasPrefix(r.Measure, measure.CustomPrefix):
		o.finding = fmt.Sprintf("No bot recorded or counted %s, and a check without samples fails.", r.Measure)
	case e.States == 0:
		o.finding = "Bots got in, but no state ever arrived."
	case r.Measure == measure.Arrival: // a silence would have been a sample
		o.certain, o.explainsItself, o.finding = false, true, "No bot played for long enough to see a gap between two states. Run for longer."
	default:
		o.finding = fmt.Sprintf("%s has no samples, and a check without samples fails.", r.Measure)
	}
	return o
}

// where words a moment and a room, as in "at 4.2s in room "a"".
func where(at time.Duration, room string) string {
	return "at " + display.Moment(at) + inRoom(room)
}

func inRoom(room string) string {
	if room == "" {
		return ""
	}
	return fmt.Sprintf(" in room %q", room)
}

// who names a bot in its room, or a whole room.
func who(bot int, room string) string {
	switch {
	case bot != cell.WholeRoom:
		return fmt.Sprintf("bot %d%s", bot, inRoom(room))
	case room == "":
		return "the room"
	default:
		return fmt.Sprintf("room %q", room)
	}
}

func during(from, to time.Duration) string {
	return fmt.Sprintf("from %s to %s", display.Moment(from), display.Moment(to))
}

// whoMissed names the worst bot or room of a finding, and says how many more there were.
func whoMissed(f cell.Finding) string {
	switch {
	case f.Bot == cell.WholeRoom && f.Rooms > 1:
		return fmt.Sprintf("%s, the worst of %d such rooms", who(f.Bot, f.Room), f.Rooms)
	case f.Bot != cell.WholeRoom && f.Bots > 1:
		return fmt.Sprintf("%s, the worst of %d such bots", who(f.Bot, f.Room), f.Bots)
	default:
		return who(f.Bot, f.Room)
	}
}

func stretchOf(f cell.Finding) *reports.Stretch { return stretch(f.Bot, f.Room, f.From, f.To, f.Bots) }

// stretch describes a part of the run for the report. bots is 0 where their number is not known.
func stretch(bot int, room string, from, to time.Duration, bots int) *reports.Stretch {
	s := &reports.Stretch{Room: room, FromS: from.Seconds(), ToS: to.Seconds(), Bots: bots}
	if bot != cell.WholeRoom {
		s.Bot = &bot
	}
	return s
}
