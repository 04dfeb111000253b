package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/run/output"
	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/secret"
)

func (p *process) checkCommand() *cobra.Command {
	var addr string
	var dialer dial.Dialer
	var out output.Files[*conformance.Result]
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Tell whether a server follows arena's protocol, rule by rule",
		Long: `Test a server that you wrote for arena's protocol against the core rules of PROTOCOL.md.
Each rule gets a row that shows what was expected and what came. This takes under 45 seconds.

If the server wants a token, set ARENA_TOKEN. The exit code is 0 if every rule holds, 1 if one
is broken, and 2 if one could not be tried.`,
		Example: `  arena check --addr 127.0.0.1:7777
  arena check --addr ws://127.0.0.1:8080/ws --json check.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			u, err := dial.Parse(addr)
			if err := errors.Join(err, out.Check()); err != nil {
				return err
			}
			fmt.Fprintln(p.Stderr, "Checking; the rules on idle clients take over ten seconds.")
			dialer.Secrets = secret.NewMask(p.Token(), nil, addr)
			result, err := conformance.Check(cmd.Context(), conformance.Target{Addr: u, Token: p.Token(), Dialer: &dialer})
			if err != nil {
				return err
			}
			if err := out.Write(p.Console, result); err != nil {
				return err
			}
			return exitForCheck(result.Verdict)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&addr, "addr", defaultAddr, "the server's `ADDRESS`: host:port, tcp://, ws:// or wss://")
	cmd.Flags().BoolVar(&dialer.Insecure, "insecure", false, "accept any TLS certificate")
	addOutputFlag(cmd, &out, "json", "the result as JSON", (*conformance.Result).WriteJSON)
	return cmd
}
