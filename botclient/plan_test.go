package botclient_test

import (
	"math/rand/v2"
	"net"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func TestSeedDecidesTheInputsWhateverTheServerDoes(t *testing.T) {
	inputs := func(seed uint64, server faultserver.Config) map[string][]proto.Input {
		all := trial{server: server, scenario: scenarios.Scenario{Seed: seed, Duration: 3 * time.Second}}.run(t).server.Inputs()
		for name, sent := range all {
			if len(sent) < 59 || len(sent) > 61 {
				t.Fatalf("%s sent %d inputs in 3 s", name, len(sent))
			}
			all[name] = sent[:59]
		}
		return all
	}
	first := inputs(7, faultserver.Config{})
	if again := inputs(7, withFault(func(t *tick) { t.Withhold = true })); !reflect.DeepEqual(first, again) {
		t.Error("one seed gave two sets of inputs")
	}
	if reflect.DeepEqual(first, inputs(8, faultserver.Config{})) || reflect.DeepEqual(first["bot-0"], first["bot-1"]) {
		t.Error("two seeds, or two bots, gave the same inputs")
	}
}

func TestRampAndStages(t *testing.T) {
	r := trial{scenario: scenarios.Scenario{
		Ramp: 4 * time.Second, Duration: 2 * time.Second, Groups: []scenarios.Group{{Count: 8}},
		Stages: []scenarios.Stage{
			{Duration: time.Second, Count: 20}, {Duration: 2 * time.Second, Count: 0}, {Duration: 2 * time.Second, Count: 4},
		},
	}}.run(t).is(reports.Pass)
	for second, want := range []float64{1.5, 3.5, 5.5, 7.5, 8, 8, 14.5, 15.5, 5.5, 1.5, 3.5} {
		r.near("bots", r.Timeline[second].Bots, want, 0.2)
	}
	r.near("seconds", r.took.Seconds(), 11, 0.05)
	if b := r.Bots; b.Requested != 20 || b.Joined != 20 || b.Dropped > 0 {
		t.Errorf("bots: %+v", r.Bots)
	}
}

func TestPlannedLeavesAreNoDrops(t *testing.T) {
	churn := scenarios.Churn{Stay: 2 * time.Second, Away: time.Second}
	r := trial{scenario: scenarios.Scenario{Duration: 30 * time.Second, Groups: []scenarios.Group{{Count: 5, Churn: churn}}}}.run(t).
		is(reports.Pass)
	r.near("joins", float64(r.Metrics["join"].Count), 52, 6)
}

func TestARefusedRejoinFails(t *testing.T) {
	churn := scenarios.Churn{Stay: time.Second}
	trial{server: faultserver.Config{Seats: 6}, scenario: scenarios.Scenario{Groups: []scenarios.Group{{Count: 2, Churn: churn}}}}.
		run(t).is(reports.Fail, "joined")
}

func TestGroupsAreJudgedByTheirOwnTargets(t *testing.T) {
	r := trial{scenario: scenarios.Scenario{
		Groups: []scenarios.Group{{Name: "calm", Count: 1}, {Name: "fast", Count: 1, TickRate: 25, InputRate: 5}},
	}}.run(t)
	r.is(reports.Fail, "tick_rate", "state_rate").says("tick_rate (fast)", "tick_rate (calm)")
	r.near("inputs", float64(r.Generator.Inputs), 200+50, 2)
}

func TestInterruptKeepsWhatWasMeasured(t *testing.T) {
	r := trial{scenario: bots(2, 10*time.Minute), stopAt: 9 * time.Second}.run(t).is(reports.Interrupted).says("stopped after 9s")
	r.near("arrivals", float64(r.Metrics["arrival"].Count), 2*179, 2)
}

// stalling holds up its worker, as a starved generator would.
func stalling(pause time.Duration, when func(input int) bool) botclient.Options {
	return botclient.Options{Behaviors: map[string]botclient.Behavior{"random": func(index int, _ *rand.Rand) botclient.Steer {
		input := 0
		return func(proto.Player, *proto.State) proto.Keys {
			if input++; index == 0 && when(input) {
				time.Sleep(pause)
			}
			return 0
		}
	}}}
}

func TestAnOverloadedGeneratorIsInvalid(t *testing.T) {
	r := trial{options: stalling(120*time.Millisecond, func(int) bool { return true })}.run(t).says("could not keep up")
	if r.Verdict != reports.Invalid {
		t.Errorf("want INVALID, got:\n%s", r)
	}
}

func TestOneStallOfTheGeneratorIsNotHeldAgainstTheServer(t *testing.T) {
	// Only 0.7% of the inputs are late, so this is not the rule about late inputs.
	r := trial{scenario: bots(4, 50*time.Second, "input_ack.max<=200ms"),
		options: stalling(400*time.Millisecond, func(n int) bool { return n == 100 })}.run(t)
	r.is(reports.Invalid, "input_ack.max", "unknown.max").says("arena itself stalled", "400ms")
}

func TestAServersFaultIsAFailBesideAStalledGenerator(t *testing.T) {
	r := trial{
		server:  withFault(func(t *tick) { t.Work = 40 * time.Millisecond }),
		options: stalling(120*time.Millisecond, func(int) bool { return true }),
	}.run(t).says("tick.p99 was 40ms", "could not keep up")
	if r.Verdict != reports.Fail {
		t.Errorf("want FAIL, got:\n%s", r)
	}
}

func TestProgress(t *testing.T) {
	var seen []botclient.Progress
	trial{scenario: bots(3, 5*time.Second), options: botclient.Options{Progress: func(p botclient.Progress) { seen = append(seen, p) }}}.run(t)
	if len(seen) != 4 || slices.ContainsFunc(seen[1:], func(p botclient.Progress) bool {
		return p.Bots != 3 || p.TickRate < 19.9 || p.TickRate > 20.1 || p.Planned.Round(time.Second) != 5*time.Second
	}) {
		t.Errorf("progress: %+v", seen)
	}
}

func TestChaserGoesForTheCoin(t *testing.T) {
	sent := trial{scenario: scenarios.Scenario{Duration: time.Second, Groups: []scenarios.Group{{Count: 1, Behavior: "chaser"}}}}.run(t).
		server.Inputs()["bot-0"]
	if last := sent[len(sent)-1]; last.Keys != proto.Left|proto.Down {
		t.Errorf("from (500, 500) toward (100, 900) it pressed %04b", last.Keys)
	}
}

func TestATokenThatTheServerRepeatsStaysOutOfTheReport(t *testing.T) {
	r := trial{options: botclient.Options{Token: "sesame"}, server: withFault(func(t *tick) {
		t.Send = func(uint16, proto.State) []byte {
			return proto.Close{Reason: proto.ReasonDenied, Text: "sesame has expired"}.Append(nil)
		}
	})}.run(t).says("[token] has expired")
	var file strings.Builder
	if err := r.WriteJSON(&file); err != nil || strings.Contains(file.String(), "sesame") {
		t.Error(err, file.String())
	}
}

func TestEveryBehaviourThatAScenarioMayNameJoins(t *testing.T) {
	var groups []scenarios.Group
	for _, name := range scenarios.Behaviors() {
		groups = append(groups, scenarios.Group{Count: 1, Behavior: name})
	}
	r := trial{serve: serveArena, scenario: scenarios.Scenario{Duration: time.Second, Groups: groups}}.run(t)
	if r.Bots.Joined != len(groups) {
		t.Error(r)
	}
}

func TestATokenIsHiddenBeforeALongErrorIsCut(t *testing.T) {
	token := strings.Repeat("sesame", 40)
	s := bots(1, time.Second)
	s.Groups[0].Script, s.Groups[0].Source = "echo.js", `function onInput(bot) { bot.fail("x".repeat(200) + "`+token+`") }`
	if r := (trial{options: botclient.Options{Token: token}, scenario: s}).run(t).says("x[token]"); strings.Contains(r.String(), "sesame") {
		t.Error(r)
	}
}

func TestASlowLoginDoesNotLowerAStagesLoad(t *testing.T) {
	s := bots(1, time.Second)
	s.Stages = []scenarios.Stage{{Duration: 100 * time.Millisecond, Count: 400}, {Duration: 2 * time.Second, Count: 400}}
	s.Groups[0].Script, s.Groups[0].Source = "slow.js", `function onStart(bot) { bot.after(300, () => bot.joined("room")) }`
	most := 0
	r := trial{scenario: s, options: botclient.Options{Progress: func(p botclient.Progress) { most = max(most, p.Bots) }}}.run(t)
	if most != 400 {
		t.Errorf("at most %d bots of 400 were in at once:\n%s", most, r)
	}
}

func TestAWebSocketServerThatTurnsBotsAwayFails(t *testing.T) {
	s := bots(2, time.Second)
	s.Addr = "ws://pipe:1"
	r := trial{scenario: s, serve: func(l net.Listener) func() {
		full := &http.Server{
			Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }),
		}
		go func() { _ = full.Serve(l) }()
		return func() { _ = full.Close() }
	}}.run(t).says("0 of 2", "503")
	if r.Verdict != reports.Fail {
		t.Error(r)
	}
}

func TestAServerThatSendsLessWhileInputsAreLateIsNotBlamed(t *testing.T) {
	r := trial{
		server:  withFault(func(t *tick) { t.Withhold = t.Number > 10 && t.Number%3 > 0 }),
		options: stalling(120*time.Millisecond, func(int) bool { return true }),
	}.run(t)
	if r.Verdict != reports.Invalid || r.Unknown.Share < 0.9 {
		t.Errorf("want INVALID, got:\n%s", r)
	}
}
