package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/run"
	"github.com/arena/arena/scenarios"
)

//go:embed arena.d.ts
var scriptTypes string

func (p *process) clientCommand() *cobra.Command {
	var types bool
	var reporter string
	cmd := &cobra.Command{
		Use:   "client [FILE|NAME]",
		Short: "Run one bot, and print what it sends and receives",
		Long: `Run one bot, and print what it sends and receives. This is the way to debug a script.
With --exec it prints the events and the output of one process of your own client.
Given a scenario, it runs a bot of the first group that has a script or a command.`,
		Example: `  arena client --addr 127.0.0.1:7777 --duration 5s
  arena client --addr localhost:8080 --script my-game.js
  arena client colyseus --duration 1s
  arena client --types > arena.d.ts
  arena client --reporter csharp > Assets/Arena.cs
  arena client --addr game:7777 --exec './MyGame -batchmode -nographics -connect {addr}'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault),
	}
	set := cmd.Flags()
	flags := p.newLoadFlags()
	flags.set = set
	set.SortFlags = false
	set.StringVar(&flags.player.Script, "script", "", "a JavaScript or TypeScript `FILE` that drives the bot")
	_ = cmd.MarkFlagFilename("script", "js", "mjs", "ts", "mts") // fails only for a flag that is missing
	flags.addExecFlags(cmd)
	flags.addAllowExecFlag(cmd)
	set.StringVar(&flags.player.Room, "room", "", "the `ROOM` to join (default: any open one)")
	set.IntVar(&flags.count, "count", 1, "the `NUMBER` of bots, for a match that needs several")
	set.DurationVar(&flags.duration, "duration", 0, "the `TIME` to play (default: until Ctrl-C)")
	set.Uint64Var(&flags.seed, "seed", 0, "seed the bot's random choices with this `NUMBER`")
	flags.addNetworkFlag(cmd)
	flags.env.add(cmd)
	groupFlags(cmd, "Bot")

	set.StringVar(&flags.addr, "addr", defaultAddr, "the server's `ADDRESS`: host:port, tcp://, ws:// or wss://")
	set.BoolVar(&flags.runner.Insecure, "insecure", false, "accept any TLS certificate")
	set.Float64Var(&flags.tickRate, "tick-rate", 20, "the server's `TICKS` a second, and so the bot's inputs")
	flags.addJoinTimeoutFlag(cmd)
	groupFlags(cmd, "Server")

	set.BoolVar(&types, "types", false, "print TypeScript declarations of what a script can use, and exit")
	set.StringVar(&reporter, "reporter", "", "print the file to add to a client in this `LANGUAGE`, and exit: csharp, gdscript, cpp or node")
	_ = cmd.RegisterFlagCompletionFunc("reporter", cobra.FixedCompletions(reporterLanguages(), cobra.ShellCompDirectiveNoFileComp))
	groupFlags(cmd, "Files for your project")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if types {
			_, err := fmt.Fprint(p.Stdout, scriptTypes)
			return err
		}
		if set.Changed("reporter") {
			return printReporter(p.Stdout, reporter)
		}
		scenario, err := clientScenario(&flags, args)
		if err != nil {
			return err
		}
		verdict, err := flags.runner.Trace(cmd.Context(), scenario)
		return cmp.Or(err, exitFor(verdict))
	}
	return cmd
}

func clientScenario(flags *loadFlags, args []string) (s scenarios.Scenario, err error) {
	var group scenarios.Group
	switch {
	case len(args) == 0:
		group, err = flags.group(1)
	case flags.player != scenarios.Group{}:
		err = errors.New("a scenario says how its bots play: leave out --script and --room, or --exec")
	default:
		s, group, err = run.FirstScripted(args[0])
	}
	if err != nil {
		return s, err
	}
	if !flags.set.Changed("count") {
		flags.count = max(1, flags.player.PerProcess) // one whole process
	}
	return flags.override(run.Traced(s, group, flags.count))
}
