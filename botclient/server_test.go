package botclient_test

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
	"github.com/arena/arena/server"
)

// serveArena runs the reference server.
func serveArena(listener net.Listener) (stop func()) {
	s, err := server.New(server.Config{Seed: 1, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		panic(err)
	}
	go func() { _ = s.Serve(listener) }()
	return func() { _ = s.Shutdown(context.Background()) }
}

func builtin(t *testing.T, name string) scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The larger ones are scaled down, since a fake clock does not spare the work.
func TestBuiltinScenariosPassOnTheReferenceServer(t *testing.T) {
	for name, count := range map[string]int{"steady": 10, "ramp": 25, "spike": 30, "churn": 10, "match": 16, "mud": 20, "networks": 10} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := trial{serve: serveArena, scenario: builtin(t, name).WithPeak(count)}.run(t).is(reports.Pass)
			if b := r.Bots; b.Requested != count || b.Joined != count || b.Dropped > 0 {
				t.Errorf("bots: %+v", r.Bots)
			}
			for _, check := range r.Checks {
				// A tick takes no time on a fake clock.
				if !check.OK && check.Name != "tick.p99" {
					t.Errorf("%s was not judged:\n%s", check.Name, r)
				}
			}
			if name == "match" && (r.Metrics["custom.match_results"].Count < 3*12 || r.Metrics["join"].Count < 16+4*3) {
				t.Errorf("want three matches in each room, and resumes:\n%s", r)
			}
		})
	}
}

func TestASimulatedNetworkFailsNoBuiltinScenario(t *testing.T) {
	for name, c := range map[string]struct {
		network scenarios.Network
		want    reports.Verdict
	}{
		"match":  {scenarios.Network{Delay: 100 * time.Millisecond, Loss: 2}, reports.Pass},
		"mud":    {scenarios.Network{Delay: 100 * time.Millisecond, Loss: 2}, reports.Invalid},
		"steady": {scenarios.Network{Rate: 4000}, reports.Invalid},
	} {
		s := builtin(t, name).WithPeak(8)
		s.Duration = 30 * time.Second
		for i := range s.Groups {
			s.Groups[i].Network = c.network
		}
		if r := (trial{serve: serveArena, scenario: s}).run(t); r.Verdict != c.want {
			t.Errorf("%s: want %s:\n%s", name, c.want, r)
		} else if c.want == reports.Invalid {
			r.says("the simulated link")
		}
	}
}

func TestDeltasTellTheSameAsStates(t *testing.T) {
	groups := []scenarios.Group{
		{Count: 6, Behavior: "chaser", Deltas: true}, {Count: 4, Deltas: true, Churn: scenarios.Churn{Stay: time.Second}},
	}
	r := trial{serve: serveArena, scenario: scenarios.Scenario{Groups: groups}}.run(t).is(reports.Pass)
	r.near("tick_rate", r.Rates["tick_rate"].Worst, 20, 0.1).near("input_ack.max", r.Metrics["input_ack"].MaxMs, 50, 5)
}

func (r result) promisesKept() (groups []string) {
	for _, check := range r.Checks {
		if check.Name == "offender" && check.OK {
			groups = append(groups, check.Group)
		}
	}
	return groups
}

func TestTheReferenceServerKeepsEachPromise(t *testing.T) {
	t.Parallel()
	r := trial{serve: serveArena, scenario: builtin(t, "hostile")}.run(t).is(reports.Pass)
	if len(r.promisesKept()) != 9 {
		t.Errorf("want nine promises kept:\n%s", r)
	}
}

func TestAServerThatPolicesNothingBreaksThePromises(t *testing.T) {
	t.Parallel()
	hostile := builtin(t, "hostile")
	hostile.Groups[0].Count = 18
	r := trial{server: faultserver.Config{RoomSize: 100}, scenario: hostile}.run(t).says("still connected 30s after it stopped reading")
	if r.Verdict != reports.Fail || !slices.Equal(r.promisesKept(), []string{"dribbles bytes"}) {
		t.Errorf("want a FAIL in which only dribbled bytes are served:\n%s", r)
	}
}

func TestAnOffenderThatWasNeverJudgedIsNoPass(t *testing.T) {
	silent := func(duration time.Duration) trial {
		return trial{
			serve: serveArena, scenario: scenarios.Scenario{Duration: duration, Groups: []scenarios.Group{{Count: 1, Behavior: "silent"}}},
		}
	}
	silent(5*time.Second).run(t).is(reports.Fail, "offender").says("no samples", "ended before")
	if r := silent(12 * time.Second).run(t).is(reports.Pass); strings.Contains(r.String(), "joined") {
		t.Errorf("a run without honest bots has checks on them:\n%s", r)
	}
}

func TestABotThatAStageSentHomeJoinsAfresh(t *testing.T) {
	churn := scenarios.Churn{Stay: time.Second, Away: 20 * time.Second, Resume: true}
	s := scenarios.Scenario{
		Duration: 3 * time.Second, Groups: []scenarios.Group{{Count: 1, Room: "match/m", Churn: churn}},
		Stages: []scenarios.Stage{{Duration: time.Second}, {Duration: 70 * time.Second}, {Duration: time.Second, Count: 1}},
	}
	if r := (trial{serve: serveArena, scenario: s}).run(t); r.Metrics["join"].Count != 2 || len(r.Errors) > 0 {
		t.Errorf("want two joins, the second after the seat has lapsed:\n%s", r)
	}
}

func TestShortMatchesWithoutResultsAreViolations(t *testing.T) {
	s := bots(1, 10*time.Second)
	s.Groups[0].Room = "match/m"
	trial{scenario: s, server: withFault(func(t *tick) {
		t.Send = func(_ uint16, state proto.State) []byte {
			return state.Append(proto.Lobby{Playing: state.Tick%60 < 50}.Append(nil))
		}
	})}.run(t).says("a match without Results")
}
