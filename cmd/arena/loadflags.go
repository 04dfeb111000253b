package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/arena/arena/cmd/arena/internal/run"
	"github.com/arena/arena/cmd/arena/internal/run/output"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

const defaultAddr = "127.0.0.1:7777"

// loadFlags are the flags of the verbs that run bots. Each means the same in all of them.
type loadFlags struct {
	set    *pflag.FlagSet
	runner run.Runner
	env    envFlag

	// These override the scenario.
	addr        string
	count       int
	duration    time.Duration
	seed        uint64
	tickRate    float64
	stateRate   float64
	require     []string
	joinTimeout time.Duration
	network     string

	player  scenarios.Group // for a verb without a scenario file
	file    string          // the scenario's, for a verb with one
	outputs output.Files[*reports.Report]
}

func (p *process) newLoadFlags() loadFlags {
	return loadFlags{runner: run.Runner{Console: p.Console}}
}

// addRunFlags adds what every run takes, after the verb's own flags for the load. addr is the default that the help shows.
func (f *loadFlags) addRunFlags(cmd *cobra.Command, addr string) {
	f.set = cmd.Flags()
	f.set.Uint64Var(&f.seed, "seed", 0, "seed the bots' random choices with this `NUMBER`")
	f.addNetworkFlag(cmd)
	f.env.add(cmd)
	groupFlags(cmd, "Load")

	f.set.StringVar(&f.addr, "addr", addr, "the server's `ADDRESS`: host:port, tcp://, ws:// or wss://")
	f.set.BoolVar(&f.runner.Serve, "serve", false, "start a reference server for this run, and test that")
	f.set.BoolVar(&f.runner.Insecure, "insecure", false, "accept any TLS certificate")
	addSourceFlag(cmd, &f.runner.Bots.Sources)
	groupFlags(cmd, "Server")

	f.set.Float64Var(&f.tickRate, "tick-rate", 20, "the `TICKS` a second that the server should hold")
	f.set.Float64Var(&f.stateRate, "state-rate", 0, "the `STATES` a second that it should send (default: the tick rate)")
	f.set.StringArrayVar(&f.require, "require", nil, "add or replace a `CHECK`, as in 'arrival.p99<=60ms' or 'tick off'; repeatable")
	f.addJoinTimeoutFlag(cmd)
	f.set.StringVar(&f.runner.Watch, "watch", "",
		"check the server's CPU and leaks: give a Prometheus `URL`, a local process id, or \"off\" (default: on with --serve)")
	f.set.StringArrayVar(&f.runner.WatchMetrics, "watch-metric", nil,
		"watch a Prometheus metric of your own, as `NAME=METRIC`: memory=my_rss_bytes or rooms=game_rooms; repeatable")
	f.set.BoolVar(&f.runner.Bots.FailFast, "fail-fast", false, "end the run as soon as its failure is certain")
	groupFlags(cmd, "Checks")

	f.set.StringVar(&f.runner.Live, "live", "", "serve the run's page and /metrics on `ADDRESS` while it goes, as in 127.0.0.1:8080")
	addReportFlags(cmd, &f.outputs)
	groupFlags(cmd, "Output")

	f.set.IntVar(&f.runner.Bots.Workers, "workers", 0, "spread the bots over this `NUMBER` of \"arena worker\" processes")
	addNATSFlags(cmd, &f.runner.NATS, "on which the workers wait")
	groupFlags(cmd, "Many machines")
}

func (f *loadFlags) addJoinTimeoutFlag(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.joinTimeout, "join-timeout", 10*time.Second, "the `TIME` that a bot has to get in, or to connect again")
}

func (f *loadFlags) addNetworkFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.network, "network", "",
		"simulate a network `LINK` for each bot: wifi, 4g, 3g, or settings as in delay=75ms,jitter=10ms,loss=2%,rate=1mbit")
}

// addPlayerFlags adds the flags that say how the bots play.
func (f *loadFlags) addPlayerFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.player.Script, "script", "", "a JavaScript or TypeScript `FILE` that drives each bot")
	f.addExecFlags(cmd)
	cmd.Flags().StringVar(&f.player.Behavior, "behavior", "",
		"how bots without a script play, by `NAME`: random (default), idle, chaser, …")
	cmd.Flags().StringVar(&f.player.Room, "room", "", "the `ROOM` to join (default: any open one)")
	// These fail only for a flag that does not exist.
	_ = cmd.MarkFlagFilename("script", "js", "mjs", "ts", "mts")
	_ = cmd.RegisterFlagCompletionFunc("behavior", cobra.FixedCompletions(scenarios.Behaviors(), cobra.ShellCompDirectiveNoFileComp))
}

func (f *loadFlags) addExecFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.player.Exec, "exec", "",
		"run your own client as the bots: a `COMMAND` in which {addr}, {host}, {port} and {index} are filled in")
	cmd.Flags().IntVar(&f.player.PerProcess, "per-process", 0, "the `NUMBER` of bots that each process of --exec plays (default: 1)")
}

// addAllowExecFlag is for the verbs that take a scenario file.
func (f *loadFlags) addAllowExecFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.runner.Bots.AllowExec, "allow-exec", false, "run the commands that the scenario gives as exec")
}

// run is the whole of a verb that runs one scenario.
func (f *loadFlags) run(ctx context.Context, scenario scenarios.Scenario) error {
	scenario, err := f.prepare(scenario)
	if err != nil {
		return err
	}
	report, err := f.runner.Run(ctx, scenario)
	if err != nil {
		return err
	}
	return f.finish(report)
}

// finish writes a report's outputs, and returns its exit code.
func (f *loadFlags) finish(report *reports.Report) error {
	return cmp.Or(f.outputs.Write(f.runner.Console, report), exitFor(report.Verdict))
}

// group returns count bots that play as the flags say.
func (f *loadFlags) group(count int) (g scenarios.Group, err error) {
	g = f.player
	g.Count = count
	if g.Script != "" {
		g.Source, err = scenarios.ReadScript(g.Script)
	}
	return g, err
}

// prepare returns the scenario to run, once it and the outputs are known to be good.
func (f *loadFlags) prepare(s scenarios.Scenario) (scenarios.Scenario, error) {
	s, err := f.override(s)
	inputs := []string{f.file}
	for _, g := range s.Groups {
		inputs = append(inputs, g.Script)
	}
	return s, errors.Join(err, f.outputs.Check(inputs...))
}

// check refuses flags that are out of range, or that contradict each other.
func (f *loadFlags) check() error {
	given := f.set.Changed
	workersLackNATS := given("workers") != (natsArgs(f.set) != nil)
	return cmp.Or(
		refuse(f.runner.Serve && given("addr"),
			"--serve starts a server of its own, on a free port: leave out either --serve or --addr"),
		refuse(given("addr") && f.addr == "", "--addr is empty: give host:port, as in "+defaultAddr),
		refuse(given("script") && f.player.Script == "", "--script is empty: name a JavaScript file, or leave it out"),
		refuse(given("exec") && f.player.Exec == "", "--exec is empty: give a command, or leave it out"),
		refuse(given("exec") && (given("script") || given("behavior")), "--exec says how the bots play: leave out --script and --behavior"),
		refuse(given("exec") && (given("room") || given("source")),
			"the client of --exec makes its own connections: leave out --room and --source, and set them in its command"),
		refuse(given("per-process") && (!given("exec") || f.player.PerProcess < 1),
			"--per-process takes 1 or more, and goes with --exec, as in --exec 'node bots.js' --per-process 50"),
		refuse(given("watch") && f.runner.Watch == "", "--watch is empty: give a URL, as in http://127.0.0.1:9090/metrics, or \"off\""),
		refuse(workersLackNATS || (given("workers") && f.runner.Bots.Workers < 1),
			"--workers and --nats go together, as in --workers 3 --nats nats://127.0.0.1:4222"),
		refuse(given("workers") && given("source"), "the workers make the connections: give --source to \"arena worker\""),
		refuse(given("live") && f.runner.Live == "", "--live is empty: give an address, as in 127.0.0.1:8080"),
		refuse(given("watch-metric") && (f.runner.Watch == run.WatchOff || (!given("watch") && !f.runner.Serve)),
			"--watch-metric needs --watch, with the endpoint that offers the metric"),
		refuse(given("count") && (f.count < 1 || f.count > scenarios.MaxBots),
			fmt.Sprintf("--count must be from 1 to %d", scenarios.MaxBots)),
		refuse(given("duration") && f.duration <= 0, "--duration must be above zero, as in 30s"),
		refuse(given("join-timeout") && f.joinTimeout <= 0, "--join-timeout must be above zero, as in 30s"),
		refuse(given("tick-rate") && f.tickRate == 0, "--tick-rate must be above zero, as in 20"),
		refuse(given("state-rate") && f.stateRate == 0, "--state-rate must be above zero, as in 10"),
	)
}

// override lays the flags that the user gave over a scenario, and validates the result.
func (f *loadFlags) override(s scenarios.Scenario) (scenarios.Scenario, error) {
	if err := f.check(); err != nil {
		return s, err
	}
	env, err := f.env.values(f.runner.Console.Getenv)
	if err != nil {
		return s, err
	}
	f.runner.Bots.Env = env
	given := f.set.Changed
	if given("exec") { // the user has typed this command, and no verb takes both it and a scenario file
		f.runner.Bots.AllowExec = true
	}
	if given("addr") {
		s.Addr = f.addr
	}
	if given("count") && f.file != "" {
		if err := coversGroups("--count", f.count, s); err != nil {
			return s, err
		}
		s = s.WithPeak(f.count)
	}
	if given("duration") {
		s = run.AtPeak(s)
		s.Ramp, s.Duration = 0, f.duration
	}
	if given("join-timeout") {
		s.JoinTimeout = f.joinTimeout
	}
	if given("network") {
		var network scenarios.Network
		if err := network.UnmarshalText([]byte(f.network)); err != nil {
			return s, fmt.Errorf("--network: %w", err)
		}
		s = run.OnNetwork(s, network)
	}
	if given("seed") {
		s.Seed = f.seed
	}
	if given("tick-rate") {
		s.TickRate = f.tickRate
	}
	if given("state-rate") {
		s.StateRate = f.stateRate
	}
	s.Insecure = s.Insecure || f.runner.Insecure
	s.Require = append(s.Require, f.require...)
	return s, s.Validate()
}

// coversGroups refuses so few bots that a part of the scenario would go untested.
func coversGroups(flag string, bots int, s scenarios.Scenario) error {
	problem := fmt.Sprintf("each of the scenario's %d groups needs a bot: give %s %[1]d or more", len(s.Groups), flag)
	return refuse(bots < len(s.Groups), problem)
}
