package judge

import (
	"slices"
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/reports"
)

func TestOnlyChecksThatHoldMakeAPassAndOnlyTheServerAFail(t *testing.T) {
	held, unreported := result{Check: reports.Check{OK: true}}, result{Check: reports.Check{NotReported: true}}
	certain, doubtful := result{finding: "missed"}, result{Check: reports.Check{Doubtful: true}, finding: "missed"}
	for name, c := range map[string]struct {
		checks     []result
		lateInputs int64 // of 1,000
		want       reports.Verdict
	}{
		"all that was reported held":     {[]result{held, unreported}, 10, reports.Pass},
		"nothing was reported":           {[]result{unreported}, 0, reports.Fail},
		"all held, for a late generator": {[]result{held}, 11, reports.Invalid},
		"a stall explains the miss":      {[]result{held, doubtful}, 0, reports.Invalid},
		"it explains one of two alike":   {[]result{doubtful, certain}, 0, reports.Fail},
		"both sides fell short":          {[]result{certain}, 11, reports.Fail},
	} {
		report := &reports.Report{Generator: reports.Generator{Inputs: 1000, LateInputs: c.lateInputs}}
		for _, check := range c.checks {
			report.Checks = append(report.Checks, check.Check)
		}
		e := evidence{Stats: &measure.Stats{Inputs: 1000, LateInputs: c.lateInputs}, run: &tally.Summary{}}
		report.Verdict = Decide(report, false)
		new(Rules).explain(report, e, c.checks)
		verdict, findings := report.Verdict, report.Findings
		if verdict != c.want || (verdict == reports.Pass) != (findings == nil) || len(slices.Compact(slices.Clone(findings))) != len(findings) {
			t.Errorf("%s: %s, %q", name, verdict, findings)
		}
	}
}

func TestAMissWithTheWrongFramingIsNotTheServers(t *testing.T) {
	for cause, want := range map[string]reports.Verdict{measure.WrongFraming: reports.Invalid, "the script threw": reports.Fail} {
		e := evidence{Stats: &measure.Stats{}}
		e.AddCause(measure.Cause{Kind: measure.GeneratorFault, Name: cause, Count: 1})
		checks := []result{{finding: "Gaps were long."}}
		e.doubtIfMisspoken(checks)
		if got := Decide(&reports.Report{Checks: []reports.Check{checks[0].Check}}, false); got != want {
			t.Errorf("%s: got %s, want %s", cause, got, want)
		}
	}
}

func TestADoubtfulFindingIsMarkedBesideACertainOne(t *testing.T) {
	checks := []result{{Check: reports.Check{Doubtful: true}, finding: "Gaps were long."}, {finding: "Ticks were long."}}
	got := missedLines(checks)
	if !slices.Equal(got, []string{"Ticks were long.", "Doubtful: Gaps were long."}) {
		t.Errorf("got %q", got)
	}
}

func TestAmendDecidesAgain(t *testing.T) {
	for before, want := range map[reports.Verdict]reports.Verdict{
		reports.Pass: reports.Fail, reports.Invalid: reports.Fail, reports.Interrupted: reports.Interrupted,
	} {
		report := &reports.Report{Verdict: before}
		Amend(report, reports.Check{Name: "leak"}, "It leaks.")
		if report.Verdict != want || report.Findings[0] != "It leaks." {
			t.Errorf("%s became %s: %q", before, report.Verdict, report.Findings)
		}
	}
}

func TestARateFromARunCutShortGetsItsJitter(t *testing.T) {
	floor, _ := require.Parse("state_rate >= 19.9")
	for events, certain := range map[float64]bool{19: false, 10: true} {
		rate, stats := cell.Rate{Came: events, Known: events, Time: time.Second}, &measure.Stats{States: int64(events)}
		limits := cell.Limits{cell.States: {Target: 20, Least: 19.9, Most: 100, PerState: 1, Own: true}}
		stats.Whole = limits.JudgeWhole(&cell.Cell{Rates: [2]cell.Rate{cell.States: rate}}, cell.Whole{RunLength: time.Second})
		if got := (evidence{Stats: stats, run: &tally.Summary{}, cutShort: true}).check(floor, ""); got.OK || got.Doubtful == certain {
			t.Errorf("%v states in a second: %+v", events, got)
		}
	}
}
