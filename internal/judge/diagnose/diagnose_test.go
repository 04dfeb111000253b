package diagnose_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/judge/diagnose"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

const ms = time.Millisecond

type tick = faultserver.Tick

// run plays twelve bots in rooms of roomSize for ten seconds of a fake clock.
func run(t *testing.T, roomSize int, fault func(*tick), require ...string) (report *reports.Report) {
	synctest.Test(t, func(t *testing.T) {
		listener := pipenet.Listen()
		defer faultserver.Start(listener, faultserver.Config{RoomSize: roomSize, Fault: fault}).Close()
		var err error
		report, err = botclient.Run(t.Context(), scenarios.Scenario{Groups: []scenarios.Group{{Count: 12}}, Require: require},
			botclient.Options{Dial: listener.Dial})
		if err != nil {
			t.Fatal(err)
		}
	})
	return report
}

// when gives d if the condition holds.
func when(condition bool, d time.Duration) time.Duration {
	if condition {
		return d
	}
	return 0
}

func freeze(t *tick) { t.Late = when(t.Due == 4*time.Second, 2*time.Second) }

// sending changes each state before it is sent.
func sending(change func(*proto.State)) func(*tick) {
	return func(t *tick) {
		t.Send = func(_ uint16, state proto.State) []byte {
			change(&state)
			return state.Append(nil)
		}
	}
}

func TestEachFaultIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(*tick)
		want  []string // the start of the only paragraph, and then parts of it
	}{
		"long ticks":             {func(t *tick) { t.Work = 30 * ms }, []string{"Ticks take too long", "30ms", "all 12 bots"}},
		"ticks that overrun":     {func(t *tick) { t.Work = 100 * ms }, []string{"Ticks take too long", "100ms"}},
		"every tick is a freeze": {func(t *tick) { t.Work = 400 * ms }, []string{"Ticks take too long", "400ms"}},
		"late ticks":             {func(t *tick) { t.Late = 59 * ms }, []string{"The server ticks too slowly: 16.", "1ms, so they start late"}},
		"very late ticks":        {func(t *tick) { t.Late = 299 * ms }, []string{"The server ticks too slowly: 3."}},
		"no tick time":           {func(t *tick) { t.Late, t.Work = 60*ms, 0 }, []string{"The server ticks too slowly: 16.", "Either", "tickMs"}},
		"freeze":                 {freeze, []string{"A freeze: no state came for 2.05s", "all 12 bots, 4.0s into the run", "No tick took over 1ms"}},
		"freeze inside a tick":   {func(t *tick) { t.Work += when(t.Due == 4*time.Second, time.Second) }, []string{"A freeze", "One tick took 1s"}},
		"freezes that recur":     {func(t *tick) { t.Late = when(t.Number%40 == 0, 500*ms) }, []string{"A freeze", "all 12 bots about 4 times"}},
		"one slow room":          {func(t *tick) { t.Work += when(t.Room == 3, 70*ms) }, []string{"Ticks take too long", `1 of 4 rooms ("room-3")`, "71ms"}},
		"one frozen room": {
			func(t *tick) { t.Lag = when(t.Room == 2 && t.Number == 80, time.Second) }, []string{"A freeze", `1 of 4 rooms ("room-2")`, "1.05s"},
		},
		"slow path":         {func(t *tick) { t.Lag = 200 * ms }, []string{"States come on time, but inputs wait about", "Either the network"}},
		"very slow path":    {func(t *tick) { t.Lag = 400 * ms }, []string{"States come on time, but inputs wait about"}},
		"narrow path":       {func(t *tick) { t.Lag = t.Due / 4 }, []string{"The game falls further and further behind"}},
		"jitter":            {func(t *tick) { t.Lag = when(t.Number%10 == 0, 45*ms) }, []string{"States come in bursts", "Either"}},
		"no ack":            {sending(func(s *proto.State) { s.Ack = 0 }), []string{"States come, but the server has not acknowledged a single"}},
		"every other state": {func(t *tick) { t.Withhold = t.Number%2 == 0 }, []string{"States come steadily 10 times", "`--state-rate 10`"}},
		"one state a second": {
			func(t *tick) { t.Withhold = t.Number%20 != 0 }, []string{"States come steadily once a second", "If that is intended, add `--state-rate 1`."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, 3, c.fault)
			if report.Verdict != reports.Fail || len(report.Diagnosis) != 1 || !strings.HasPrefix(report.Diagnosis[0], c.want[0]) {
				t.Fatalf("got %s: %q\nwant %q\nfindings: %q", report.Verdict, report.Diagnosis, c.want[0], report.Findings)
			}
			t.Log(report.Diagnosis[0])
			for _, part := range c.want[1:] {
				if !strings.Contains(report.Diagnosis[0], part) {
					t.Errorf("%q is missing", part)
				}
			}
		})
	}
}

func TestClaimsNoMoreThanItSees(t *testing.T) {
	for name, c := range map[string]struct {
		roomSize int
		fault    func(*tick)
		banned   string
	}{
		"one room is no odd one":    {12, func(t *tick) { t.Work = 70 * ms }, "room-"},
		"rooms that freeze in turn": {3, func(t *tick) { t.Late = when(int(t.Number) == 40*t.Room, 500*ms) }, "start late"},
		"freezes are no slow path":  {3, func(t *tick) { t.Late = when(t.Number%12 == 0, time.Second) }, "on time"},
		"a slow loop is no setting": {3, func(t *tick) { t.Late = 51*ms + 600*time.Microsecond }, "--tick-rate"},
		"nor is one slow room":      {3, func(t *tick) { t.Late = when(t.Room == 1, 99*ms) }, "--tick-rate"},
		"no state at all":           {3, func(t *tick) { t.Withhold = true }, "freeze"},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, c.roomSize, c.fault)
			if said := strings.Join(report.Diagnosis, ""); report.Verdict != reports.Fail || strings.Contains(said, c.banned) {
				t.Errorf("got %s: %s", report.Verdict, said)
			}
		})
	}
}

func TestALimitThatIsSetWronglyIsNamed(t *testing.T) {
	jitter := func(t *tick) { t.Lag = when(t.Number%10 == 0, 45*ms) }
	for _, c := range []struct {
		require string
		fault   func(*tick)
		want    string
	}{
		{"arrival.p99<=20ms", nil, "The limit on arrival.p99 is too low for this rate: states come every 50ms, as they should, and arrival is"},
		{"input_ack.max<=30ms", nil, "The limit on input_ack.max is too low for this rate: states come every 50ms, as they should, and an input"},
		{"arrival.p99<=20ms", freeze, "A freeze"},
		{"arrival.p99<=20ms", jitter, "States come in bursts"},
		{"custom.login.p99<=1s", nil, "No bot recorded what custom.login.p99 checks"},
	} {
		if report := run(t, 3, c.fault, c.require); len(report.Diagnosis) != 1 || !strings.HasPrefix(report.Diagnosis[0], c.want) {
			t.Errorf("with %s, got %s: %q\nwant %q", c.require, report.Verdict, report.Diagnosis, c.want)
		}
	}
}

func TestSilentOnAPass(t *testing.T) {
	if report := run(t, 3, nil); report.Verdict != reports.Pass || report.Diagnosis != nil {
		t.Errorf("got %s: %q", report.Verdict, report.Diagnosis)
	}
}

func TestCausesAreRanked(t *testing.T) {
	all := measure.Stats{Joins: 1, Played: 1, States: 1}
	all.AddCause(measure.Cause{Kind: measure.JoinFailure, Name: "full", Count: 1})
	run := diagnose.Run{
		Report:  &reports.Report{Run: reports.Run{TickRate: 20, StateRate: 20}, Checks: []reports.Check{{Name: measure.Joined}}},
		Summary: &tally.Summary{All: all}, Hints: []string{"A hint."}, Shortfalls: []string{"A shortfall."},
	}
	if got := strings.Join(diagnose.Explain(run), " "); !strings.HasPrefix(got, "A hint. A shortfall. The server let some bots in") {
		t.Errorf("got %s", got)
	}
	run.Report.Checks[0].Doubtful = true
	if got := strings.Join(diagnose.Explain(run), " "); got != "A shortfall." {
		t.Errorf("for a miss that is in doubt, got %s", got)
	}
}
