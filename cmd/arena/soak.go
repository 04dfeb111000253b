package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/run"
)

func (p *process) soakCommand() *cobra.Command {
	const maxMinutes = 30 * 24 * 60
	flags := p.newLoadFlags()
	flags.runner.Soak = true
	var minutes float64
	cmd := &cobra.Command{
		Use:   "soak",
		Short: "Hold a load for a long time, to find leaks and rare stalls",
		Long: `Hold a load for a long time, to find leaks and rare stalls. A fifth of the bots keep leaving and
rejoining. Add --watch to check your server's memory. Without --addr, this tests the built-in server.

The exit codes are those of "arena bots".`,
		Example: `  arena soak --minutes 10
  arena soak --addr game.internal:7777 --count 1000 --minutes 60 --html soak.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !(minutes >= 0.001 && minutes <= maxMinutes) {
				return errors.New("--minutes must be from 0.001 to 43200, as in 10 or 0.5")
			}
			group, err := flags.group(flags.count)
			if err != nil {
				return err
			}
			flags.runner.Serve = flags.runner.Serve || !cmd.Flags().Changed("addr")
			return flags.run(cmd.Context(), run.SoakScenario(group, time.Duration(minutes*float64(time.Minute))))
		},
	}
	cmd.Flags().Float64Var(&minutes, "minutes", 10, "how many `MINUTES` to run; fractions work")
	cmd.Flags().IntVar(&flags.count, "count", 100, "the `NUMBER` of bots")
	flags.addPlayerFlags(cmd)
	flags.addRunFlags(cmd, "")
	cmd.Flag("addr").Usage += " (default: a server of its own)"
	return cmd
}
