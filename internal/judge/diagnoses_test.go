package judge_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/servergen"
)

// wordsFor holds what a diagnosis says of each kind of fault, when it does not name who had it.
var wordsFor = map[servergen.Kind]string{
	servergen.Freeze:     "A freeze",
	servergen.Stall:      "A freeze",
	servergen.Blocked:    "A freeze",
	servergen.Repeat:     "A freeze",
	servergen.Slow:       "A slow spell|start late",
	servergen.LongTicks:  "Ticks take too long",
	servergen.Skipped:    "not every tick's state arrives|A slow spell: .* states came|States come unevenly",
	servergen.Bursts:     "States come unevenly",
	servergen.LateAcks:   "inputs wait",
	servergen.NeverStart: "kept waiting",
}

// namesFault reports whether the diagnosis names the planted fault by its kind, its room or its player, and nothing else.
func namesFault(game servergen.Game, diagnosis []string) bool {
	fault := game.Fault
	if wordsFor[fault.Kind] == "" {
		return false // an empty pattern would match anything
	}
	right := []string{wordsFor[fault.Kind]}
	if fault.Kind == servergen.Bursts && game.StateRate > game.TickRate {
		right = append(right, wordsFor[servergen.Skipped]) // states of one tick that come together count as one
	}
	if fault.Room != servergen.All {
		right = append(right, fmt.Sprintf(`bad rooms?: (only|the worst,) "r%d\.`, fault.Room))
		first := fault.Room * game.RoomSize
		for bot := first; bot < first+game.RoomSize; bot++ {
			// Where rooms cannot be told apart, a bad one is a few bad players.
			if bot == fault.Bot || (fault.Bot == servergen.All && !strings.HasPrefix(game.RoomName(0, 0), "r")) {
				right = append(right, fmt.Sprintf(`bad players?: (only|the worst,) bot %d\b`, bot))
			}
		}
	}
	pattern := regexp.MustCompile(strings.Join(right, "|"))
	return len(diagnosis) > 0 && !slices.ContainsFunc(diagnosis, func(paragraph string) bool { return !pattern.MatchString(paragraph) })
}

// diagnosable reports whether the diagnosis of a game's FAIL must name its fault.
// For other games it need not, and the tally counts how often it does.
func diagnosable(game servergen.Game) bool {
	fault := game.Fault
	freezesOneBot := wordsFor[fault.Kind] == wordsFor[servergen.Freeze] && fault.Bot != servergen.All
	// A bot that joins a blocked server sees no gap, so with churn it can look like one bad room.
	hiddenByChurn := fault.Kind == servergen.Blocked && game.Stay > 0
	return wordsFor[fault.Kind] != "" && !freezesOneBot && !hiddenByChurn && game.Client.Startup == 0 && // a late client misses how a fault began
		game.Transport == servergen.TCP && game.Undisturbed() && !game.NoTicks && game.History == 0 && !game.WholeMs
}

func TestBurstsThatMoveARateAreNamedAsBursts(t *testing.T) {
	const ms = time.Millisecond
	for _, game := range []servergen.Game{
		{Bots: 5, RoomSize: 1, Names: servergen.FreshNames, Ending: servergen.ToRedial, Round: 5781 * ms,
			Fault: fault(servergen.Bursts, all, all, 717*ms, forever, 0.88)},
		{Bots: 10, RoomSize: 2, Names: servergen.OneName, Ending: servergen.ToNextMap, Round: 7200 * ms, Stay: 5624 * ms, Echo: 3,
			Fault: fault(servergen.Bursts, all, all, 0, forever, 0.64)},
	} {
		game.Duration, game.TickRate, game.StateRate, game.Jitter = 9545*ms, 20, 10, 0.25
		if report, truth := playOnFakeClock(t, game); !namesFault(game, report.Diagnosis) {
			t.Error(describe(game, report, truth))
		}
	}
}
