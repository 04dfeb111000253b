package judge

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/judge/tally"
)

func TestWhichRequirementsStand(t *testing.T) {
	for given, want := range map[string]string{
		"":                                   "arrival.p99 <= 75ms, arrival.max <= 250ms",
		"arrival.p99<60ms":                   "arrival.max <= 250ms, arrival.p99 < 60ms",
		"arrival.p99<60ms; arrival.p99<90ms": "arrival.max <= 250ms, arrival.p99 < 90ms",
		"arrival.p90<60ms":                   "arrival.p99 <= 75ms, arrival.max <= 250ms, arrival.p90 < 60ms",
		"arrival.p99>10ms":                   "arrival.p99 <= 75ms, arrival.max <= 250ms, arrival.p99 > 10ms",
		"arrival.max off":                    "arrival.p99 <= 75ms",
		"arrival.p90<60ms; arrival off":      "",
		"arrival off; arrival.max<1s":        "arrival.max < 1s",
		"custom.arrival off":                 "arrival.p99 <= 75ms, arrival.max <= 250ms",
	} {
		rules, err := NewRules(nil, strings.FieldsFunc(given, func(r rune) bool { return r == ';' }))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, r := range slices.Concat(rules.paceDefaults(measure.Target{TickRate: 60, StateRate: 20}), rules.userLimits()) {
			if r.Measure == measure.Arrival {
				got = append(got, r.Name()+" "+r.LimitText())
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q leaves %q", given, got)
		}
	}
}

func TestTheLimitsOnPartsOfARunFollowTheUsers(t *testing.T) {
	const ms = time.Millisecond
	rules, err := NewRules(nil,
		[]string{"tick_rate >= 15", "state_rate <= 21", "arrival.p99 <= 90ms", "arrival.max <= 2s", "input_ack off", "wait.p90 < 4s"})
	if err != nil {
		t.Fatal(err)
	}
	want := measure.Limits{
		P99: map[string]time.Duration{measure.Arrival: 90 * ms, measure.Tick: 25 * ms}, LongestGap: 2000 * ms, Pause: 2000 * ms, Wait: 4000 * ms,
		Rates: cell.Limits{{Target: 20, Least: 15, Most: math.Inf(1), PerState: 1, Own: true}, {Target: 20, Most: 21, PerState: 1, Own: true}},
	}
	if got := rules.limits(measure.Target{TickRate: 20, StateRate: 20}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestNoRequirementHoldsOnARunInWhichNothingHappened(t *testing.T) {
	requirements := []string{
		"tick_rate >= 0", "state_rate <= 99", "played >= 0", "dropped == 0", "violations == 0",
		"stale_ticks == 0", "reconnects == 0", "custom.errors == 0",
	}
	for _, name := range measure.TimedNames {
		requirements = append(requirements, name+".p99 < 1s", name+".max < 1s", name+".count >= 0")
	}
	for _, text := range requirements {
		r, err := require.Parse(text)
		if nothing := (evidence{Stats: &measure.Stats{}, run: &tally.Summary{}, bots: 1}); err != nil || !nothing.check(r, "").Failed() {
			t.Errorf("%s holds without samples: %v", text, err)
		}
	}
}
