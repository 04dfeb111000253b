package judge_test

import (
	"flag"
	"fmt"
	"maps"
	"net"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/natspipe"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "the first of the generated servers to judge")
	seeds     = flag.Uint64("seeds", 300, "how many of them")
)

func scenarioOf(game servergen.Game, addr string) scenarios.Scenario {
	group := scenarios.Group{Count: game.Bots, Source: servergen.Script, InputRate: game.StateRate}
	if game.Stay > 0 {
		group.Churn = scenarios.Churn{Stay: game.Stay, Away: game.Stay / 5}
	}
	return scenarios.Scenario{
		Addr: addr, Duration: game.Duration, TickRate: game.TickRate, StateRate: game.StateRate, Groups: []scenarios.Group{group},
	}
}

// change adjusts a run.
type change func(*scenarios.Scenario, *botclient.Options)

// failFastIfFaultless shows that --fail-fast stops no healthy server.
func failFastIfFaultless(game servergen.Game) change {
	return func(_ *scenarios.Scenario, o *botclient.Options) { o.FailFast = game.Fault.Kind == servergen.None }
}

func playOnFakeClock(t *testing.T, game servergen.Game, changes ...change) (report *reports.Report, truth servergen.Truth) {
	synctest.Test(t, func(t *testing.T) {
		scenario, options := scenarioOf(game, "tcp://127.0.0.1:7777"), botclient.Options{Workers: game.Workers}
		for _, change := range changes {
			change(&scenario, &options)
		}
		listener, socket := pipenet.Listen(), pipenet.ListenPacket()
		dial := listener.Dial
		if !strings.HasPrefix(scenario.Addr, "tcp") {
			dial = socket.Dial
		}
		options.Dial = dial
		if game.Workers > 0 {
			nats := natspipe.Start(t)
			var working sync.WaitGroup
			for i := range game.Workers {
				conn := nats.Connect()
				working.Go(func() { _ = botclient.Work(t.Context(), conn, fmt.Sprint(i), botclient.Options{Dial: dial}) })
			}
			t.Cleanup(working.Wait)
			options.NATS = nats.Connect()
			synctest.Wait()
		}
		server := servergen.Start(game)
		server.ServeStreams(listener)
		if strings.HasPrefix(scenario.Addr, "kcp2k") {
			server.ServeKCP(socket)
		} else {
			server.ServeDatagrams(socket)
		}
		var err error
		report, err = botclient.Run(t.Context(), scenario, options)
		truth = server.Close()
		if err != nil {
			t.Fatal(err)
		}
	})
	if report == nil {
		t.FailNow()
	}
	return report, truth
}

// wordsFor holds what a diagnosis says of each kind of fault, when it does not name who had it.
var wordsFor = map[servergen.Kind]string{
	servergen.Freeze:     "A freeze",
	servergen.Stall:      "A freeze",
	servergen.Repeat:     "A freeze",
	servergen.Slow:       "A slow spell|start late",
	servergen.LongTicks:  "Ticks take too long",
	servergen.Skipped:    "not every tick's state arrives|A slow spell: .* states came|States come unevenly",
	servergen.Bursts:     "States come unevenly",
	servergen.LateAcks:   "inputs wait",
	servergen.NeverStart: "kept waiting",
}

// namesFault reports whether the diagnosis names the planted fault by its kind, its room or its player, and nothing else.
func namesFault(game servergen.Game, diagnosis []string) bool {
	fault := game.Fault
	if wordsFor[fault.Kind] == "" {
		return false // an empty pattern would match anything
	}
	right := []string{wordsFor[fault.Kind]}
	if fault.Kind == servergen.Bursts && game.StateRate > game.TickRate {
		right = append(right, wordsFor[servergen.Skipped]) // states of one tick that come together count as one
	}
	if fault.Room != servergen.All {
		right = append(right, fmt.Sprintf(`bad rooms?: (only|the worst,) "r%d\.`, fault.Room))
		first := fault.Room * game.RoomSize
		for bot := first; bot < first+game.RoomSize; bot++ {
			// Where rooms cannot be told apart, a bad one is a few bad players.
			if bot == fault.Bot || (fault.Bot == servergen.All && !strings.HasPrefix(game.RoomName(0, 0), "r")) {
				right = append(right, fmt.Sprintf(`bad players?: (only|the worst,) bot %d\b`, bot))
			}
		}
	}
	pattern := regexp.MustCompile(strings.Join(right, "|"))
	return len(diagnosis) > 0 && !slices.ContainsFunc(diagnosis, func(paragraph string) bool { return !pattern.MatchString(paragraph) })
}

func describe(game servergen.Game, report *reports.Report, truth servergen.Truth) string {
	return fmt.Sprintf("%s for a server that is %s (%s)\n%+v\ndiagnosis: %q\nfindings: %q\nnotes: %q",
		report.Verdict, truth.Grade, truth.Why, game, report.Diagnosis, report.Findings, report.Notes)
}

func TestGeneratedServersGetTheRightVerdict(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // which halves the time
	counts := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		game := servergen.Generate(seed)
		report, truth := playOnFakeClock(t, game, failFastIfFaultless(game))
		counts[fmt.Sprint(truth.Grade, " ", report.Verdict)]++
		switch {
		case game.Fault.Kind == servergen.None && truth.Grade == servergen.Bad:
			t.Errorf("seed %d: the oracle blames a server without a fault: %s", seed, describe(game, report, truth))
		case truth.Grade == servergen.Healthy && report.Verdict != reports.Pass, truth.Grade == servergen.Bad && report.Verdict != reports.Fail:
			t.Errorf("seed %d: wrong verdict: %s", seed, describe(game, report, truth))
		case truth.Grade == servergen.Bad && !namesFault(game, report.Diagnosis):
			t.Errorf("seed %d: wrong diagnosis: %s", seed, describe(game, report, truth))
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		t.Log(outcome, counts[outcome])
	}
	if *seeds >= 100 && 4*min(counts["healthy PASS"], counts["bad FAIL"]) < int(*seeds) {
		t.Errorf("too few of the servers are clearly healthy, or clearly bad: %v", counts)
	}
}

func TestBurstsThatMoveARateAreNamedAsBursts(t *testing.T) {
	for _, seed := range []uint64{2181, 2834} {
		game := servergen.Generate(seed)
		if report, truth := playOnFakeClock(t, game); game.Fault.Kind != servergen.Bursts || !namesFault(game, report.Diagnosis) {
			t.Errorf("seed %d: %s", seed, describe(game, report, truth))
		}
	}
}

// The fake network never meets the poller. On real sockets the machine may hold either side up,
// but the oracle sees what the server really sent.
func TestTheMainCasesOnRealSockets(t *testing.T) {
	everyone := servergen.Fault{Room: servergen.All, Bot: servergen.All, From: time.Second, To: 4 * time.Second, Size: 0.9}
	fault := func(kind servergen.Kind, bot int) servergen.Fault {
		f := everyone
		f.Kind, f.Bot = kind, bot
		return f
	}
	var running sync.WaitGroup
	for name, game := range map[string]servergen.Game{
		"a flood of other messages":   {Chatter: 200},
		"wraps, copies and echoes":    {TickBits: 8, FirstTick: 240, Copies: 3, Echo: 2},
		"rounds":                      {Ending: servergen.ToResults, Round: 2 * time.Second, Results: time.Second},
		"a freeze that repeats":       {Fault: fault(servergen.Repeat, servergen.All)},
		"a slow spell":                {Fault: fault(servergen.Slow, servergen.All)},
		"one player's inputs ignored": {Fault: fault(servergen.LateAcks, 1)},
	} {
		game.Duration, game.Bots, game.RoomSize, game.TickRate, game.StateRate = 6*time.Second, 3, 3, 5, 5
		for _, network := range []string{"tcp", "udp"} {
			running.Go(func() { t.Run(name+" over "+network, func(t *testing.T) { playOnSockets(t, game, network) }) })
		}
	}
	running.Wait()
}

func playOnSockets(t *testing.T, game servergen.Game, network string) {
	server := servergen.Start(game)
	var addr net.Addr
	if network == "tcp" {
		listener, err := net.Listen(network, "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		server.ServeStreams(listener)
		addr = listener.Addr()
	} else {
		socket, err := net.ListenPacket(network, "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		server.ServeDatagrams(socket)
		addr = socket.LocalAddr()
	}
	report, err := botclient.Run(t.Context(), scenarioOf(game, network+"://"+addr.String()), botclient.Options{})
	truth := server.Close()
	if err != nil {
		t.Fatal(err)
	}
	want := reports.Pass
	if game.Fault.Kind != servergen.None {
		want = reports.Fail
	} else if truth.Grade != servergen.Healthy && report.Bots.Joined == game.Bots {
		t.Skipf("the machine held the server up: %s", truth.Why)
	}
	if report.Bots.Joined != game.Bots || report.Verdict != want {
		t.Error(describe(game, report, truth))
	}
}
