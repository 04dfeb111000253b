package judge_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/servergen"
)

type kinds = []servergen.Kind

var freezes = kinds{servergen.Freeze, servergen.Stall, servergen.Blocked, servergen.Repeat}

// claims lists what a diagnosis can say. Each is true only of some faults.
var claims = []struct {
	words string
	names kinds // the faults that it states, or lists among those that fit
	also  kinds // those of which it is true as far as it goes, though it does not name them
}{
	{words: `^A freeze`, names: freezes, also: kinds{servergen.Bursts}},
	{words: `^A reconnect left a gap`, names: freezes},
	{words: `tick did not advance|tick never changes.*simulation is stuck`, names: kinds{servergen.Repeat}},
	{words: `^Ticks take too long|One tick took|profile the tick`, names: kinds{servergen.LongTicks}},
	{words: `^The server ticks too slowly|If not, the server ticks too slowly\.`, names: kinds{servergen.Slow}},
	{words: `the server ticks too slowly and queues`, names: kinds{servergen.Slow}},
	{words: `pauses, ticks too slowly or sends in bursts`, names: append(kinds{servergen.Slow, servergen.Bursts}, freezes...)},
	{words: `pauses, ticks too slowly, sends in bursts or leaves`, names: append(kinds{servergen.Slow, servergen.Bursts, servergen.Skipped}, freezes...)},
	{words: `ticks too slowly(, or it| or) leaves states out\.`, names: kinds{servergen.Slow, servergen.Skipped}, also: kinds{servergen.Freeze}},
	{words: `or it sends those of one tick together`, names: kinds{servergen.Slow, servergen.Skipped, servergen.Bursts}},
	{words: `^States are missing|If not, the server leaves states out`, names: kinds{servergen.Skipped}, also: kinds{servergen.Freeze}},
	{words: `^The server (ticks|sends states) too fast|the server runs too fast|server sends too often`, names: kinds{servergen.Fast}},
	{words: `^States come in bursts`, names: kinds{servergen.Bursts, servergen.Stall, servergen.Blocked}},
	{words: `^States come on time, but inputs wait`, names: kinds{servergen.LateAcks, servergen.Deaf}},
	{words: `has not acknowledged a single input`, names: kinds{servergen.Deaf, servergen.LateAcks}},
	{words: `either the server held states back, or it is slow to read`, names: append(kinds{servergen.LateAcks, servergen.Deaf, servergen.Skipped, servergen.Bursts}, freezes...)},
	{words: `or for a pause of the server while they tried`, names: kinds{servergen.Blocked, servergen.Stall}},
	{words: `So does a server that freezes just then`, names: kinds{servergen.Blocked, servergen.Stall}},
	{words: `Either the server did not let the bot in`, also: kinds{servergen.Blocked, servergen.Stall}},
	{words: `^Players are kept waiting`, names: kinds{servergen.NeverStart}, also: kinds{servergen.Stall, servergen.Repeat}},
	{words: `the server is stuck\. Check what starts`, names: kinds{servergen.NeverStart, servergen.Stall, servergen.Blocked, servergen.Repeat}},
	{words: `got no game state. Either the server is stuck|Either the server sent no state`, names: freezes},
	{words: `^(A bot was|Bots were) disconnected|either the server went away, or it closed them`, names: kinds{servergen.Kick, servergen.ChatClosed}},
}

// patterns holds the words of each claim, compiled.
var patterns = func() (all []*regexp.Regexp) {
	for _, claim := range claims {
		all = append(all, regexp.MustCompile(claim.words))
	}
	return all
}()

// namesFault reports whether a diagnosis names the planted fault, alone or among others that fit, and says nothing untrue.
func namesFault(game servergen.Game, diagnosis []string) bool {
	for i, claim := range claims {
		if slices.Contains(claim.names, game.Fault.Kind) && slices.ContainsFunc(diagnosis, patterns[i].MatchString) {
			return untrueClaim(game, diagnosis) == ""
		}
	}
	return false
}

// untrueClaim returns the first paragraph that is not true of a game, if there is one. A paragraph that no claim matches counts as untrue.
func untrueClaim(game servergen.Game, diagnosis []string) string {
	for _, paragraph := range diagnosis {
		if isPlantedInTheTest(game, paragraph) {
			continue
		}
		known, holds := false, blamesOnlyWhoWasHit(game, paragraph)
		for i, claim := range claims {
			if patterns[i].MatchString(paragraph) {
				known, holds = true, holds && slices.Contains(slices.Concat(claim.names, claim.also), game.Fault.Kind)
			}
		}
		if !known || !holds {
			return paragraph
		}
	}
	return ""
}

// isPlantedInTheTest reports whether a paragraph is about a trait of the run, and not about the server's fault.
func isPlantedInTheTest(game servergen.Game, paragraph string) bool {
	return strings.HasPrefix(paragraph, "The load generator could not keep up") && game.Pause > 0 ||
		strings.Contains(paragraph, "a client exited") && game.Client.CrashAt > 0 ||
		strings.HasPrefix(paragraph, "Players are kept waiting") && 0 < game.Stay && game.Stay < game.Queue
}

var namedBot, namedRoom = regexp.MustCompile(`\bbot (\d+)`), regexp.MustCompile(`"r(\d+)\.`)

// blamesOnlyWhoWasHit reports whether the fault reached the bot and the room that a paragraph names, and as many as it says.
func blamesOnlyWhoWasHit(game servergen.Game, paragraph string) bool {
	fault := game.Fault
	hits := func(bot int) bool {
		return (fault.Room == servergen.All || fault.Room == bot/game.RoomSize) && (fault.Bot == servergen.All || fault.Bot == bot)
	}
	if match := namedBot.FindStringSubmatch(paragraph); match != nil {
		if bot, _ := strconv.Atoi(match[1]); !hits(bot) {
			return false
		}
	}
	if match := namedRoom.FindStringSubmatch(paragraph); match != nil && fault.Room != servergen.All && match[1] != strconv.Itoa(fault.Room) {
		return false
	}
	if strings.Contains(paragraph, "The other bots in that room passed") {
		missedTheFault := game.Client.Startup > 0 // as a client that starts late may
		return fault.Bot != servergen.All || missedTheFault || game.Names == servergen.OneName || game.Names == servergen.NoNames
	}
	return !strings.Contains(paragraph, "It hit all") && !strings.Contains(paragraph, "It hit both") || hits(0) && hits(game.Bots-1)
}

func TestFaultsThatWereOnceMisnamed(t *testing.T) {
	for _, seed := range []uint64{
		14353, // a skip beside unknown time
		15767, // a skip at a new map
		19312, // one slow round of two
		71110, // a fast server behind a narrow link, whose only long gaps are unknown time
		76940, // late acks, and late copies of a tick that wraps just after a reconnect
		91638, // a room's freeze that one of its bots was away for
	} {
		if o := playSeed(t, seed, servergen.Generate(seed)); !namesFault(o.game, o.report.Diagnosis) {
			t.Error(describe(o.game, o.report, o.truth))
		}
	}
	if o := playSeed(t, 839, servergen.GenerateWithClient(839)); !namesFault(o.game, o.report.Diagnosis) { // a freeze that two rounds share
		t.Error(describe(o.game, o.report, o.truth))
	}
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
