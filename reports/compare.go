package reports

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// Comparison sets a run beside an earlier one.
type Comparison struct {
	// Regressions has a sentence for each thing that got worse.
	Regressions []string

	before, after *Report
	thresholds    Thresholds
	rows          []comparedRow
}

// Compare judges after against before. It refuses a run that is INVALID or
// INTERRUPTED, since the figures of such a run do not describe the server.
func Compare(before, after *Report, thresholds Thresholds) (*Comparison, error) {
	if !before.Verdict.conclusive() {
		return nil, fmt.Errorf("the old run is %s, so it is no baseline: compare with a run that ended in PASS or FAIL", before.Verdict)
	}
	if !after.Verdict.conclusive() {
		return nil, fmt.Errorf("the new run is %s, so its figures do not describe the server: repeat it", after.Verdict)
	}
	c := &Comparison{before: before, after: after, thresholds: thresholds}
	// Each search shows its own last good step, so only their answers can be compared.
	if c.ofSearches() {
		c.compareCapacity()
	} else {
		c.compareTimes()
		c.compareGroups()
		c.compareRates()
		c.compareServerCPU()
		c.comparePlayed()
		c.compareCounts()
		c.compareLeaks()
		c.compareTraffic()
		c.compareUnknown()
	}
	c.compareChecks()
	worsened, _ := c.splitRows()
	for _, row := range worsened {
		c.Regressions = append(c.Regressions, row.regression)
	}
	return c, nil
}

func (c *Comparison) ofSearches() bool { return c.before.Capacity != nil && c.after.Capacity != nil }

// WriteText writes the two runs' measures side by side, with ANSI colours if colour is set.
func (c *Comparison) WriteText(w io.Writer, colour bool) error {
	return c.page().WriteText(w, colour)
}

// WriteMarkdown writes the same for a CI job's summary.
func (c *Comparison) WriteMarkdown(w io.Writer) error { return c.page().WriteMarkdown(w) }

// WriteHTML writes the same with charts, on which the new run lies over the old.
func (c *Comparison) WriteHTML(w io.Writer) error {
	views := []view{{Report: c.before, prefix: "old ", before: true}, {Report: c.after, prefix: "new "}}
	worsened, _ := c.splitRows()
	first, others := chartsOf(timeCharts(views...), each(worsened, func(row comparedRow) Check { return row.of }))
	p := c.page()
	p.Sections = slices.Insert(p.Sections, 1, page.Section{Title: "What got worse, over time", Charts: first})
	p.Sections = slices.Concat(p.Sections, []page.Section{overTime(others)}, percentileCharts(views...))
	return p.WriteHTML(w)
}

func (c *Comparison) page() page.Page {
	runs := page.NewTable("lllll", "run", "started", "load", "arena", "verdict")
	for i, r := range []*Report{c.before, c.after} {
		started := r.Run.Started.UTC().Format(time.DateTime)
		runs.Add(r.Verdict.tone(), []string{"old", "new"}[i], started, r.load(), r.Run.Version, string(r.Verdict))
	}
	worsened, others := c.splitRows()
	p := page.Page{
		Title:   c.after.Run.title() + ", against " + c.before.Run.title(),
		Verdict: "NO REGRESSION", Tone: page.Good,
		Points: c.Regressions, Notes: c.caveats(),
		Subject: fmt.Sprintf("A regression is a check that now fails, or a change for the worse of over %s%% and over %s.",
			display.Number(c.thresholds.Percent), display.Duration(c.thresholds.Absolute)),
		Sections: []page.Section{
			{Title: "What got worse", Table: c.table("got worse", worsened)},
			{Title: "Side by side", Table: c.table("measure", others)},
			{Title: "The runs", Table: runs},
		},
	}
	switch {
	case len(worsened) > 0:
		p.Verdict, p.Tone = "REGRESSION", page.Bad
		p.Reasons = append(c.cause(), "The new run is worse than the old one in "+display.Plural(len(worsened), "measure")+".")
	case len(p.Notes) > 0:
		p.Tone, p.Reasons = page.Unsure, []string{"No measure that is judged got worse."}
	}
	return p
}

// cause returns the diagnosis of the new run, if only that run failed.
func (c *Comparison) cause() []string {
	if c.before.Verdict != Pass || c.after.Verdict != Fail {
		return nil
	}
	return slices.Clone(c.after.Diagnosis)
}

func (r *Report) load() string {
	if r.Capacity != nil {
		return fmt.Sprintf("steps of %s at %s Hz", seconds(r.Run.DurationS), display.Number(r.Run.TickRate))
	}
	return fmt.Sprintf("%s for %s at %s Hz", display.Plural(r.Bots.Requested, "bot"), seconds(r.Run.DurationS), display.Number(r.Run.TickRate))
}

// notLoad matches the lines of a scenario that differ between two runs of the same load.
var notLoad = regexp.MustCompile(`(?m)^(name|description|addr|seed| +network):.*\n?|^require:.*\n?( .*\n?)*`)

// caveats says what else than the server may have made the runs differ.
func (c *Comparison) caveats() []string {
	const samePlayers = 0.9
	caveats := c.loadCaveats()
	if old, now := c.before.Bots.Played, c.after.Bots.Played; len(caveats) == 0 && !c.ofSearches() && min(old, now) > 0 &&
		float64(min(old, now)) < samePlayers*float64(max(old, now)) {
		caveats = append(caveats, fmt.Sprintf("The server had different loads: %s played at once, then %d.", display.Plural(old, "bot"), now))
	}
	before, after := c.before.Run, c.after.Run
	if before.Machine.OS != after.Machine.OS || before.Machine.Arch != after.Machine.Arch || before.Machine.CPUs != after.Machine.CPUs {
		caveats = append(caveats, fmt.Sprintf("The bots ran on different machines: %s, then %s.",
			before.Machine.describe(), after.Machine.describe()))
	}
	if c.before.networks() != c.after.networks() {
		caveats = append(caveats, fmt.Sprintf("The runs simulated different networks: %s, then %s. Times that include a network are not judged.",
			c.before.networks(), c.after.networks()))
	}
	if c.before.Verdict == Fail && c.after.Verdict == Fail {
		caveats = append(caveats, "Both runs are a FAIL.")
	}
	return caveats
}

// loadCaveats says how the loads of the runs differed.
func (c *Comparison) loadCaveats() (caveats []string) {
	const sameLength = 0.25
	before, after := c.before.Run, c.after.Run
	switch {
	case c.ofSearches():
		caveats = c.searchCaveats()
	case c.before.Capacity != nil || c.after.Capacity != nil:
		caveats = append(caveats, "Only one of the runs is a search, so the other is compared with one of its steps.")
	case c.before.Bots.Requested != c.after.Bots.Requested || before.TickRate != after.TickRate ||
		math.Abs(after.DurationS-before.DurationS) > max(1, sameLength*before.DurationS):
		caveats = append(caveats, fmt.Sprintf("The runs had different loads: %s, then %s.", c.before.load(), c.after.load()))
	case before.StateRate != after.StateRate || notLoad.ReplaceAllString(before.Scenario, "") != notLoad.ReplaceAllString(after.Scenario, ""):
		caveats = append(caveats, "The runs may have had different loads: their scenarios differ.")
	}
	return caveats
}

// notStep matches the lines of a scenario that differ between two steps of the same search.
var notStep = regexp.MustCompile(`(?m)^(name|addr|seed|[ -]*count):.*\n?`)

func (c *Comparison) searchCaveats() (caveats []string) {
	before, after := c.before.Run, c.after.Run
	switch {
	case before.TickRate != after.TickRate:
		caveats = append(caveats, fmt.Sprintf("The searches asked for different tick rates: %s Hz, then %s Hz.",
			display.Number(before.TickRate), display.Number(after.TickRate)))
	case before.StateRate != after.StateRate || notStep.ReplaceAllString(before.Scenario, "") != notStep.ReplaceAllString(after.Scenario, ""):
		caveats = append(caveats, "The searches may have had different loads: their scenarios differ.")
	}
	if c.before.Capacity.isLowerBound() {
		caveats = append(caveats, "The old search did not reach the server's limit, so its answer is only a lower bound.")
	}
	if c.after.Capacity.isLowerBound() {
		caveats = append(caveats, "The new search did not reach the server's limit, so a loss of capacity could go unseen.")
	}
	return caveats
}
