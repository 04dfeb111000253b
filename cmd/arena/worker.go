package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/arena/arena/botclient"
)

func (p *process) workerCommand() *cobra.Command {
	var bus natsFlags
	var name string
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
			if host, _ := os.Hostname(); name == "" {
				name = fmt.Sprintf("%s/%d", host, os.Getpid())
			}
			conn, err := bus.connect(p, "arena worker "+name)
			if err != nil {
				return err
			}
			defer conn.Close()
			return botclient.Work(cmd.Context(), conn, name, botclient.Options{Sources: sources, Log: p.stderr})
		},
	}
	bus.addFlags(cmd, "on which to wait for work")
	cmd.Flags().StringVar(&name, "name", "", "the `NAME` that reports show (default: the host's name and the process id)")
	sources.add(cmd)
	return cmd
}
