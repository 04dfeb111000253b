package judge_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

const (
	all     = servergen.All
	forever = time.Hour
)

// trial is a chosen game. Where it is silent, two bots play in one room at 20 Hz for 10 s.
type trial struct {
	game     servergen.Game
	hooks    string // replace those of the usual script
	require  []string
	stages   []scenarios.Stage
	failFast bool

	failed  []string // the checks that must fail; none for a PASS
	inDoubt bool     // those checks make the run INVALID
	says    []string
}

func runTrials(t *testing.T, trials map[string]trial) {
	for name, tr := range trials {
		t.Run(name, func(t *testing.T) {
			report, _ := playOnFakeClock(t, tr.filledIn(), func(s *scenarios.Scenario, o *botclient.Options) {
				o.FailFast = tr.failFast
				s.Groups[0].Source += tr.hooks
				s.Require, s.Stages = tr.require, tr.stages
				if len(tr.stages) > 0 {
					s.Groups[0].Count = tr.stages[0].Count
				}
			})
			tr.check(t, report)
		})
	}
}

func (tr trial) filledIn() servergen.Game {
	g := tr.game
	if g.Duration == 0 {
		g.Duration = 10 * time.Second
	}
	if g.TickRate == 0 {
		g.TickRate, g.StateRate = 20, 20
	}
	if g.Names == "" {
		g.Names = servergen.FreshNames
	}
	g.Bots, g.RoomSize = max(g.Bots, 2), max(g.RoomSize, 2)
	return g
}

func (tr trial) check(t *testing.T, report *reports.Report) {
	var failed []string
	for _, check := range report.Checks {
		if check.Failed() {
			failed = append(failed, check.Name)
		}
	}
	want := reports.Pass
	if len(tr.failed) > 0 {
		want = reports.Fail
	}
	if tr.inDoubt {
		want = reports.Invalid
	}
	var text strings.Builder
	_ = report.WriteText(&text, false)
	said := strings.Join(strings.Fields(text.String()), " ")
	missing := slices.DeleteFunc(slices.Clone(tr.says), func(phrase string) bool { return strings.Contains(said, phrase) })
	if report.Verdict != want || !slices.Equal(failed, tr.failed) || len(missing) > 0 {
		t.Errorf("want %s with %v failed, and the words %q, got:\n%s", want, tr.failed, missing, &text)
	}
}

func fault(kind servergen.Kind, room, bot int, from, to time.Duration, size float64) servergen.Fault {
	return servergen.Fault{Kind: kind, Room: room, Bot: bot, From: from, To: to, Size: size}
}

func TestTheWorstPartOfALongRun(t *testing.T) {
	long := func(f servergen.Fault) servergen.Game { return servergen.Game{Duration: 150 * time.Second, Fault: f} }
	spell := long(fault(servergen.Slow, all, all, 40*time.Second, 46*time.Second, 0.5)) // 16 Hz
	pause := long(fault(servergen.Stall, all, all, 40*time.Second, 41*time.Second, 0))
	deaf := long(fault(servergen.LateAcks, 0, 1, 40*time.Second, 42*time.Second, 0))
	runTrials(t, map[string]trial{
		"a slow spell": {game: spell, failed: []string{"tick_rate", "state_rate"},
			says: []string{"ticks too slowly: 16/s in the worst 5s, not 20/s", "worst from 40"}},
		"a slight one":                  {game: long(fault(servergen.Slow, all, all, 40*time.Second, 46*time.Second, 0.3))},
		"under rates that are loosened": {game: spell, require: []string{"tick_rate >= 17", "state_rate >= 17"}},
		"or off":                        {game: spell, require: []string{"tick_rate off", "state_rate off"}},
		"or loosened too little":        {game: spell, require: []string{"tick_rate >= 19", "state_rate off"}, failed: []string{"tick_rate"}},
		"with gaps that are allowed":    {game: spell, require: []string{"arrival.max <= 9s"}, failed: []string{"tick_rate", "state_rate"}},
		"a pause that is allowed":       {game: pause, require: []string{"arrival.max <= 2s"}},
		"one player's acks":             {game: deaf, failed: []string{"input_ack.p99"}, says: []string{"1 of 2 bots (bot 1", "from 40.0s to 42.0s"}},
		"under a limit that is loose":   {game: deaf, require: []string{"input_ack.p99 <= 3s"}},
	})
}

func TestARateIsTooFastOnlyIfItWasNowhereTooSlow(t *testing.T) {
	for name, c := range map[string]struct {
		fault    servergen.Fault
		declared float64 // the server's own rate is 20
		tooFast  bool
	}{
		"too fast":              {declared: 16, tooFast: true},
		"too slow":              {declared: 25},
		"a slow spell":          {declared: 20, fault: fault(servergen.Slow, all, all, 10*time.Second, 16*time.Second, 0.5)},
		"too fast, and a slump": {declared: 16, fault: fault(servergen.Freeze, all, all, 10*time.Second, 13*time.Second, 0)},
	} {
		game := trial{game: servergen.Game{Duration: time.Minute, Fault: c.fault}}.filledIn()
		report, _ := playOnFakeClock(t, game, func(s *scenarios.Scenario, _ *botclient.Options) { s.TickRate, s.StateRate = c.declared, c.declared })
		if rate := report.Checks[1]; rate.Name != "state_rate" || !rate.Failed() || rate.TooFast != c.tooFast {
			t.Errorf("%s: got %+v", name, rate)
		}
	}
}

func TestNeitherShortRoundsNorSharedNamesHideAFault(t *testing.T) {
	slow := fault(servergen.Slow, all, all, 0, forever, 0.25) // 6% under
	crowd := func(names servergen.Names, f servergen.Fault) servergen.Game {
		return servergen.Game{Bots: 60, Names: names, Fault: f, Duration: 6 * time.Second}
	}
	runTrials(t, map[string]trial{
		"rounds of a second": {
			game: servergen.Game{Duration: 20 * time.Second, Ending: servergen.ToResults, Round: time.Second, Results: time.Second / 2,
				Fault: slow},
			failed: []string{"tick_rate", "state_rate"},
		},
		"long ticks in a room without a name": {
			game: crowd(servergen.NoNames, fault(servergen.LongTicks, 7, all, time.Second, 2*time.Second, 1)), failed: []string{"tick.p99"},
		},
		"slow ticks in one of many rooms of one name": {
			game: crowd(servergen.OneName, fault(servergen.Slow, 7, all, 0, forever, 0.25)), require: []string{"state_rate off"},
			failed: []string{"tick_rate"},
		},
		"but one late state in a last round of half a second is none": {
			game: servergen.Game{
				Duration: 30500 * time.Millisecond, Ending: servergen.ToNextRoom, Round: 10 * time.Second,
				Fault: fault(servergen.Stall, all, all, 30200*time.Millisecond, 30295*time.Millisecond, 0),
			},
		},
		"a floor close to the rate, with jitter and short rounds": {
			game:    servergen.Game{Ending: servergen.ToResults, Round: 1300 * time.Millisecond, Results: time.Second / 3, Jitter: 0.25},
			require: []string{"tick_rate >= 19.5", "state_rate >= 19.5"},
		},
	})
}

func TestTheReportMentionsWrapsAndRestarts(t *testing.T) {
	runTrials(t, map[string]trial{
		"wraps": {game: servergen.Game{Duration: 15 * time.Second, TickBits: 8, AckBits: 8},
			says: []string{"tick wraps at 8 bits", "ack wraps at 8 bits"}},
		"restarts": {game: servergen.Game{Ending: servergen.ToNextMap, Round: 6 * time.Second}, says: []string{"tick restarted, as it may"}},
		"too often": {
			game: servergen.Game{Ending: servergen.ToNextMap, Round: 3 * time.Second}, require: []string{"tick_rate off", "arrival off"},
			failed: []string{"state_rate"}, says: []string{"restarted more than once in 5s"},
		},
	})
}

func TestARunTooShortForARatePassesNone(t *testing.T) {
	frozen := servergen.Game{Duration: 150 * time.Millisecond, Fault: fault(servergen.Freeze, all, all, 50*time.Millisecond, forever, 0)}
	runTrials(t, map[string]trial{"frozen": {
		game: frozen, require: []string{"arrival off"},
		says: []string{"tick_rate │ 20/s ± 1% │ too short to tell", "state_rate │ 20/s ± 1% │ too short to tell"},
	}})
}
