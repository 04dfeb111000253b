package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/run"
	"github.com/arena/arena/cmd/arena/internal/run/capacity"
	"github.com/arena/arena/scenarios"
)

type capacityFlags struct {
	loadFlags
	start, most int
	drain       time.Duration
}

func (p *process) capacityCommand() *cobra.Command {
	flags := capacityFlags{loadFlags: p.newLoadFlags()}
	cmd := &cobra.Command{
		Use:   "capacity [FILE|NAME]",
		Short: "Find the most bots with which the server still passes",
		Long: `Find the most bots with which the server still passes, to within 5%. arena runs one test, or step,
after another. It doubles the bots until a step fails, bisects, and repeats the last pass and the
first failure to be sure of them. Given a scenario, it scales that to each step's number of bots.`,
		Example: `  arena capacity --serve
  arena capacity evening-peak.yaml --addr game.internal:7777 --max 5000 --html capacity.html`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			scenario, err := flags.scenario(args)
			if err != nil {
				return err
			}
			bounds := capacity.Range{Least: len(scenario.Groups), Start: flags.start, Most: flags.most}
			report, err := flags.runner.Capacity(cmd.Context(), scenario, bounds, flags.drain)
			if err != nil {
				return err
			}
			return flags.finish(report)
		},
	}
	cmd.Flags().IntVar(&flags.start, "start", 20, "the `NUMBER` of bots in the first step")
	cmd.Flags().IntVar(&flags.most, "max", 10_000, "the greatest `NUMBER` of bots to try")
	cmd.Flags().DurationVar(&flags.duration, "step-duration", 10*time.Second, "the `TIME` that the bots of a step play")
	cmd.Flags().DurationVar(&flags.drain, "drain", 2*time.Second, "the `TIME` that the server gets between steps to let the bots go")
	flags.addPlayerFlags(cmd)
	flags.addAllowExecFlag(cmd)
	flags.addRunFlags(cmd, defaultAddr)
	return cmd
}

// scenario returns the load of one step, yet to be scaled.
func (f *capacityFlags) scenario(args []string) (s scenarios.Scenario, err error) {
	if err := cmp.Or(
		refuse(min(f.start, f.most) < 1 || f.most > scenarios.MaxBots,
			fmt.Sprintf("--start and --max must be from 1 to %d", scenarios.MaxBots)),
		refuse(f.duration <= 0, "--step-duration must be above zero, as in 30s"),
		refuse(f.drain < 0, "--drain must be zero or more, as in 5s"),
		refuse(len(args) > 0 && f.player != scenarios.Group{},
			"a scenario says how its bots play: leave out --script, --behavior and --room, or --exec"),
	); err != nil {
		return s, err
	}
	if len(args) > 0 {
		f.file = args[0]
		s, err = scenarios.Load(f.file)
	} else {
		s = scenarios.Scenario{Name: "capacity", Groups: make([]scenarios.Group, 1)}
		s.Groups[0], err = f.group(1)
	}
	err = cmp.Or(err, coversGroups("--max", f.most, s))
	if err != nil {
		return s, err
	}
	s = run.AtPeak(s)
	s.Duration = f.duration
	return f.prepare(s)
}
