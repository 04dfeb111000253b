package judge_test

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

var offloadSeeds = flag.Uint64("offload-seeds", 50, "how many generated servers to judge with and without bot.offload")

func TestOffloadingChangesNoVerdict(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the two runs' goroutines take a steadier order
	for seed := *firstSeed; seed < *firstSeed+*offloadSeeds; seed++ {
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			game := servergen.Generate(seed)
			play := func(offload bool) (*reports.Report, servergen.Truth) {
				game.JSON, game.Offload = true, offload
				return playOnFakeClock(t, game, func(s *scenarios.Scenario, _ *botclient.Options) { s.Seed = seed })
			}
			plain, plainTruth := play(false)
			offloaded, truth := play(true)
			// A round with chat and no states looks the same as a wrong rule, and is INVALID for that reason.
			onlyChat := plain.Verdict == reports.Fail && truth.Grade == servergen.Bad && offloaded.Verdict == reports.Invalid &&
				strings.Contains(offloaded.Findings[0], "none counted as a state")
			if onlyChat {
				t.Log("FAIL became INVALID, as a round had other messages and no state")
			} else if offloaded.Verdict != plain.Verdict {
				t.Errorf("with bot.offload: %s\nwithout: %s\nrerun: go test ./internal/judge -run Offloading -from %d -offload-seeds 1",
					describe(game, offloaded, truth), describe(game, plain, plainTruth), seed)
			}
		})
	}
}
