package main

import (
	"context"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/service"
)

func (p *process) workerCommand() *cobra.Command {
	var daemon service.Daemon
	options := botclient.Options{Log: p.Stderr}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run bots for load tests that were started with --workers",
		Long: `Run bots on this machine for a load test that was started elsewhere with --workers and --nats.
The worker serves one test at a time, and then waits for the next.

Anyone who can use your NATS server can have a worker run any script against any address,
so give NATS credentials and TLS.`,
		Example: `  arena worker --nats nats://10.0.0.5:4222
  arena bots --addr 10.0.0.9:7777 --count 20000 --workers 8 --nats nats://10.0.0.5:4222`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return daemon.Run(cmd.Context(), p.Console, cmd.CommandPath(), func(ctx context.Context, conn *nats.Conn, name string) error {
				return botclient.Work(ctx, conn, name, options)
			})
		},
	}
	addDaemonFlags(cmd, &daemon, "on which to wait for work", "reports")
	addSourceFlag(cmd, &options.Sources)
	cmd.Flags().BoolVar(&options.AllowExec, "allow-exec", false, "run any command that a coordinator sends, as for --exec")
	return cmd
}
