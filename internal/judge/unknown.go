package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// mostUnknown returns the reason that ranks highest by some figure.
func mostUnknown(stats *measure.Stats, rank func(a, b measure.Unknown) int) (why measure.Reason, unknown measure.Unknown) {
	byText := func(a, b measure.Reason) int { return cmp.Compare(a.What, b.What) }
	for _, reason := range slices.SortedFunc(maps.Keys(stats.Unknown), byText) {
		if other := stats.Unknown[reason]; why.What == "" || rank(other, unknown) > 0 {
			why, unknown = reason, other
		}
	}
	return why, unknown
}

func byLongest(a, b measure.Unknown) int { return cmp.Compare(a.Longest.Value, b.Longest.Value) }

// chiefUnknown returns the reason that most likely put a check in doubt. One that may have cost a bot its seat or its play comes first.
func (e evidence) chiefUnknown() (measure.Reason, measure.Unknown) {
	return mostUnknown(e.Stats, func(a, b measure.Unknown) int {
		return cmp.Or(cmp.Compare(a.Doubts, b.Doubts), cmp.Compare(max(a.Blind, a.Longest.Value), max(b.Blind, b.Longest.Value)))
	})
}

// unknownChecks has a check, in doubt, if a stretch of unknown time was so long that a gap past the limit could hide in it.
func (r *Rules) unknownChecks(all evidence) []result {
	for i, cohort := range r.cohorts {
		limit := r.limits(cohort.Target).LongestGap
		why, unknown := mostUnknown(&all.run.Cohorts[i], byLongest)
		if longest := unknown.Longest; !cohort.abusive() && limit > 0 && longest.Value > limit {
			o := outcome{value: display.Duration(longest.Value), explainsItself: true}
			o.worst = stretch(longest.Bot, longest.Room, longest.At, longest.At+longest.Value, 0)
			o.finding = fmt.Sprintf("arena cannot tell what the server did for %s from %s, because %s. %s%s",
				o.value, display.Moment(longest.At), why.What, why.Remedy, all.dearestPart())
			check := reports.Check{Name: "unknown.max", Limit: "<= " + display.Duration(limit), LimitMs: display.Milliseconds(limit)}
			return []result{o.result(check)}
		}
	}
	return nil
}

// inputChecks has a check, in doubt, if bots that time their own inputs sent so few that the server had too light a load.
func (e evidence) inputChecks() []result {
	if 10*e.OwnInputsSent >= 9*e.OwnInputsDue {
		return nil
	}
	o := outcome{value: display.Share(e.OwnInputsSent, e.OwnInputsDue), explainsItself: true}
	o.finding = fmt.Sprintf("The load fell short: the clients sent %s of the inputs that their input rate asks for, where 90%% are needed. "+
		"Have them keep to that rate, or give their real one as input_rate in a scenario.", o.value)
	return []result{o.result(reports.Check{Name: "inputs_sent", Limit: ">= 90%"})}
}

// explainDoubt says why a run whose misses are all in doubt is INVALID.
func (e evidence) explainDoubt(checks []result) (findings []string) {
	unexplained := false
	for _, c := range checks {
		switch {
		case !c.Doubtful || slices.Contains(findings, c.finding):
		case c.explainsItself:
			findings = append(findings, c.finding)
		default:
			unexplained = true
		}
	}
	if why, unknown := e.chiefUnknown(); why.What != "" && (len(findings) == 0 || unexplained && unknown.Blind > 0) {
		findings = slices.Insert(findings, 0,
			fmt.Sprintf("The server may not be to blame for what was missed, because %s. %s%s", why.What, why.Remedy, e.dearestPart()))
	}
	return findings
}

func (e evidence) unknownReport() *reports.Unknown {
	var total time.Duration
	for _, unknown := range e.Unknown {
		total += unknown.Time
	}
	if total == 0 || e.Playing == 0 {
		return nil
	}
	why, _ := mostUnknown(e.Stats, func(a, b measure.Unknown) int { return cmp.Compare(a.Time, b.Time) })
	_, worst := mostUnknown(e.Stats, byLongest)
	return &reports.Unknown{
		Share: min(1, total.Seconds()/e.Playing), Reason: why.What,
		LongestMs: display.Milliseconds(worst.Longest.Value), AtS: worst.Longest.At.Seconds(),
	}
}
