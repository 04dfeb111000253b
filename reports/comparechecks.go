package reports

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

// farWorse is how many times further a failing check must miss its limit than before, to be a regression.
const farWorse = 2

// counts returns what a run counted, by the name of its check. More is not always worse, so only checks judge these.
func (r *Report) counts() map[string]int64 {
	counts := map[string]int64{"joined": int64(r.Bots.Joined), "dropped": int64(r.Bots.Dropped), "violations": 0}
	for _, cause := range r.Errors {
		if cause.Kind == "violation" {
			counts["violations"] += cause.Count
		}
	}
	maps.Copy(counts, r.Counters)
	return counts
}

func (c *Comparison) compareCounts() {
	before, after := c.before.counts(), c.after.counts()
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		c.show(name, float64(before[name]), float64(after[name]), display.Number)
	}
}

// played returns the most bots that played at once. An older report does not say.
func (r *Report) played() (bots int, known bool) {
	return r.Bots.Played, r.Bots.Played > 0 || r.Rates[measure.StateRate].Mean == 0
}

func (c *Comparison) comparePlayed() {
	before, oldKnown := c.before.played()
	after, newKnown := c.after.played()
	switch {
	case before+after == 0:
	case !oldKnown:
		c.add(playedAtOnce, "not measured", whole(after))
	case !newKnown:
		c.add(playedAtOnce, whole(before), "not measured")
	default:
		c.show(playedAtOnce, float64(before), float64(after), display.Number)
	}
}

const playedAtOnce = "played at once"

func (c *Comparison) compareLeaks() {
	if c.after.Watch == nil || c.after.Watch.ToS == 0 {
		return
	}
	for _, after := range c.after.Watch.Trends {
		name, perHour := "leak."+after.Name, func(v float64) string { return after.word(v) + "/h" }
		before, watched := c.before.trend(after.Name)
		if watched && c.before.Watch.ToS > 0 {
			c.show(name, before.PerHour, after.PerHour, perHour)
		} else {
			c.add(name, "not measured", perHour(after.PerHour))
		}
	}
}

// compareChecks finds the checks that fail now and did not before, however small the change, and those that fail far worse.
func (c *Comparison) compareChecks() {
	for _, check := range c.after.Checks {
		var old Check
		if i := slices.IndexFunc(c.before.Checks, func(old Check) bool { return old.title() == check.title() }); i >= 0 {
			old = c.before.Checks[i]
		}
		rule, isMiss, wasMiss := "check: "+check.Limit, c.after.outcome(check).isMiss(), old.Name != "" && old.blamesServer()
		switch row := c.rowOf(check); {
		case isMiss && !wasMiss:
			c.worsenCheck(old, check, rule, fmt.Sprintf("%s now fails: %s, limit %s.", check.title(), check.Value, check.Limit))
		case isMiss && c.isFarWorse(old, check):
			c.worsenCheck(old, check, rule+", missed by over twice as much",
				fmt.Sprintf("%s fails far worse: %s, where it was %s.", check.title(), check.Value, old.Value))
		case row == nil || row.result != notJudged:
		case isMiss:
			row.rule, row.result = rule, stillFails
		case check.OK && wasMiss:
			row.rule, row.result = rule, better
		case check.OK:
			row.rule, row.result = rule, within
		}
	}
	if worsened, _ := c.splitRows(); len(worsened) == 0 && c.before.Verdict == Pass && c.after.Verdict == Fail {
		c.add("verdict", string(Pass), string(Fail)).worsen("must stay PASS", "The verdict went from PASS to FAIL.")
	}
}

// worsenCheck marks the row of a check, and gives it the check's own words, which also name a part of the run that failed.
func (c *Comparison) worsenCheck(before, after Check, rule, sentence string) {
	row := c.rowOf(after)
	if row == nil {
		row = c.add(after.Name, none, none)
	}
	row.of, row.old, row.new = after, cmp.Or(before.Value, row.old), after.Value
	row.worsen(rule, sentence)
}

// isFarWorse compares two failures of one check. The change must also pass the thresholds, and for a count be more than chance.
func (c *Comparison) isFarWorse(before, after Check) bool {
	const fewest = 5
	oldMiss, old, oldKnown := before.miss()
	newMiss, now, newKnown := after.miss()
	if !oldKnown || !newKnown || old.unit != now.unit {
		return oldKnown && !newKnown && after.Value == measure.NoSamples
	}
	least := old.value * c.thresholds.Percent / 100
	switch {
	case after.isShare():
		least = fewest
	case now.unit == "ms":
		least = max(least, display.Milliseconds(c.thresholds.Absolute))
	case now.unit == "" && !strings.Contains(after.Value, "/s"):
		least = max(least, fewest)
	}
	return newMiss > farWorse*oldMiss && newMiss-oldMiss >= least
}

// isShare reports whether a check's value reads like "17 of 20".
func (c Check) isShare() bool { return shareOf.MatchString(c.Value) }

var shareOf = regexp.MustCompile(`^[0-9]+ of ([0-9]+)`)

// miss returns how far a failed check's value lies from its limit. A leak's limit is 0, and a share's is the whole.
func (c Check) miss() (distance float64, value quantity, known bool) {
	value, known = quantityOf(c.Value)
	limit, _ := quantityOf(c.Limit)
	if match := shareOf.FindStringSubmatch(c.Value); match != nil && c.Name != "leak.scrapes" {
		limit, _ = quantityOf(match[1])
	}
	if limit.unit != value.unit {
		limit.value = 0
	}
	return math.Abs(value.value - limit.value), value, known
}
