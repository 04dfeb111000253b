package capacity

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/reports"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// fake runs a step by asking verdict, which also learns how often that number of bots has run before.
func fake(verdict func(bots, earlier int) reports.Verdict) RunStep {
	runs := map[int]int{}
	return func(bots int, _ *reports.Capacity) (*reports.Report, error) {
		runs[bots]++
		return runOf(bots, verdict(bots, runs[bots]-1)), nil
	}
}

// runOf is a run in which all the bots played.
func runOf(bots int, verdict reports.Verdict) *reports.Report {
	r := &reports.Report{Verdict: verdict, Bots: reports.Bots{Requested: bots, Joined: bots, Played: bots}}
	r.Checks = []reports.Check{{Name: "tick_rate", OK: true}}
	switch verdict {
	case reports.Fail:
		r.Checks = append(r.Checks, reports.Check{Name: "arrival.p99", Value: "90ms", Limit: "<= 75ms"}, reports.Check{Name: "tick.p99"})
	case reports.Invalid:
		r.Findings, r.Errors = []string{"The generator could not keep up."}, []reports.Cause{{Kind: "generator"}}
	}
	return r
}

func textOf(t *testing.T, report *reports.Report) string {
	var text strings.Builder
	if err := report.WriteText(&text, false); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func upTo(edge int, beyond reports.Verdict) func(int, int) reports.Verdict {
	return func(bots, _ int) reports.Verdict {
		if bots > edge {
			return beyond
		}
		return reports.Pass
	}
}

func mustSearch(t rapid.TB, start, most int, run RunStep) *reports.Report {
	report, err := Search(Range{Least: 1, Start: start, Most: most}, run)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestFindsTheEdgeDespiteOneWrongStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		edge, start := rapid.IntRange(1, 20_000).Draw(t, "edge"), rapid.IntRange(1, 500).Draw(t, "start")
		wrong, step := rapid.IntRange(0, 30).Draw(t, "wrong step"), 0
		report := mustSearch(t, start, 50_000, fake(func(bots, _ int) reports.Verdict {
			step++
			if (bots <= edge) != (step == wrong) {
				return reports.Pass
			}
			return reports.Fail
		}))
		got := report.Capacity
		if got.Bots > edge || float64(edge) > 1.05*float64(got.Bots) || got.Limit != reports.ServerLimit {
			t.Fatalf("got %d bots, limit %s", got.Bots, got.Limit)
		}
		if report.Verdict != reports.Pass || report.Bots.Requested != got.Bots || len(got.Steps) > 40 {
			t.Fatalf("got the %s of %d bots after %d steps", report.Verdict, report.Bots.Requested, len(got.Steps))
		}
	})
}

func botsOf(search *reports.Report) (bots []int) {
	for _, step := range search.Capacity.Steps {
		bots = append(bots, step.Bots)
	}
	return bots
}

func TestDoublesBisectsAndConfirms(t *testing.T) {
	report := mustSearch(t, 20, 1000, fake(upTo(100, reports.Fail)))
	bots := botsOf(report)
	if want := []int{20, 40, 80, 160, 120, 100, 110, 105, 105, 100}; !slices.Equal(bots, want) {
		t.Errorf("steps %v, want %v", bots, want)
	}
	if want := "With 105 bots, the first check to break was arrival.p99: 90ms, limit <= 75ms."; report.Findings[0] != want {
		t.Errorf("findings %q", report.Findings)
	}
}

func TestWhoseLimit(t *testing.T) {
	failsOnlyOnce := func(bots, earlier int) reports.Verdict {
		return upTo(100, []reports.Verdict{reports.Fail, reports.Invalid}[min(earlier, 1)])(bots, earlier)
	}
	invalidOnce := func(bots, earlier int) reports.Verdict {
		return upTo(100, []reports.Verdict{reports.Fail, reports.Invalid, reports.Fail}[earlier])(bots, earlier)
	}
	stoppedAt80 := upTo(40, reports.Interrupted)
	for name, c := range map[string]struct {
		verdictOf func(int, int) reports.Verdict
		verdict   reports.Verdict
		bots      int
		limit     reports.Limit
		says      string
	}{
		"server":         {upTo(100, reports.Fail), reports.Pass, 100, reports.ServerLimit, "Capacity: 100 bots"},
		"generator":      {upTo(100, reports.Invalid), reports.Pass, 100, reports.GeneratorLimit, "at least 100 bots"},
		"unconfirmed":    {failsOnlyOnce, reports.Pass, 100, reports.GeneratorLimit, "the server failed with 105, 110, 120 and 160"},
		"one INVALID":    {invalidOnce, reports.Pass, 100, reports.ServerLimit, "Capacity: 100 bots"},
		"max":            {upTo(999, reports.Fail), reports.Pass, 300, reports.MaxLimit, "at least 300 bots"},
		"always fails":   {upTo(0, reports.Fail), reports.Fail, 0, reports.ServerLimit, "No step"},
		"always invalid": {upTo(0, reports.Invalid), reports.Invalid, 0, reports.GeneratorLimit, "No step"},
		"interrupted":    {stoppedAt80, reports.Interrupted, 40, reports.MaxLimit, "So far, 40 bots"},
	} {
		t.Run(name, func(t *testing.T) {
			report := mustSearch(t, 20, 300, fake(c.verdictOf))
			if report.Verdict != c.verdict || report.Capacity.Bots != c.bots || report.Capacity.Limit != c.limit {
				t.Errorf("got %s, %d bots, limit %s", report.Verdict, report.Capacity.Bots, report.Capacity.Limit)
			}
			text := textOf(t, report)
			if !strings.Contains(text, c.says) || strings.Contains(text, "Verdict:") == (c.verdict == reports.Pass) {
				t.Errorf("want %q in\n%s", c.says, text)
			}
		})
	}
}

func TestStepThatCannotStart(t *testing.T) {
	for cause, want := range map[error]reports.Verdict{
		&botclient.UnreachableError{Addr: "a:1", Cause: "refused"}: reports.Fail,
		errors.New("no worker answered"):                           reports.Invalid,
		context.Canceled:                                           reports.Interrupted,
	} {
		cannotStart := func(int, *reports.Capacity) (*reports.Report, error) { return nil, cause }
		if _, err := Search(Range{Least: 1, Start: 20, Most: 100}, cannotStart); !errors.Is(err, cause) {
			t.Errorf("%v in the first step gave %v", cause, err)
		}
		run, over := fake(upTo(50, reports.Fail)), false
		report := mustSearch(t, 20, 100, func(bots int, _ *reports.Capacity) (*reports.Report, error) {
			if over {
				return nil, cause
			}
			over = bots > 50
			return run(bots, nil)
		})
		explained := slices.Contains(report.Findings, "After the step with 80 bots, the next could not start: "+cause.Error()+".")
		if report.Verdict != want || len(report.Capacity.Steps) != 3 || explained == (want == reports.Interrupted) {
			t.Errorf("%v in a later step gave %s: %q", cause, report.Verdict, report.Findings)
		}
	}
}

func TestNoStepLeavesAGroupOut(t *testing.T) {
	// With under three bots, the group that fails would not play.
	report, err := Search(Range{Least: 3, Start: 20, Most: 100}, fake(upTo(2, reports.Fail)))
	if err != nil || report.Verdict != reports.Fail || report.Capacity.Bots != 0 || report.Bots.Requested != 3 {
		t.Errorf("got %+v, %v", report, err)
	}
}

// refused is a run in which no bot got in.
func refused(bots int) *reports.Report {
	return &reports.Report{
		Verdict: reports.Fail, Bots: reports.Bots{Requested: bots},
		Checks: []reports.Check{{Name: "tick_rate", Value: "no samples"}, {Name: "joined", Value: "0 of them", Limit: "all"}},
		Errors: []reports.Cause{{Kind: "join", Cause: "timeout", Count: 1}, {Kind: "join", Cause: "HTTP 503", Detail: "full", Count: 9}},
	}
}

func TestServerThatDies(t *testing.T) {
	for name, someGetIn := range map[string]bool{"in play": true, "as the bots connect": false} {
		run, dead := fake(upTo(19, reports.Fail)), false
		report := mustSearch(t, 5, 1000, func(bots int, _ *reports.Capacity) (*reports.Report, error) {
			wasDead := dead
			dead = dead || bots >= 20
			if wasDead || (dead && !someGetIn) {
				return refused(bots), nil
			}
			return run(bots, nil)
		})
		text := textOf(t, report)
		if report.Verdict != reports.Fail || len(report.Capacity.Steps) > 5 || !strings.Contains(text, "10 bots passed, and the server died at 20.") {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestAServerOfItsOwnThatExitsAboveALoad(t *testing.T) {
	report := mustSearch(t, 20, 1000, func(bots int, _ *reports.Capacity) (*reports.Report, error) {
		r := runOf(bots, upTo(100, reports.Fail)(bots, 0))
		if bots > 100 {
			r.ServerExit = &reports.ServerExit{AtS: 6, How: "signal: killed"}
		}
		return r, nil
	})
	if want := "With 105 bots, the server exited at 6.0s: signal: killed."; report.Capacity.Bots != 100 || report.Findings[0] != want {
		t.Errorf("got %d bots: %q", report.Capacity.Bots, report.Findings)
	}
}

func TestServerThatRefusesACrowdIsNotDead(t *testing.T) {
	run := fake(upTo(100, reports.Fail))
	report := mustSearch(t, 20, 1000, func(bots int, _ *reports.Capacity) (*reports.Report, error) {
		if bots > 100 {
			return refused(bots), nil
		}
		return run(bots, nil)
	})
	want := "With 105 bots, the first check to break was joined: 0 of them, limit all (HTTP 503: full)."
	if report.Verdict != reports.Pass || report.Capacity.Bots != 100 || report.Findings[0] != want {
		t.Errorf("got %s, %d bots: %q", report.Verdict, report.Capacity.Bots, report.Findings)
	}
}

// hall is a server that plays whole rooms, up to a number of them, and keeps all other bots waiting.
type hall struct {
	size, rooms int
	slowAbove   int  // players
	excuses     bool // the user has turned played and wait off
}

func (h hall) run(bots int, _ *reports.Capacity) (*reports.Report, error) {
	played := min(bots/h.size, h.rooms) * h.size
	r := runOf(bots, upTo(h.slowAbove, reports.Fail)(played, 0))
	r.Bots.Played = played
	waiting := bots - played
	if waiting < h.size && played > 0 {
		r.Bots.Leftover = waiting
	}
	if isExcused := r.Bots.Leftover == 1 || (r.Bots.Leftover > 0 && played > h.size); waiting > 0 && !isExcused && !h.excuses {
		r.Checks = append(r.Checks, reports.Check{Name: "played", Doubtful: r.Bots.Leftover > 0})
		r.Verdict = judge.Decide(r, false)
	}
	return r, nil
}

func TestOnlyBotsThatPlayCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := hall{size: rapid.IntRange(1, 100).Draw(t, "size"), rooms: rapid.IntRange(1, 30).Draw(t, "rooms"), excuses: rapid.Bool().Draw(t, "off")}
		h.slowAbove = rapid.IntRange(h.size, 2*h.size*h.rooms).Draw(t, "slow above")
		want := min(h.slowAbove/h.size, h.rooms) * h.size
		report := mustSearch(t, rapid.IntRange(h.size, 3*h.size).Draw(t, "start"), 50_000, h.run)
		got := report.Capacity
		if got.Bots > want || float64(want) > 1.05*float64(got.Bots+h.size-1) || got.Bots%h.size != 0 || got.Bots == 0 {
			t.Fatalf("got %d bots, want %d: %+v", got.Bots, want, got.Steps)
		}
		if got.Limit != reports.ServerLimit || report.Verdict != reports.Pass || report.Bots.Played != got.Bots || len(got.Steps) > 25 {
			t.Fatalf("got %s with the limit %s after %d steps", report.Verdict, got.Limit, len(got.Steps))
		}
	})
}

func TestOneWorldWithAQueue(t *testing.T) {
	world := func(bots int, soFar *reports.Capacity) (*reports.Report, error) {
		return hall{size: min(bots, 20), rooms: 1, slowAbove: 99}.run(bots, soFar)
	}
	for most, want := range map[int]string{
		1000: "[16 32 64 20 20] Capacity: 20 bots. The limit is the server's.",
		32:   "[16 32 20 20] Capacity: at least 20 bots. The search stopped at --max",
	} {
		report := mustSearch(t, 16, most, world)
		_, answer, _ := strings.Cut(textOf(t, report), "\nCapacity")
		if got := fmt.Sprint(botsOf(report), " Capacity", answer); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASearchEndsWhateverItsStepsSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		report := mustSearch(t, 20, 200, func(bots int, soFar *reports.Capacity) (*reports.Report, error) {
			if len(soFar.Steps) > 1000 {
				t.Fatal("no end")
			}
			return hall{size: rapid.IntRange(1, bots).Draw(t, "size"), rooms: 1, slowAbove: rapid.IntRange(0, 300).Draw(t, "slow")}.run(bots, nil)
		})
		if (report.Verdict == reports.Pass) != (report.Capacity.Bots > 0) {
			t.Fatalf("%s with %d bots", report.Verdict, report.Capacity.Bots)
		}
	})
}

func TestARateThatIsTooHighIsNoLimitOfTheServers(t *testing.T) {
	slow := reports.Check{Name: "state_rate", Limit: "30/s ± 1%", Value: "25.00/s"}
	fast := reports.Check{Name: "state_rate", Limit: "30/s ± 1%", Value: "60.00/s", TooFast: true}
	for name, c := range map[string]struct {
		missed []reports.Check
		limit  reports.Limit
		says   string
	}{
		"split states":          {[]reports.Check{fast}, reports.SetupLimit, "split a large state"},
		"too slow":              {[]reports.Check{slow}, reports.ServerLimit, "state_rate: 25.00/s"},
		"split, and overloaded": {[]reports.Check{fast, {Name: "arrival.p99"}}, reports.ServerLimit, "break was arrival.p99"},
	} {
		report := mustSearch(t, 20, 1000, func(bots int, _ *reports.Capacity) (*reports.Report, error) {
			r := runOf(bots, reports.Pass)
			if bots > 80 {
				r.Verdict, r.Checks = reports.Fail, append(r.Checks, c.missed...)
			}
			return r, nil
		})
		if text := textOf(t, report); report.Capacity.Bots != 80 || report.Capacity.Limit != c.limit || !strings.Contains(text, c.says) {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestWhatAPlayerCosts(t *testing.T) {
	line := func(players float64) float64 { return 5 + 0.4321*players }
	for want, c := range map[string]struct {
		start, most int
		percent     func(players float64) float64
	}{
		"about 0.43% of a core (230 players to a core) and 680kB of memory.": {20, 1000, line},
		"about 0.4% of a core.":                          {4, 16, line},
		"about 0.3% of a core and 680kB":                 {20, 1000, func(n float64) float64 { return n * n / 400 }},
		"Too little load to tell a player's cost in CPU": {2, 16, func(n float64) float64 { return 0.4 + n/40 }},
		"about 0.43% of a core and":                      {16, 64, line},
		"Too few steps":                                  {8, 16, line},
		"does not grow evenly":                           {20, 1000, func(n float64) float64 { return 10 + math.Mod(n, 80) }},
	} {
		run, most := fake(upTo(100, reports.Fail)), 0.0
		report := mustSearch(t, c.start, c.most, func(bots int, _ *reports.Capacity) (*reports.Report, error) {
			r, err := run(bots, nil)
			most = max(most, float64(bots)) // this server gives no memory back
			memory := reports.Trend{Name: "memory", Points: []reports.Point{{Value: 30e6 + 678e3*most}}}
			r.Watch = &reports.Watch{ServerCPU: new(c.percent(float64(bots))), Trends: []reports.Trend{memory}}
			return r, err
		})
		if text := textOf(t, report); !strings.Contains(text, want) {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}
