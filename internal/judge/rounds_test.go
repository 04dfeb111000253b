package judge_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// after returns a hook that runs some code once, so long after a bot's first session began.
func after(delay time.Duration, code string) string {
	return fmt.Sprintf(`
		const begun = {};
		function onInput(bot, seq) {
			bot.send("" + seq);
			begun[bot.index] ??= bot.after(%d, () => { %s }) ?? true;
		}`, delay.Milliseconds(), code)
}

func TestRoundsHideNoFault(t *testing.T) {
	frozen := servergen.Game{Fault: fault(servergen.Freeze, all, all, 3*time.Second, 3400*time.Millisecond, 0)}
	deaf := servergen.Game{Fault: fault(servergen.LateAcks, all, all, 2*time.Second, 3500*time.Millisecond, 0)}
	onlyGaps := []string{"tick_rate off", "state_rate off", "input_ack off"}
	trials := map[string]trial{
		"a gap runs on into the next room": {
			game: frozen, hooks: after(3200*time.Millisecond, "bot.joined('next')"), require: onlyGaps, failed: []string{"arrival.max"},
		},
	}
	for _, call := range []string{"bot.waiting(); bot.joined('next')", "bot.finished()", "bot.joined('next')"} {
		hooks := after(3350*time.Millisecond, call)
		trials["the open gap at "+call] = trial{game: frozen, hooks: hooks, require: onlyGaps, failed: []string{"arrival.max"}}
		trials["overdue inputs at "+call] = trial{game: deaf, hooks: hooks, failed: []string{"input_ack.p99"}}
	}
	runTrials(t, trials)
}

func TestWaits(t *testing.T) {
	never := func(room int) servergen.Fault { return fault(servergen.NeverStart, room, all, 0, forever, 0) }
	runTrials(t, map[string]trial{
		"a queue is no gap": {game: servergen.Game{Duration: 20 * time.Second, Queue: 15 * time.Second},
			says: []string{"wait.max │ <= 30s │ 15"}},
		"but it has a limit": {
			game: servergen.Game{Duration: 40 * time.Second, Queue: 31 * time.Second}, failed: []string{"wait.max"}, says: []string{"kept waiting"},
		},
		"a wait runs on through finished and a repeated waiting": {
			game:    servergen.Game{Queue: 6 * time.Second},
			hooks:   "\nconst first = onMessage; onMessage = (bot, line) => { first(bot, line); if (line == 'wait' && performance.now() < 3500) bot.after(1000, () => { bot.waiting(); bot.finished(); }); };",
			require: []string{"wait.max <= 5s"}, failed: []string{"wait.max"},
		},
		"a room that never starts": {game: servergen.Game{Bots: 6, Fault: never(1)}, failed: []string{"played"},
			says: []string{"4 of 6", "bot 2"}},
		"even if its bots come and go": {
			game: servergen.Game{Bots: 50, RoomSize: 25, Stay: 2 * time.Second, Fault: never(1)}, failed: []string{"played"},
			says: []string{"25 of 50"},
		},
		"with state_rate off": {game: servergen.Game{Bots: 6, Fault: never(1)}, require: []string{"state_rate off"}},
		"one bot too many": {
			game: servergen.Game{Duration: 40 * time.Second, Bots: 5, Fault: never(2)}, says: []string{"too few to fill a room of 2: bot 4"},
		},
		"but not if rooms have no names": {game: servergen.Game{Bots: 5, Names: servergen.NoNames, Fault: never(2)}, failed: []string{"played"}},
		"a bot whose every round is over at once": {
			game:   servergen.Game{Bots: 4},
			hooks:  "\nconst usual = onMessage; onMessage = (bot, line) => { usual(bot, line); if (bot.index == 3) bot.finished(); };",
			failed: []string{"played"}, says: []string{"never received a game state, such as bot 3"},
		},
		"bots that came too late": {
			game:   servergen.Game{Bots: 4, Fault: never(1)},
			stages: []scenarios.Stage{{Duration: time.Second, Count: 2}, {Duration: time.Second, Count: 4}},
			says:   []string{"too late to play: bot 2, bot 3"},
		},
	})
}

func TestAClosedConnection(t *testing.T) {
	closing := servergen.Game{Ending: servergen.ToRedial, Round: 4 * time.Second}
	atTheEnd := servergen.Game{Ending: servergen.ToRedial, Round: 9900 * time.Millisecond}
	runTrials(t, map[string]trial{
		"is no drop if the bot connects again": {game: closing, require: []string{"reconnects == 4"}},
		"even as the run ends": {
			game: atTheEnd, hooks: "\nfunction onClose(bot) { bot.waiting(); bot.after(2000, () => dial(bot)); }",
			require: []string{"reconnects == 2"},
		},
		"is one if it does not": {
			game: atTheEnd, hooks: "\nfunction onClose(bot) { bot.waiting(); }", failed: []string{"dropped"},
			says: []string{"did not connect again within 10 s"},
		},
		"finished before getting in is a failed join": {
			game:   servergen.Game{Bots: 4},
			hooks:  "\nconst usual = onMessage; onMessage = (bot, line) => bot.index == 3 ? bot.finished() : usual(bot, line);",
			failed: []string{"joined"}, says: []string{"finished before it got in"},
		},
	})
}

// A healthy server may time out a bot behind a very slow link, or one that arena has left silent.
func TestTheGapAfterADropIsAsDoubtfulAsTheDrop(t *testing.T) {
	kick := fault(servergen.Kick, all, 0, 8*time.Second, forever, 0)
	for name, c := range map[string]struct {
		game servergen.Game
		want reports.Verdict
	}{
		"a fair link": {servergen.Game{Fault: kick, Link: servergen.Link{Delay: 50 * time.Millisecond, Kbit: 1000}}, reports.Fail},
		"a slow link": {servergen.Game{Fault: kick, Link: servergen.Link{Delay: 600 * time.Millisecond, Kbit: 1000}}, reports.Invalid},
		"a stall":     {servergen.Game{Fault: kick, PauseAt: 2 * time.Second, Pause: 5500 * time.Millisecond}, reports.Invalid},
	} {
		for _, failFast := range []bool{false, true} {
			game := trial{game: c.game}.filledIn()
			report, truth := playOnFakeClock(t, game, func(s *scenarios.Scenario, o *botclient.Options) {
				s.Groups[0].Source, o.FailFast = s.Groups[0].Source+"\nfunction onClose() {}", failFast
				s.JoinTimeout = 30 * time.Second // longer than arena remembers a stall or a slow link
			})
			if report.Verdict != c.want {
				t.Errorf("%s, fail-fast %t: %s", name, failFast, describe(game, report, truth))
			}
		}
	}
}

func TestFailFastSeesAWaitThatIsStillOpen(t *testing.T) {
	stuck := func(bots, room int) servergen.Game {
		return servergen.Game{Duration: 20 * time.Second, Bots: bots, Fault: fault(servergen.NeverStart, room, all, 0, forever, 0)}
	}
	limit, early := []string{"wait.max <= 3s", "tick_rate off", "arrival off", "tick off", "input_ack off"}, []string{"ended early"}
	nobodyPlayed := []string{"state_rate", "wait.max", "played"} // all but the wait in doubt
	runTrials(t, map[string]trial{
		"of all bots":         {game: stuck(4, all), require: limit, failFast: true, failed: nobodyPlayed, says: early},
		"of a room's worth":   {game: stuck(6, 1), require: limit, failFast: true, failed: []string{"wait.max", "played"}, says: early},
		"but not of one over": {game: stuck(5, 2), require: limit, failFast: true, says: []string{"all excused"}},
	})
}

func TestFailFastWaitsForARestartToShow(t *testing.T) {
	for _, round := range []time.Duration{5700, 6700, 7650} {
		game := servergen.Game{TickRate: 2, StateRate: 20, Ending: servergen.ToNextMap, Round: round * time.Millisecond}
		runTrials(t, map[string]trial{fmt.Sprint(game.Round): {game: game, require: []string{"tick_rate off"}, failFast: true}})
	}
}
