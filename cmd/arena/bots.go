package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/scenarios"
)

func (p *process) botsCommand() *cobra.Command {
	flags := p.newLoadFlags()
	cmd := &cobra.Command{
		Use:   "bots",
		Short: "Load a server with bots, and give a verdict",
		Long: `Load a server with bots, and check that it holds its tick rate. For your own game, give --script
or --exec. Without either, the bots speak arena's own protocol.

The exit code is 0 for PASS, 1 for FAIL, 2 if the run could not start, and 3 for INVALID, which
means that arena could not tell, for example because this machine was too busy.`,
		Example: `  arena bots --count 20 --serve
  arena bots --addr game.internal:7777 --count 500 --duration 2m --require 'arrival.p99<=60ms'
  arena bots --addr localhost:8080 --script my-game.js --tick-rate 30
  arena bots --addr game:7777 --exec './MyGame -batchmode -nographics -connect {addr}' --count 50`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			group, err := flags.group(flags.count)
			if err != nil {
				return err
			}
			return flags.run(cmd.Context(), scenarios.Scenario{Name: "bots", Duration: flags.duration, Groups: []scenarios.Group{group}})
		},
	}
	cmd.Flags().IntVar(&flags.count, "count", 20, "the `NUMBER` of bots")
	cmd.Flags().DurationVar(&flags.duration, "duration", 10*time.Second, "the `TIME` that they play, once all have joined")
	flags.addPlayerFlags(cmd)
	flags.addRunFlags(cmd, defaultAddr)
	return cmd
}
