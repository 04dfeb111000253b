package reports

// This file words the head of a report, which is the same in every format: the verdict, the cause, a count of the checks,
// and then a line for each one that was missed.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// headline returns the verdict, a search's answer or, while the run goes on, how it stands.
func (r *Report) headline() (string, page.Tone) {
	isOneRun := r.Capacity == nil // a search is meant to fail some of its steps
	switch {
	case r.Capacity.hasAnswer(r.Verdict):
		return r.Capacity.headline(), page.Good
	case r.Verdict != running:
		return string(r.Verdict), r.Verdict.tone()
	case isOneRun && len(r.checksThatAre(missed, missedAsFelt)) > 0:
		return "FAILING", page.Bad
	case isOneRun && len(r.checksThatAre(doubtful))+len(r.Findings) > 0:
		return "IN DOUBT", page.Unsure
	default:
		return "RUNNING", page.Plain
	}
}

// explanation returns the paragraphs under the verdict, the cause first, and the findings to list below them.
func (r *Report) explanation() (paragraphs, findings []string) {
	if r.Capacity != nil {
		return slices.Concat([]string{r.Capacity.answer(r.Verdict)}, r.Diagnosis), r.besidesDiagnosis(r.Findings)
	}
	cause, findings := r.Diagnosis, r.besidesDiagnosis(r.Findings)
	if _, tone := r.headline(); tone == page.Unsure && len(cause) == 0 && len(findings) > 0 {
		cause, findings = findings[:1], findings[1:] // the first says why the run has no result
	}
	if tally := r.tally(); tally != "" {
		return slices.Concat(cause, []string{tally}), findings
	}
	return cause, findings
}

// notes returns what is worth knowing beside the verdict.
func (r *Report) notes() []string {
	notes := slices.Concat(r.Capacity.cost(), r.besidesDiagnosis(r.Notes))
	if r.Unknown.isNotable() && len(r.Diagnosis) == 0 { // a diagnosis names unknown time where it matters
		notes = append(notes, r.Unknown.sentence())
	}
	return notes
}

// besidesDiagnosis leaves out the sentences that the diagnosis has already said.
func (r *Report) besidesDiagnosis(sentences []string) []string {
	return slices.DeleteFunc(slices.Clone(sentences), func(s string) bool { return slices.Contains(r.Diagnosis, s) })
}

// tally counts the rows of the table of checks.
func (r *Report) tally() string {
	holding := display.Plural(len(r.checksThatAre(held)), "check") + " held"
	open := r.checksThatAre(unjudged)
	switch misses := r.misses(); {
	case r.Verdict == running && misses != "":
		return misses + " The verdict comes when the run ends."
	case r.Verdict == running:
		return "So far, " + holding + ". The verdict comes when the run ends."
	case r.Verdict == Invalid && len(r.checksThatAre(doubtful)) > 0:
		return "This run neither passes nor fails the server. " + r.doubtLegend()
	case !r.Verdict.conclusive():
		return "This run neither passes nor fails the server."
	case r.Verdict == Fail:
		return misses
	case len(open) > 0:
		sentence := fmt.Sprintf("%s, and %d could not be judged: %s.", holding, len(open), list(each(open, Check.title)))
		if slices.ContainsFunc(open, func(c Check) bool { return strings.HasPrefix(c.Name+".", "leak.") }) {
			sentence += " So this run does not rule out a leak."
		}
		return sentence
	default:
		return holding + "."
	}
}

// doubtLegend explains the table of an INVALID run, whose words are not PASS and FAIL.
func (r *Report) doubtLegend() string {
	legend := `In the table, "held" means that a check met its limit. "doubtful" means that it did not, but the server may not be at fault.`
	if slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Name == "unknown.max" }) {
		legend += " unknown.max is the longest time in which arena could not watch the server."
	}
	return legend
}

// misses says who missed which checks, and how many are doubtful. It is empty if all held.
func (r *Report) misses() string {
	soFar := ""
	if r.Verdict == running {
		soFar = " so far"
	}
	named := func(checks []Check) string {
		return display.Plural(len(checks), "check") + soFar + ": " + list(each(checks, Check.title)) + "."
	}
	var sentences []string
	own, felt, unsure := r.checksThatAre(missed), r.checksThatAre(missedAsFelt), len(r.checksThatAre(doubtful))
	switch {
	case len(own) > 0 && r.SetupInDoubt:
		sentences = append(sentences, "The run missed "+named(own))
	case len(own) > 0:
		sentences = append(sentences, "The server missed "+named(own))
	case len(felt) > 0 && unsure == 0 && len(r.checksOn(measure.StateRate)) > 0:
		sentences = append(sentences, "The server kept its pace.")
	}
	if len(felt) > 0 {
		sentences = append(sentences, "Behind their simulated network, the players missed "+named(felt))
	}
	if unsure > 0 {
		sentences = append(sentences, "arena cannot tell whether the server missed "+display.Plural(unsure, "check")+", marked doubtful.")
	}
	return strings.Join(sentences, " ")
}
