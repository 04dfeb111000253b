package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

const (
	untilInterrupted = 30 * 24 * time.Hour // the longest run there is

	// walker drives a client that has no script of its own.
	walker = `function onInput(bot, seq) {
  const maybe = () => bot.random() < 0.5;
  if (seq % 10 === 1) bot.press({ up: maybe(), down: maybe(), left: maybe(), right: maybe() });
}`
)

//go:embed arena.d.ts
var scriptTypes string

func (p *process) clientCommand() *cobra.Command {
	var types bool
	cmd := &cobra.Command{
		Use:   "client [FILE|NAME]",
		Short: "Run one bot, and print what it sends and receives",
		Long: `Run one bot, and print what it sends and receives. This is the way to debug a script.
Given a scenario, it runs a bot of the first group that has a script.`,
		Example: `  arena client --addr 127.0.0.1:7777 --duration 5s
  arena client --addr localhost:8080 --script my-game.js
  arena client colyseus --duration 1s
  arena client --types > arena.d.ts`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault),
	}
	set := cmd.Flags()
	flags := loadFlags{set: set}
	set.SortFlags = false
	set.StringVar(&flags.addr, "addr", defaultAddr, "the server's `ADDRESS`: host:port, tcp://, ws:// or wss://")
	set.StringVar(&flags.player.Script, "script", "", "a JavaScript `FILE` that drives the bot")
	_ = cmd.MarkFlagFilename("script", "js") // fails only for a flag that is missing
	set.StringVar(&flags.player.Room, "room", "", "the `ROOM` to join (default: any open one)")
	set.DurationVar(&flags.duration, "duration", 0, "the `TIME` to play (default: until Ctrl-C)")
	set.Float64Var(&flags.tickRate, "tick-rate", 20, "the server's `TICKS` a second, and so the bot's inputs")
	set.Uint64Var(&flags.seed, "seed", 0, "the `NUMBER` that the bot's random choices follow from")
	set.BoolVar(&flags.insecure, "insecure", false, "accept any TLS certificate")
	set.BoolVar(&types, "types", false, "print TypeScript declarations of what a script can use, and exit")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if types {
			_, err := fmt.Fprint(p.stdout, scriptTypes)
			return err
		}
		scenario, err := clientScenario(&flags, args)
		if err != nil {
			return err
		}
		report, err := botclient.Run(cmd.Context(), scenario, botclient.Options{Token: p.token(), Log: p.stderr, Trace: p.stdout})
		if err != nil {
			return withRemedy(err)
		}
		return p.reportClientErrors(report.Errors)
	}
	return cmd
}

func clientScenario(flags *loadFlags, args []string) (s scenarios.Scenario, err error) {
	var group scenarios.Group
	switch {
	case len(args) == 0:
		group, err = flags.group(1)
	case flags.player != scenarios.Group{}:
		err = errors.New("a scenario says how its bots play: leave out --script and --room")
	default:
		s, group, err = firstScripted(args[0])
	}
	if err != nil {
		return s, err
	}
	if group.Script == "" {
		group.Source = walker
	}
	group.Count = 1
	s.Groups, s.Ramp, s.Duration, s.Stages, s.Require = []scenarios.Group{group}, 0, untilInterrupted, nil, nil
	return flags.override(s)
}

func firstScripted(name string) (scenarios.Scenario, scenarios.Group, error) {
	s, err := scenarios.Load(name)
	for _, group := range s.Groups {
		if group.Script != "" {
			return s, group, err
		}
	}
	return s, scenarios.Group{}, cmp.Or(err, fmt.Errorf("%s has no script to show: use \"arena run\" for it", name))
}

// reportClientErrors ends on what went wrong for the bot. The server's pace is not judged.
func (p *process) reportClientErrors(causes []reports.Cause) error {
	var code error
	for _, c := range causes {
		kind := measure.Kind(c.Kind)
		if kind == measure.JoinFailure && strings.HasPrefix(c.Cause, "cannot connect to ") {
			return fmt.Errorf("%s; start your server, or one with \"arena serve\", and point --addr at it", c.Cause)
		}
		line := c.Kind + ": " + c.Cause
		if c.Detail != "" {
			line += " (" + c.Detail + ")"
		}
		fmt.Fprintln(p.stderr, "arena:", display.Printable(line))
		if kind == measure.GeneratorFault {
			code = exitInvalid
		}
		code = cmp.Or(code, error(exitFail))
	}
	return code
}
