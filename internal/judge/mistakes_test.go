package judge_test

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

var suggestedFlags = regexp.MustCompile("add `(--[^`]+)`")

func TestGeneratedMistakesAreNamedAndTheirFlagsMendThem(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for seed := *firstSeed; seed < *firstSeed+max(1, *seeds/4); seed++ {
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			mistake := servergen.GenerateMistake(seed)
			setUp := func(s *scenarios.Scenario, _ *botclient.Options) {
				s.Seed, s.TickRate, s.StateRate, s.Groups[0].Source = seed, mistake.ExpectedTicks, mistake.ExpectedStates, mistake.Script()
			}
			report, _ := playOnFakeClock(t, mistake.Game, setUp)
			if report.Verdict != reports.Fail || len(report.Diagnosis) != 1 || !strings.Contains(report.Diagnosis[0], mistake.Says) {
				t.Fatalf("%v\nwant only %q\ngot %s: %q", mistake, mistake.Says, report.Verdict, report.Diagnosis)
			}
			if flags := suggestedFlags.FindStringSubmatch(report.Diagnosis[0]); flags != nil {
				if again, _ := playOnFakeClock(t, mistake.Game, setUp, withFlags(t, flags[1])); again.Verdict != reports.Pass {
					t.Errorf("%v\nwith %s, got %s: %q", mistake, flags[1], again.Verdict, again.Findings)
				}
			}
		})
	}
}

func withFlags(t *testing.T, flags string) change {
	return func(s *scenarios.Scenario, _ *botclient.Options) {
		set := pflag.NewFlagSet("", pflag.ContinueOnError)
		set.Float64Var(&s.TickRate, "tick-rate", s.TickRate, "")
		set.Float64Var(&s.StateRate, "state-rate", s.StateRate, "")
		if err := set.Parse(strings.Fields(flags)); err != nil {
			t.Error(err)
		}
	}
}
