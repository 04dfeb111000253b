package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/conformance"
	"github.com/arena/arena/internal/net/dial"
)

func (p *process) checkCommand() *cobra.Command {
	var addr string
	var dialer dial.Dialer
	var out destinations[*conformance.Result]
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Tell whether a server follows arena's protocol, rule by rule",
		Long: `Try each rule of the core of PROTOCOL.md against a server, in under 45 seconds, and show
what was expected and what came. A server that wants a token gets the one in ARENA_TOKEN.`,
		Example: `  arena check --addr 127.0.0.1:7777
  arena check --addr ws://127.0.0.1:8080/ws --json check.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			u, err := dial.Parse(addr)
			if err := errors.Join(err, out.check()); err != nil {
				return err
			}
			fmt.Fprintln(p.stderr, "Checking; the rules on idle clients take over ten seconds.")
			result, err := conformance.Check(cmd.Context(), conformance.Target{Addr: u, Token: p.token(), Dialer: &dialer})
			if err != nil {
				return err
			}
			if err := out.write(p, result); err != nil {
				return err
			}
			return exitForCheck(result.Verdict)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&addr, "addr", defaultAddr, "the server's `ADDRESS`: host:port, tcp://, ws:// or wss://")
	cmd.Flags().BoolVar(&dialer.Insecure, "insecure", false, "accept any TLS certificate")
	out.add(cmd, "json", "the result as JSON", (*conformance.Result).WriteJSON)
	return cmd
}

func exitForCheck(verdict conformance.Outcome) error {
	switch verdict {
	case conformance.Passed:
		return nil
	case conformance.Failed:
		return exitFail
	case conformance.Interrupted:
		return exitInterrupted
	default:
		return exitUsage
	}
}
