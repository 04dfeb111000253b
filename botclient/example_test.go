package botclient_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// startServer stands for the server under test.
func startServer() (addr string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	return listener.Addr().String(), serveArena(listener)
}

// One bot presses a key, and waits until the server has applied it.
func ExampleDial() {
	addr, stop := startServer()
	defer stop()

	ctx := context.Background()
	bot, err := botclient.Dial(ctx, addr, proto.Join{Name: "Ada", Room: "red"})
	if err != nil {
		panic(err)
	}
	defer bot.Close()

	var state proto.State
	for err = bot.Press(proto.Right); err == nil && state.Ack < 1; {
		state, err = bot.State(ctx)
	}
	fmt.Println(len(state.Players), "player and", len(state.Coins), "coins in", bot.Welcome.Room, err)
	// Output: 1 player and 10 coins in red <nil>
}

// A swarm in a Go test. There, a verdict other than PASS calls for t.Error.
func ExampleRun() {
	addr, stop := startServer()
	defer stop()

	report, err := botclient.Run(context.Background(), scenarios.Scenario{
		Addr:     addr,
		Duration: time.Second,
		Groups:   []scenarios.Group{{Count: 15}, {Count: 5, Behavior: "chaser"}},
		Require:  []string{"join.max <= 2s"},
	}, botclient.Options{})
	if err != nil {
		panic(err) // the run did not start
	}
	if report.Verdict != reports.Pass {
		_ = report.WriteText(os.Stderr, false)
	}
	fmt.Println(report.Bots.Joined, "bots joined and", report.Bots.Dropped, "dropped")
	// Output: 20 bots joined and 0 dropped
}

// Each bot picks a column of the arena, and walks there.
func ExampleBehavior() {
	addr, stop := startServer()
	defer stop()

	sentry := func(_ int, random *rand.Rand) botclient.Steer {
		post := uint16(random.IntN(1000))
		return func(me proto.Player, _ *proto.State) proto.Keys {
			if me.X < post {
				return proto.Right
			}
			return proto.Left
		}
	}
	report, err := botclient.Run(context.Background(),
		scenarios.Scenario{Addr: addr, Duration: time.Second / 2, Groups: []scenarios.Group{{Count: 10, Behavior: "sentry"}}},
		botclient.Options{Behaviors: map[string]botclient.Behavior{"sentry": sentry}})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Bots.Joined, "sentries joined")
	// Output: 10 sentries joined
}
