package main

import (
	"github.com/spf13/cobra"

	"github.com/arena/arena/scenarios"
)

func (p *process) runCommand() *cobra.Command {
	flags := p.newLoadFlags()
	cmd := &cobra.Command{
		Use:   "run FILE|NAME",
		Short: "Run a scenario file, or a built-in scenario",
		Long:  "Run a scenario file, or a built-in scenario. A flag that you give overrides the scenario.",
		Example: `  arena run spike --serve
  arena run evening-peak.yaml --addr game.internal:7777 --html report.html`,
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault),
		Args: func(_ *cobra.Command, args []string) error {
			return refuse(len(args) != 1, "name one scenario: a YAML file, or one that \"arena scenarios\" lists")
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.file = args[0]
			scenario, err := scenarios.Load(flags.file)
			if err != nil {
				return err
			}
			return flags.run(cmd.Context(), scenario)
		},
	}
	cmd.Flags().IntVar(&flags.count, "count", 0, "scale the scenario to this `NUMBER` of bots at its peak")
	cmd.Flags().DurationVar(&flags.duration, "duration", 0, "play at the peak for this `TIME`, in place of the ramp and stages")
	flags.addAllowExecFlag(cmd)
	flags.addRunFlags(cmd, "")
	return cmd
}
