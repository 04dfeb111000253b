package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/internal/judge/counter"
	"github.com/arena/arena/internal/judge/diagnose"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
)

// explain says why a run is no PASS: the causes, and then a line for each check that was missed.
func (r *Rules) explain(report *reports.Report, all evidence, checks []result) {
	run := diagnose.Run{Report: report, Summary: all.run, Faults: all.faults(), Hints: all.hints(), Shortfalls: all.lateness()}
	for _, cohort := range r.cohorts {
		run.Cohorts = append(run.Cohorts, diagnose.Cohort{Name: cohort.Name, Target: cohort.Target})
	}
	switch {
	case len(run.Faults)+len(run.Shortfalls) > 0: // that is why any check is in doubt
		report.Findings = missedLines(slices.DeleteFunc(slices.Clone(checks), func(c result) bool { return c.Doubtful }))
	case slices.ContainsFunc(checks, func(c result) bool { return c.Failed() && !c.Doubtful }):
		report.Findings = missedLines(checks)
	case diagnose.AllIgnored(all.Stats, all.bots): // its hint is the whole reason
		report.Findings = missedLines(checks)
	case slices.ContainsFunc(checks, func(c result) bool { return c.Doubtful }):
		run.Shortfalls = all.explainDoubt(checks)
		report.Findings = missedLines(slices.DeleteFunc(slices.Clone(checks), func(c result) bool { return c.explainsItself }))
	case !slices.ContainsFunc(checks, func(c result) bool { return c.OK }):
		report.Findings = []string{"No check had samples."}
	}
	causes := diagnose.Explain(run)
	if report.Verdict != reports.Interrupted {
		report.Diagnosis, report.SetupInDoubt = causes, diagnose.DoubtsSetup(run)
	}
	if report.Verdict != reports.Fail { // the findings alone must say why a run has no result
		report.Findings = slices.Concat(causes, report.Findings)
	}
}

// missedLines has a line for each check that was missed for certain, and then for each that is in doubt.
func missedLines(checks []result) []string {
	var certain, doubtful []string
	for _, c := range checks {
		if c.Failed() && !c.Doubtful && !slices.Contains(certain, c.finding) {
			certain = append(certain, c.finding)
		}
	}
	for _, c := range checks {
		marked := "Doubtful: " + c.finding
		if c.Doubtful && !slices.Contains(certain, c.finding) && !slices.Contains(doubtful, marked) {
			doubtful = append(doubtful, marked)
		}
	}
	lines := slices.Concat(certain, doubtful)
	if slices.ContainsFunc(checks, func(c result) bool { return c.Failed() && (c.Name == measure.Joined || c.Name == measure.Played) }) {
		// The line of that check says as much.
		lines = slices.DeleteFunc(lines, func(line string) bool {
			return strings.HasSuffix(line, noBotGotIn) || strings.HasSuffix(line, noStateCame)
		})
	}
	return lines
}

func (e evidence) faults() []string {
	faults := e.CausesOf(measure.GeneratorFault)
	if len(faults) == 0 {
		return nil
	}
	return []string{"The bots themselves failed, and that ended the run" + listCauses(faults)}
}

// longStall is a stall of the generator that is worth naming.
const longStall = 250 * time.Millisecond

func (e evidence) lateness() []string {
	if !e.IsLate() {
		return nil
	}
	stalled := ""
	if stall := e.run.Stall; stall.Value > longStall {
		stalled = fmt.Sprintf(" It stalled for %s at %s.", display.Duration(stall.Value), display.Moment(stall.At))
	}
	return []string{fmt.Sprintf("The load generator could not keep up: arena sent %s of its inputs late, and the limit is 1%%.%s "+
		"Give arena more CPU or a quieter machine, or use fewer bots.%s", display.Share(e.LateInputs, e.Inputs), stalled, e.dearestPart())}
}

// hints returns what drivers have said of likely mistakes in the test.
func (e evidence) hints() (hints []string) {
	for _, hint := range slices.Sorted(maps.Keys(e.Hints)) {
		bots := display.Plural(e.Hints[hint], "bot") + " are"
		if e.Hints[hint] == 1 {
			bots = "1 bot is"
		}
		hints = append(hints, strings.ReplaceAll(hint, "{bots}", bots))
	}
	return hints
}

// dearestPart names the part of a script that took most time, if that was enough to matter.
func (e evidence) dearestPart() string {
	if len(e.Spent) == 0 {
		return ""
	}
	part := slices.MaxFunc(slices.Sorted(maps.Keys(e.Spent)), func(a, b string) int { return cmp.Compare(e.Spent[a], e.Spent[b]) })
	if e.Spent[part] < e.run.Length/10 {
		return ""
	}
	return fmt.Sprintf(" In a run of %s, %s went to %s.", display.Duration(e.run.Length), display.Duration(e.Spent[part]),
		strings.TrimSuffix(part, "."))
}

// notes says what a reader should know of a run, whatever its verdict.
func (e evidence) notes() (notes []string) {
	if e.Counting.RestartsTooOften {
		notes = append(notes, fmt.Sprintf("The server's tick restarted more than once in %s, which is no progress. "+
			"If its rounds are that short, have the script mark them with bot.waiting, or bot.joined and another room.",
			display.Duration(counter.RestartInterval)))
	}
	return slices.Concat(notes, e.roundingNotes(), e.queue.notes(), e.hints(), slices.Sorted(maps.Keys(e.Notes)))
}

// asides are further notes for a run without a diagnosis. Beside one, they would repeat it or lead away from it.
func (e evidence) asides() (notes []string) {
	counting := e.Counting
	if counting.TickBits > 0 {
		notes = append(notes, fmt.Sprintf("The server's tick wraps at %d bits, which is no fault.", counting.TickBits))
	}
	if counting.Restarts > 0 && !counting.RestartsTooOften {
		notes = append(notes, fmt.Sprintf("The server's tick restarted, as it may once in %s for a new map.",
			display.Duration(counter.RestartInterval)))
	}
	if counting.AckBits > 0 {
		notes = append(notes, fmt.Sprintf("The server's ack wraps at %d bits, which is no fault.", counting.AckBits))
	}
	if share := e.LostShare(); share > 0 {
		notes = append(notes, fmt.Sprintf("%s%% of the states never arrived, going by the ticks that are missing.", display.Number(100*share)))
	}
	return notes
}
