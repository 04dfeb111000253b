package judge_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/subprocess"
	"github.com/arena/arena/internal/testkit/natspipe"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

func scenarioOf(t *testing.T, game servergen.Game, hostAndPort string) scenarios.Scenario {
	group := scenarios.Group{Count: game.Bots, Source: game.Script(), InputRate: game.StateRate}
	if game.Client != (servergen.Client{}) {
		group.Source, group.Exec, group.PerProcess = "", "client", game.Client.PerProcess
	}
	if game.Stay > 0 {
		group.Churn = scenarios.Churn{Stay: game.Stay, Away: game.Stay / 5}
	}
	if err := group.Network.UnmarshalText([]byte(game.Link.String())); err != nil {
		t.Fatal(err)
	}
	return scenarios.Scenario{
		Addr: game.Transport.URL(hostAndPort), Duration: game.Duration, TickRate: game.TickRate, StateRate: game.StateRate,
		Groups: []scenarios.Group{group},
	}
}

// change adjusts a run.
type change func(*scenarios.Scenario, *botclient.Options)

// playOnFakeClock runs the real bots and the real judge against a game, and returns their report and the oracle's.
func playOnFakeClock(t *testing.T, game servergen.Game, changes ...change) (report *reports.Report, truth servergen.Truth) {
	synctest.Test(t, func(t *testing.T) {
		server := servergen.Start(game)
		defer func() { truth = server.Close() }()
		scenario := scenarioOf(t, game, "127.0.0.1:7777")
		options := botclient.Options{Dial: server.ServeInMemory(), Log: server.Log(), Workers: game.Workers, AllowExec: true}
		ctx := subprocess.WithSystem(t.Context(), server.Clients(options.Dial))
		for _, change := range changes {
			change(&scenario, &options)
		}
		if game.Workers > 0 {
			startWorkers(ctx, t, &options)
		}
		// A run that would never end is interrupted, and so gets no verdict.
		ctx, cancel := context.WithTimeout(ctx, game.Queue+game.Duration+2*time.Minute+time.Duration(game.Bots)*game.Client.Startup)
		defer cancel()
		var err error
		if report, err = botclient.Run(ctx, scenario, options); err != nil {
			t.Fatalf("%v\n%v", err, game)
		}
	})
	if report == nil {
		t.FailNow()
	}
	return report, truth
}

func startWorkers(ctx context.Context, t *testing.T, options *botclient.Options) {
	nats := natspipe.Start(t)
	var working sync.WaitGroup
	for i := range options.Workers {
		conn, own := nats.Connect(), botclient.Options{Dial: options.Dial, Log: options.Log, AllowExec: true}
		working.Go(func() { _ = botclient.Work(ctx, conn, fmt.Sprint(i), own) })
	}
	t.Cleanup(working.Wait)
	options.NATS = nats.Connect()
	synctest.Wait()
}

func describe(game servergen.Game, report *reports.Report, truth servergen.Truth) string {
	return fmt.Sprintf("%s for a server graded %s (%s)\n%v\nfindings: %q\ndiagnosis: %q",
		report.Verdict, truth.Grade, truth.Why, game, report.Findings, report.Diagnosis)
}
