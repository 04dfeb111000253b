package judge_test

import (
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func TestBotsInNoRoomAreExcusedOnlyWhereTheServerCannotBeFull(t *testing.T) {
	stuck := func(bots, size, room int, names servergen.Names) servergen.Game {
		return servergen.Game{Bots: bots, RoomSize: size, Names: names, Fault: fault(servergen.NeverStart, room, all, 0, forever, 0)}
	}
	played := []string{"played"}
	// The names are "0" and "1", each for two rooms whose ticks differ.
	const twoNames = `
		const usualState = readState;
		follow = (bot, status) => { if (status == "room") bot.joined("" + (bot.index >> 2)); else bot.waiting() };
		onMessage = ((usual) => (bot, line, from) => {
			readState = (words) => { const state = usualState(words); state.tick += 100 * (bot.index >> 1); return state };
			return usual(bot, line, from);
		})(onMessage);`
	runTrials(t, map[string]trial{
		"one bot beside one room":    {game: stuck(6, 5, 1, "")},
		"four beside two rooms":      {game: stuck(14, 5, 2, "")},
		"four beside one room":       {game: stuck(9, 5, 1, ""), failed: played, inDoubt: true, says: []string{"10 bots"}},
		"enough to fill a room":      {game: stuck(10, 5, 1, ""), failed: played},
		"rooms that share a name":    {game: stuck(10, 2, 4, servergen.OneName), failed: played, inDoubt: true},
		"rooms that share two names": {game: stuck(10, 2, 4, ""), hooks: twoNames, failed: played, inDoubt: true},
	})
}

func TestAPeriodMayBeCutToWholeMilliseconds(t *testing.T) {
	loop := servergen.Game{TickRate: 60, StateRate: 60, WholeMs: true}
	runTrials(t, map[string]trial{
		"by default":              {game: loop, says: []string{"whole 16ms", "59.40 to 63.10/s │ 62.50/s"}},
		"also that of the states": {game: servergen.Game{TickRate: 20, StateRate: 60, WholeMs: true}, says: []string{"whole 16ms"}},
		"but not past your own":   {game: loop, require: []string{"tick_rate <= 61"}, failed: []string{"tick_rate"}},
	})
}

func TestTheDurationIsPutOffForAQueueButNotForEver(t *testing.T) {
	for queue, want := range map[time.Duration]float64{15 * time.Second: 25, time.Minute: 40} {
		report, _ := playOnFakeClock(t, trial{game: servergen.Game{Queue: queue}}.filledIn())
		if got := report.Run.DurationS; got < want || got > want+0.5 {
			t.Errorf("with a queue of %s, the run took %v s", queue, got)
		}
	}
}

func TestFailFastLeavesAnAckThatIsAlwaysEmptyInDoubt(t *testing.T) {
	deaf := trial{game: servergen.Game{Fault: fault(servergen.Deaf, all, all, 0, forever, 0)}}.filledIn()
	report, truth := playOnFakeClock(t, deaf, func(_ *scenarios.Scenario, o *botclient.Options) { o.FailFast = true })
	if report.Verdict != reports.Invalid {
		t.Error(describe(deaf, report, truth))
	}
}

func TestARoomThatSendsOnlyAcksDoesNotPass(t *testing.T) {
	runTrials(t, map[string]trial{"beside one with ticks": {
		game:   servergen.Game{Bots: 4, Acks: servergen.AcksAlone},
		hooks:  "const usual = onMessage; onMessage = (bot, line) => bot.index >= 2 && line.startsWith('state') ? 0 : usual(bot, line);",
		failed: []string{"played"}, inDoubt: true, says: []string{"got only acks"},
	}})
}

func TestStatesWithAnOldTickAreNotSaidToBeLeftOut(t *testing.T) {
	runTrials(t, map[string]trial{"every tenth": {
		hooks: `const usual = readState;
			readState = (words) => { const state = usual(words); if (state.tick % 10 == 0) state.tick -= 2; return state };`,
		failed: []string{"state_rate", "arrival.p99"}, says: []string{"Either it leaves them out, or it sends them with the wrong tick"},
	}})
}

func TestARoomIsAsLargeAsItsBotsOfAllCohorts(t *testing.T) {
	game := trial{game: servergen.Game{Bots: 14, RoomSize: 5, Fault: fault(servergen.NeverStart, 2, all, 0, forever, 0)}}.filledIn()
	report, truth := playOnFakeClock(t, game, func(s *scenarios.Scenario, _ *botclient.Options) {
		a, b := s.Groups[0], s.Groups[0]
		a.Count, a.Name, b.Count, b.Name, b.StateRate = 7, "a", 7, "b", 20.01
		s.Groups = []scenarios.Group{a, b}
	})
	if report.Verdict != reports.Pass || report.Bots.Leftover != 4 {
		t.Error(describe(game, report, truth))
	}
}
