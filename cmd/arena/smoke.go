package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/natsconn"
	"github.com/arena/arena/cmd/arena/internal/smoke"
)

func (p *process) smokeCommand() *cobra.Command {
	var o smoke.Options
	var bus natsconn.Options // the server gets these as they were typed
	cmd := &cobra.Command{
		Use:   "smoke",
		Short: "Start the reference server, play one match on it, and check each step",
		Long: `Test that the reference server works on this machine, or with your game nodes.

This starts a server and plays one match on it, over TCP and WebSocket. It checks the lobby and
its settings, the start, a host who drops out and comes back, the results, the stored match and
its replay. The exit code is 0 if every step works, and 1 if one fails.`,
		Example: `  arena smoke --players 8 --seconds 60
  arena smoke --players 2 --seconds 2 --db matches.db
  arena smoke --seconds 5 --nats nats://10.0.0.5:4222    # on a running "arena node"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.Validate(); err != nil {
				return err
			}
			o.Token, o.ServerFlags = p.Token(), natsArgs(cmd.Flags())
			fmt.Fprintf(p.Stderr, "Playing a match of %d s.\n", o.Seconds)
			result, err := smoke.Run(cmd.Context(), o)
			if err != nil {
				return err
			}
			if err := result.WriteText(p.Stdout, p.Colour(p.Stdout)); err != nil {
				return err
			}
			return exitForCheck(result.Verdict)
		},
	}
	cmd.Flags().IntVar(&o.Players, "players", 8, "the `NUMBER` of players in the match")
	cmd.Flags().IntVar(&o.Seconds, "seconds", 60, "the `NUMBER` of seconds that the match lasts")
	cmd.Flags().StringVar(&o.DB, "db", "", "keep the match in the SQLite `FILE` (default: a temporary one)")
	addNATSFlags(cmd, &bus, "whose nodes run the match (default: the server runs it)")
	return cmd
}
