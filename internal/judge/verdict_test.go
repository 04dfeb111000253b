package judge

import (
	"slices"
	"testing"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/reports"
)

func TestOnlyChecksThatHoldMakeAPassAndOnlyTheServerAFail(t *testing.T) {
	held, unreported := judged{Check: reports.Check{OK: true}}, judged{Check: reports.Check{NotReported: true}}
	certain, doubtful := judged{finding: "missed", certain: true}, judged{finding: "missed"}
	for name, c := range map[string]struct {
		checks       []judged
		shortcomings []string
		want         reports.Verdict
	}{
		"all that was reported held":     {[]judged{held, unreported}, nil, reports.Pass},
		"nothing was reported":           {[]judged{unreported}, nil, reports.Fail},
		"all held, for a late generator": {[]judged{held}, []string{"late"}, reports.Invalid},
		"a stall explains the miss":      {[]judged{held, doubtful}, nil, reports.Invalid},
		"it explains one of two alike":   {[]judged{doubtful, certain}, nil, reports.Fail},
		"both sides fell short":          {[]judged{certain}, []string{"late"}, reports.Fail},
	} {
		verdict, findings := decide(c.checks, c.shortcomings, measure.Peak{})
		if verdict != c.want || (verdict == reports.Pass) != (findings == nil) || len(slices.Compact(slices.Clone(findings))) != len(findings) {
			t.Errorf("%s: %s, %q", name, verdict, findings)
		}
	}
}

func TestOverOnePercentOfLateInputsIsAShortcoming(t *testing.T) {
	for late, want := range map[int64]int{10: 0, 11: 1} {
		if found := shortcomings(&measure.Tally{Inputs: 1000, LateInputs: late}); len(found) != want {
			t.Errorf("%d of 1000: %q", late, found)
		}
	}
}

func TestARateFromARunCutShortGetsItsRounding(t *testing.T) {
	floor, _ := Parse("state_rate >= 19.9")
	for events, want := range map[int64]bool{19: false, 10: true} {
		second := measure.Period(1)
		tally := &measure.Tally{States: events, Slowest: measure.BotRate{Rate: measure.Rate{Events: events, Time: second, Span: second}}}
		if got := (evidence{Tally: tally, cutShort: true}).check(floor, ""); got.OK || got.certain != want {
			t.Errorf("%d states in a second: %+v", events, got)
		}
	}
}
