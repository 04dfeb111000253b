package judge

import (
	"fmt"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// evidence is what one check is judged on: one cohort, or all the honest ones.
type evidence struct {
	*measure.Tally
	target    measure.Target
	bots      int
	cutShort  bool // the generator failed, so samples may be missing through no fault of the server
	isDefault bool
}

// outcome is how a check came out.
type outcome struct {
	value       string
	ok          bool
	notReported bool
	finding     string // what went wrong, when and where
	certain     bool   // the generator cannot have caused the failure
}

// judged is a check, ready for the report.
type judged struct {
	reports.Check
	finding string
	certain bool
}

func (e evidence) check(r Requirement, group string) judged {
	var o outcome
	switch {
	case e.isDefault && e.neverSupplied(r.measure):
		o = outcome{value: "not reported", notReported: true}
	case r.isTimed():
		o = e.timed(r)
	case r.measure == tickRate:
		o = e.tickRate(r)
	case r.measure == stateRate:
		o = e.stateRate(r)
	case r.measure == joined:
		o = e.joined(r)
	case r.measure == dropped:
		o = e.errors(r, measure.Drop)
	case r.measure == violations:
		o = e.errors(r, measure.Violation)
	default:
		o = e.counted(r)
	}
	check := reports.Check{Name: r.name(), Group: group, Limit: r.limitText(), Value: o.value, OK: o.ok, NotReported: o.notReported}
	if r.isTimed() {
		check.LimitMs = display.Milliseconds(time.Duration(r.limit))
	}
	return judged{Check: check, finding: o.finding, certain: o.certain}
}

// neverSupplied reports whether states arrive, but all without the field that a measure needs.
func (e evidence) neverSupplied(name string) bool {
	switch name {
	case measure.Tick:
		return e.States > 0 && e.Timed[measure.Tick].All.Count == 0
	case tickRate:
		return e.States > 0 && e.WithTick == 0
	case measure.InputAck:
		return e.States > 0 && e.WithAck == 0
	default:
		return false
	}
}

// noSamples fails a check. Checks that lack samples for one reason share one finding.
func (e evidence) noSamples(r Requirement) outcome {
	o := outcome{value: measure.NoSamples, certain: !e.cutShort && e.Joins+e.serversFault(measure.JoinFailure) > 0}
	switch {
	case e.Joins == 0:
		o.finding = "No bot got in, so there was nothing to measure."
	case strings.HasPrefix(r.measure, measure.CustomPrefix):
		o.finding = fmt.Sprintf("No bot recorded or counted %s, and a check without samples fails.", r.measure)
	case e.States == 0:
		o.finding = "Bots got in, but no state ever arrived."
	default:
		o.finding = fmt.Sprintf("%s has no samples, and a check without samples fails.", r.measure)
	}
	return o
}

// serversFault counts the errors of a kind that the generator cannot have brought about.
func (e evidence) serversFault(kind measure.Kind) (n int64) {
	for _, cause := range e.CausesOf(kind) {
		n += cause.Count - cause.Own
	}
	return n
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
