package judge

import (
	"fmt"
	"slices"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// checks judges the default checks for each cohort, and the rest for all bots together.
func (r *Rules) checks(totals *measure.Totals, all evidence) (checks []judged) {
	honest := 0
	for _, cohort := range r.cohorts {
		if cohort.Promise == "" {
			honest++
		}
	}
	var promises []judged
	for i, cohort := range r.cohorts {
		own := evidence{Tally: &totals.Tallies[i], target: cohort.Target, bots: cohort.Bots, cutShort: all.cutShort, isDefault: true}
		if cohort.Promise != "" {
			promises = append(promises, own.promise(cohort))
			continue
		}
		if honest == 1 {
			cohort.Name = ""
		}
		for _, requirement := range r.paceDefaults(cohort.Target) {
			checks = append(checks, own.check(requirement, cohort.Name))
		}
	}
	overall := r.userLimits()
	if honest > 0 { // offenders are meant to be dropped
		overall = append(overall, r.botDefaults()...)
	}
	for _, requirement := range overall {
		checks = append(checks, all.check(requirement, ""))
	}
	return append(checks, promises...)
}

// decide gives the verdict, and the reasons if it is no PASS.
func decide(checks []judged, shortcomings []string, stall measure.Peak) (reports.Verdict, []string) {
	var certain, doubtful []string
	for _, c := range checks {
		switch {
		case !c.Failed() || slices.Contains(certain, c.finding):
		case c.certain:
			certain = append(certain, c.finding)
			doubtful = slices.DeleteFunc(doubtful, func(finding string) bool { return finding == c.finding })
		case !slices.Contains(doubtful, c.finding):
			doubtful = append(doubtful, c.finding)
		}
	}
	switch {
	case len(certain) > 0:
		return reports.Fail, slices.Concat(certain, doubtful, shortcomings)
	case len(shortcomings) > 0:
		return reports.Invalid, shortcomings
	case len(doubtful) > 0:
		return reports.Invalid, append([]string{fmt.Sprintf(
			"The generator's own stalls can explain every failed check. The longest took %s, %s. Give the bots a quieter machine, or use fewer.",
			display.Duration(stall.Value), where(stall.At, ""))}, doubtful...)
	case !slices.ContainsFunc(checks, func(c judged) bool { return c.OK }):
		return reports.Fail, []string{"No check had samples."}
	default:
		return reports.Pass, nil
	}
}

// shortcomings says in what ways the generator fell short, whatever the checks show.
func shortcomings(all *measure.Tally) (found []string) {
	if faults := all.CausesOf(measure.GeneratorFault); len(faults) > 0 {
		found = append(found, "The generator failed, which ended the run"+listCauses(faults))
	}
	if all.IsLate() {
		found = append(found, fmt.Sprintf(
			"The generator could not keep up: %s of its inputs went out over a period late, where 1%% may. Give it more CPU, or use fewer bots.",
			display.Share(all.LateInputs, all.Inputs)))
	}
	return found
}

// Amend adds a check that was made outside the bots, such as on the server's
// process. If it failed, the server is to blame, and finding says why.
func Amend(report *reports.Report, check reports.Check, finding string) {
	report.Checks = append(report.Checks, check)
	if !check.Failed() {
		return
	}
	report.Findings = slices.Insert(report.Findings, 0, finding)
	if report.Verdict != reports.Interrupted {
		report.Verdict = reports.Fail
	}
}
