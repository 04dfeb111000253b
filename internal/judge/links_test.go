package judge_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// The oracle sees what the server sent, and knows nothing of the link.
func TestASimulatedLinkFailsNoHealthyServerAndHidesNoFault(t *testing.T) {
	counts := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds/5; seed++ {
		game, link := servergen.GenerateBehindLink(seed)
		report, truth := playOnFakeClock(t, game, failFastIfFaultless(game), func(s *scenarios.Scenario, _ *botclient.Options) {
			if err := s.Groups[0].Network.UnmarshalText([]byte(link.Network)); err != nil {
				t.Error(err)
			}
			s.Seed, s.Addr = seed, link.Scheme+"://127.0.0.1:7777"
		})
		counts[fmt.Sprint(truth.Grade, " ", report.Verdict)]++
		// Only a lost hello or welcome, or what might have been a game's start, may leave a run without a verdict.
		lostStart := link.Scheme == "udp" && report.Bots.Joined < game.Bots || link.Scheme == "kcp2k" && game.Fault.Kind == servergen.NeverStart
		blamesLink := report.Verdict == reports.Invalid && lostStart && strings.HasPrefix(report.Findings[0], "A link that arena simulates")
		switch {
		case blamesLink:
		case truth.Grade == servergen.Healthy && report.Verdict != reports.Pass,
			truth.Grade == servergen.Bad && report.Verdict != reports.Fail,
			game.Fault.Kind == servergen.None && report.Verdict == reports.Fail:
			t.Errorf("seed %d, behind %+v: %s", seed, link, describe(game, report, truth))
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		t.Log(outcome, counts[outcome])
	}
}
