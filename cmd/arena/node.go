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
		Short: "Run games for reference servers that were started with --nats",
		Long: `Run the games of servers that were started with "arena serve --nats", to take CPU load off them.
Players stay connected to their server, which sends each room's ticks to a node through NATS.

After SIGINT or SIGTERM the node takes no new rooms. It lets its matches finish, gives its other
rooms the --drain time to empty, and then exits. A second signal makes it exit at once.`,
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
	cmd.Flags().IntVar(&config.MaxRooms, "max-rooms", server.DefaultNodeRooms, "run at most this `NUMBER` of rooms, for all servers together")
	cmd.Flags().DurationVar(&config.Drain, "drain", server.DefaultDrain,
		"after a signal, let rooms other than matches play on for this `TIME`")
	return cmd
}
