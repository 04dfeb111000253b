package main

import (
	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/arena/arena/botclient"
)

func (p *process) workerCommand() *cobra.Command {
	var service serviceFlags
	var sources sourceFlag
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Lend this machine to runs that ask for --workers",
		Long: `Lend this machine to runs that ask for --workers, one run at a time.
A worker runs any script against any address that it is sent: give NATS credentials and TLS.`,
		Example: `  arena worker --nats nats://10.0.0.5:4222
  arena bots --addr 10.0.0.9:7777 --count 20000 --workers 8 --nats nats://10.0.0.5:4222`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return service.run(cmd, p, func(conn *nats.Conn) error {
				return botclient.Work(cmd.Context(), conn, service.name, botclient.Options{Sources: sources, Log: p.stderr})
			})
		},
	}
	service.addFlags(cmd, "on which to wait for work", "reports")
	sources.add(cmd)
	return cmd
}
