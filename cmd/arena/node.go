package main

import (
	"context"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/service"
	"github.com/arena/arena/server"
)

func (p *process) nodeCommand() *cobra.Command {
	var daemon service.Daemon
	var config server.NodeConfig
	cmd := &cobra.Command{
		Use:   "node",
		Short: "Run the rooms of servers that were started with --nats",
		Long: `Run the rooms of servers that were started with --nats. The players' connections stay with the server.

After SIGINT or SIGTERM the node takes no new rooms, and exits when its matches have ended
and its other rooms have emptied or had their --drain time. A second signal exits at once.`,
		Example: `  arena node --nats nats://10.0.0.5:4222
  arena serve --nats nats://10.0.0.5:4222 --listen :7777`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseZero(cmd, "max-rooms", "drain"); err != nil {
				return err
			}
			return daemon.Run(cmd.Context(), p.Console, cmd.CommandPath(), func(ctx context.Context, conn *nats.Conn, name string) error {
				config.Name, config.Logger = name, p.Logger()
				return server.RunNode(ctx, conn, config)
			})
		},
	}
	addDaemonFlags(cmd, &daemon, "on which to wait for rooms", "servers' logs")
	cmd.Flags().IntVar(&config.MaxRooms, "max-rooms", server.DefaultNodeRooms, "refuse rooms past this `NUMBER`")
	cmd.Flags().DurationVar(&config.Drain, "drain", server.DefaultDrain,
		"the `TIME` for which rooms other than matches play on after a signal")
	return cmd
}
