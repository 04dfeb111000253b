package judge

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

const maxCausesInFinding = 3

// holdsCount takes a percentage as one of the run's bots.
func (e evidence) holdsCount(r require.Requirement, n int64) bool {
	if r.Percent {
		return r.Holds(100 * float64(n) / float64(e.bots))
	}
	return r.Holds(float64(n))
}

func (e evidence) joined(r require.Requirement) outcome {
	o := outcome{value: fmt.Sprintf("%d of %d", e.Joined, e.bots), ok: e.holdsCount(r, int64(e.Joined))}
	o.finding = fmt.Sprintf("%s bots got in%s", o.value, listCauses(e.CausesOf(measure.JoinFailure)))
	o.certain = !e.holdsCount(r, max(int64(e.Joined), int64(e.bots)-e.serversFault(measure.JoinFailure)))
	return o
}

// errors checks the count of drops or of violations.
func (e evidence) errors(r require.Requirement, kind measure.Kind) outcome {
	n := e.Count(kind)
	if n == 0 && e.Joins == 0 {
		return e.noSamples(r)
	}
	what := display.Plural(n, "connection") + " dropped"
	if kind == measure.Violation {
		what = display.Plural(n, "violation") + " of the protocol"
	}
	return outcome{
		value: strconv.FormatInt(n, 10), ok: e.holdsCount(r, n),
		finding: what + listCauses(e.CausesOf(kind)), certain: !e.holdsCount(r, e.serversFault(kind)),
	}
}

// counted checks a counter, or the number of a timed measure's samples.
func (e evidence) counted(r require.Requirement) outcome {
	n, known := e.Counters[r.Measure]
	n += e.samplesOf(r.Measure).All.Count
	known = known || (r.Measure == measure.StaleTicks && e.WithTick > 0) || (r.Measure == measure.Reconnects && e.Joins > 0)
	if n == 0 && !known {
		return e.noSamples(r)
	}
	o := outcome{value: strconv.FormatInt(n, 10), ok: r.Holds(float64(n))}
	o.finding = fmt.Sprintf("%s was %d, and must be %s.", r.Name(), n, r.LimitText())
	o.certain = r.Op.IsCeiling() || (!e.cutShort && !e.IsLate())
	return o
}

// abuse checks that the server responded to one kind of abuse as the protocol says.
func (e evidence) abuse(cohort Cohort) result {
	check := reports.Check{Name: "offender", Group: cohort.Name, Limit: cohort.Expected}
	handled, mishandled := e.Counters[measure.AbusesHandled], e.Count(measure.Violation)+e.Count(measure.JoinFailure)
	if handled+mishandled == 0 {
		finding := fmt.Sprintf("The run ended before the server had dealt with any bot of group %q, and a check without samples fails. "+
			"A silent client takes 10 s, and one that stops reading may take 40 s in a full room and longer in another.", cohort.Name)
		return outcome{value: measure.NoSamples, certain: !e.cutShort, finding: finding}.result(check)
	}
	o := outcome{value: fmt.Sprintf("%d of %d times", handled, handled+mishandled), ok: mishandled == 0}
	o.finding = fmt.Sprintf("The bots of group %q got what the protocol promises only %s%s", cohort.Name, o.value, listCauses(e.Causes))
	o.certain = e.serversFault(measure.Violation)+e.serversFault(measure.JoinFailure) > 0
	res := o.result(check)
	res.final = !o.ok && o.certain
	return res
}

// serversFault counts the errors of a kind that the generator cannot have brought about.
func (e evidence) serversFault(kind measure.Kind) (n int64) {
	for _, cause := range e.CausesOf(kind) {
		n += cause.Count - cause.Doubtful
	}
	return n
}

// listCauses ends a sentence with each cause, its count and its first case.
func listCauses(causes []measure.Cause) string {
	if len(causes) == 0 {
		return "."
	}
	var parts []string
	for _, cause := range causes[:min(len(causes), maxCausesInFinding)] {
		first := "at " + display.Moment(cause.At)
		if cause.Detail != "" {
			first += ": " + cause.Detail
		}
		parts = append(parts, fmt.Sprintf("%d × %s (first %s)", cause.Count, cause.Name, first))
	}
	if more := len(causes) - len(parts); more > 0 {
		parts = append(parts, display.Plural(more, "more cause")+" in the JSON report")
	}
	return ": " + strings.Join(parts, "; ") + "."
}
