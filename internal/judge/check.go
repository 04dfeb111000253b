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
	finding        string // one short line on what was missed; the diagnosis says who and when
	certain        bool   // the generator cannot have caused the failure
	explainsItself bool   // the finding says why the server may not be to blame
	tooFast        bool   // a rate was nowhere too low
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
		check.Doubtful, check.TooFast, check.Worst = !o.certain, o.tooFast, o.worst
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
	all.doubtIfMisspoken(checks)
	return checks
}

func (e evidence) check(r require.Requirement, group string) result {
	check := reports.Check{Name: r.Name(), Group: group, Limit: r.LimitText()}
	if r.IsTimed() {
		check.LimitMs = display.Milliseconds(time.Duration(r.Limit))
	}
	o := e.outcome(r)
	final := e.hasFailed && !o.ok && !o.notReported && !o.explainsItself && e.isFinal(r)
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

const (
	noBotGotIn  = "No bot got in, so there was nothing to measure."
	noStateCame = "Bots got in, but no state ever arrived."
)

// noSamples fails a check. Checks that lack samples for one reason share one finding.
func (e evidence) noSamples(r require.Requirement) outcome {
	o := outcome{value: measure.NoSamples, certain: !e.cutShort && e.Joins+e.serversFault(measure.JoinFailure) > 0}
	if _, unknown := e.chiefUnknown(); unknown.Doubts > 0 || unknown.Longest.Value > e.run.Length/2 {
		o.certain = false // a simulated link may have kept the samples away
	}
	switch {
	case e.Joins == 0:
		o.finding = noBotGotIn
	case strings.HasPrefix(r.Measure, measure.CustomPrefix):
		o.finding = fmt.Sprintf("No bot recorded or counted %s, and a check without samples fails.", r.Measure)
	case e.States == 0:
		o.finding = noStateCame
	case r.Measure == measure.Arrival: // a silence would have been a sample
		o.certain, o.explainsItself, o.finding = false, true, "No bot played for long enough to see a gap between two states. Run for longer."
	default:
		o.finding = fmt.Sprintf("%s has no samples, and a check without samples fails.", r.Measure)
	}
	return o
}

// whoMissed says in a few words who missed a rule. The diagnosis and the report's Check.Worst name them.
func (e evidence) whoMissed(f cell.Finding) string {
	bots := max(e.Played+len(e.Unplayed), f.Bots)
	switch {
	case f.Bots == 0 && e.run.Rooms.Count == 1:
		return "the room"
	case f.Bots == 0:
		return fmt.Sprintf("%d of %d rooms", f.Rooms, max(f.Rooms, e.run.Rooms.Count))
	case bots == 1:
		return "the bot"
	case f.Bots == bots:
		return "all bots"
	default:
		return fmt.Sprintf("%d of %d bots", f.Bots, bots)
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
