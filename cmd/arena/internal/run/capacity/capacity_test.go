package capacity

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/reports"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// fake runs a step by asking verdict, which also learns how often that number of bots has run before.
func fake(verdict func(bots, earlier int) reports.Verdict) RunStep {
	runs := map[int]int{}
	return func(bots int, _ *reports.Capacity) (*reports.Report, error) {
		r := &reports.Report{Verdict: verdict(bots, runs[bots]), Bots: reports.Bots{Requested: bots, Joined: bots}}
		runs[bots]++
		switch r.Verdict {
		case reports.Fail:
			r.Checks = []reports.Check{{Name: "tick_rate", OK: true}, {Name: "arrival.p99", Value: "90ms", Limit: "<= 75ms"}, {Name: "tick.p99"}}
		case reports.Invalid:
			r.Findings = []string{"The generator could not keep up."}
		}
		return r, nil
	}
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

func TestDoublesBisectsAndConfirms(t *testing.T) {
	report := mustSearch(t, 20, 1000, fake(upTo(100, reports.Fail)))
	var bots []int
	for _, step := range report.Capacity.Steps {
		bots = append(bots, step.Bots)
	}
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
			var text strings.Builder
			if err := report.WriteText(&text, false); err != nil || !strings.Contains(text.String(), c.says) {
				t.Errorf("want %q in\n%s%v", c.says, &text, err)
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
		var text strings.Builder
		_ = report.WriteText(&text, false)
		if report.Verdict != reports.Fail || len(report.Capacity.Steps) > 5 ||
			!strings.Contains(text.String(), "10 bots passed, and the server died at 20.") {
			t.Errorf("%s:\n%s", name, &text)
		}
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

func TestWhatAPlayerCosts(t *testing.T) {
	run, most := fake(upTo(100, reports.Fail)), 0.0
	report := mustSearch(t, 20, 1000, func(bots int, _ *reports.Capacity) (*reports.Report, error) {
		r, err := run(bots, nil)
		most = max(most, float64(bots)) // this server gives no memory back
		memory := reports.Trend{Name: "memory", Points: []reports.Point{{Value: 30e6 + 50e3*most}}}
		r.Watch = &reports.Watch{CPU: []reports.Point{{Value: 0.05 + 0.004*float64(bots)}}, Trends: []reports.Trend{memory}}
		return r, err
	})
	var text strings.Builder
	_ = report.WriteText(&text, false)
	if want := "costs the server about 0.4% of a core (250 players to a core) and 50kB of memory."; !strings.Contains(text.String(), want) {
		t.Errorf("want %q in\n%s", want, &text)
	}
}
