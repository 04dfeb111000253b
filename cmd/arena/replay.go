package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/matches"
)

func (p *process) replayCommand() *cobra.Command {
	var db string
	cmd := &cobra.Command{
		Use:   "replay ID",
		Short: "Play a stored match again from its inputs, and confirm its result",
		Long: `Play a stored match again from its players' inputs, and compare the result with the stored one.
"arena matches" lists the ids. The exit code is 0 if the results are the same, and 1 if not.`,
		Example: "  arena replay 1 --db matches.db",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := strconv.ParseUint(args[0], 10, 32)
			if err != nil {
				return fmt.Errorf("%q is not a match's id: arena matches lists them", args[0])
			}
			verdict, err := matches.Replay(cmd.Context(), p.Console, db, uint32(id))
			return cmp.Or(err, exitFor(verdict))
		},
	}
	requireDatabase(cmd, &db)
	return cmd
}
