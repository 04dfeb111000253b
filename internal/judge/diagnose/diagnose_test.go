package diagnose_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/judge/diagnose"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

const ms = time.Millisecond

type tick = faultserver.Tick

// run plays twelve bots in rooms of roomSize for ten seconds of a fake clock.
func run(t *testing.T, roomSize int, fault func(*tick)) (report *reports.Report) {
	synctest.Test(t, func(t *testing.T) {
		listener := pipenet.Listen()
		defer faultserver.Start(listener, faultserver.Config{RoomSize: roomSize, Fault: fault}).Close()
		var err error
		report, err = botclient.Run(t.Context(), scenarios.Scenario{Groups: []scenarios.Group{{Count: 12}}},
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

func TestEachFaultIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(*tick)
		want  []string // the start of the only paragraph, and then parts of it
	}{
		"long ticks":             {func(t *tick) { t.Work = 30 * ms }, []string{"Ticks take too long", "30ms"}},
		"ticks that overrun":     {func(t *tick) { t.Work = 80 * ms }, []string{"Ticks take too long", "80ms", "at 12."}},
		"every tick is a freeze": {func(t *tick) { t.Work = 400 * ms }, []string{"Ticks take too long", "400ms"}},
		"late ticks":             {func(t *tick) { t.Late = 59 * ms }, []string{"Ticks are short but start late", "1ms", "at 16."}},
		"very late ticks":        {func(t *tick) { t.Late = 299 * ms }, []string{"Ticks are short but start late"}},
		"no tick time":           {func(t *tick) { t.Late, t.Work = 60*ms, 0 }, []string{"The server ticks at 16.", "both fit"}},
		"freeze":                 {freeze, []string{"A freeze of all rooms at once: 4 of 4", "from 4.0s", "2.05s", "between ticks"}},
		"freeze inside a tick": {
			func(t *tick) { t.Work += when(t.Due == 4*time.Second, time.Second) },
			[]string{"A freeze of all rooms at once", "longest tick took 1s"},
		},
		"freezes that differ by room": {
			func(t *tick) { t.Late = when(t.Number%40 == 0, 500*ms) + when(int(t.Number) == 40*t.Room, ms) },
			[]string{"A freeze of all rooms at once: 4 of 4"},
		},
		"one slow room": {func(t *tick) { t.Work += when(t.Room == 3, 70*ms) }, []string{`One bad room: only "room-3"`, "3 rooms", "71ms"}},
		"one frozen room": {
			func(t *tick) { t.Lag = when(t.Room == 2 && t.Number == 80, time.Second) }, []string{`One bad room: only "room-2"`, "1.05s"},
		},
		"slow path":         {func(t *tick) { t.Lag = 200 * ms }, []string{"A steady server behind a slow path", "50ms apart"}},
		"very slow path":    {func(t *tick) { t.Lag = 400 * ms }, []string{"A steady server behind a slow path"}},
		"narrow path":       {func(t *tick) { t.Lag = t.Due / 4 }, []string{"States fall behind"}},
		"jitter":            {func(t *tick) { t.Lag = when(t.Number%10 == 0, 45*ms) }, []string{"States come unevenly", "Either"}},
		"every other state": {func(t *tick) { t.Withhold = t.Number%2 == 0 }, []string{"The server keeps its tick rate", "--state-rate"}},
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
		"one room is not all rooms": {12, freeze, "all rooms"},
		"one room is no odd one":    {12, func(t *tick) { t.Work = 70 * ms }, "bad room"},
		"rooms that freeze in turn": {3, func(t *tick) { t.Late = when(int(t.Number) == 40*t.Room, 500*ms) }, "at once"},
		"or ticks that start late":  {3, func(t *tick) { t.Late = when(int(t.Number) == 40*t.Room, 500*ms) }, "start late"},
		"freezes are no slow path":  {3, func(t *tick) { t.Late = when(t.Number%12 == 0, time.Second) }, "slow path"},
		"no state at all":           {3, func(t *tick) { t.Withhold = true }, " "},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, c.roomSize, c.fault)
			if said := strings.Join(report.Diagnosis, ""); report.Verdict != reports.Fail || strings.Contains(said, c.banned) {
				t.Errorf("got %s: %s", report.Verdict, said)
			}
		})
	}
}

func TestSilentOnAPassAndOnTheGeneratorsStalls(t *testing.T) {
	if report := run(t, 3, nil); report.Verdict != reports.Pass || report.Diagnosis != nil {
		t.Errorf("got %s: %q", report.Verdict, report.Diagnosis)
	}
	report := run(t, 3, freeze)
	for i := range report.Checks {
		report.Checks[i].Doubtful = report.Checks[i].Failed()
	}
	if said := diagnose.Explain(report, true); said != nil {
		t.Errorf("got %q", said)
	}
}
