package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge/counter"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// findings says why a run is no PASS. It keeps what the server missed for certain apart from what the generator may have caused.
func (e evidence) findings(checks []result) []string {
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
	shortcomings := e.shortcomings()
	switch {
	case len(certain) > 0:
		return slices.Concat(certain, doubtful, shortcomings)
	case len(shortcomings) > 0:
		return shortcomings
	case len(doubtful) > 0:
		return e.explainDoubt(checks)
	case !slices.ContainsFunc(checks, func(c result) bool { return c.OK }):
		return []string{"No check had samples."}
	default:
		return nil
	}
}

// shortcomings says in what ways the generator fell short, whatever the checks show.
func (e evidence) shortcomings() (found []string) {
	if faults := e.CausesOf(measure.GeneratorFault); len(faults) > 0 {
		found = append(found, "The generator failed, which ended the run"+listCauses(faults))
	}
	if e.IsLate() {
		found = append(found, fmt.Sprintf(
			"The generator could not keep up: %s of its inputs went out over a period late, where 1%% may. Give it more CPU, or use fewer bots.%s",
			display.Share(e.LateInputs, e.Inputs), e.dearestPart()))
	}
	return found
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
	counting := e.Counting
	if counting.TickBits > 0 {
		notes = append(notes, fmt.Sprintf("The server's tick wraps at %d bits, which is no fault.", counting.TickBits))
	}
	interval := display.Duration(counter.RestartInterval)
	switch {
	case counting.RestartsTooOften:
		notes = append(notes, fmt.Sprintf("The server's tick restarted more than once in %s, which is no progress. "+
			"If its rounds are that short, have the script mark them with bot.waiting, or bot.joined and another room.", interval))
	case counting.Restarts > 0:
		notes = append(notes, fmt.Sprintf("The server's tick restarted, as it may once in %s for a new map.", interval))
	}
	if counting.AckBits > 0 {
		notes = append(notes, fmt.Sprintf("The server's ack wraps at %d bits, which is no fault.", counting.AckBits))
	}
	if share := e.LostShare(); share > 0 {
		notes = append(notes,
			fmt.Sprintf("%s%% of the states were lost on their way, going by the ticks that are missing.", display.Number(100*share)))
	}
	notes = slices.Concat(notes, e.roundingNotes(), e.queue.notes())
	for _, hint := range slices.Sorted(maps.Keys(e.Hints)) {
		bots := display.Plural(e.Hints[hint], "bot") + " are"
		if e.Hints[hint] == 1 {
			bots = "1 bot is"
		}
		notes = append(notes, strings.ReplaceAll(hint, "{bots}", bots))
	}
	return notes
}
