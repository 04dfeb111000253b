package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/arena/arena/cmd/arena/internal/matches"
)

func (p *process) matchesCommand() *cobra.Command {
	var db string
	var limit int
	cmd := &cobra.Command{
		Use:   "matches",
		Short: "List the matches that a server has stored, the newest first",
		Long: `List the matches that "arena serve --db FILE" has stored, the newest first.
The server may still be running. Give a match's id to "arena replay" to confirm its result.`,
		Example: "  arena matches --db matches.db",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit < 1 {
				return errors.New("--limit must be above 0")
			}
			return matches.List(cmd.Context(), p.Console, db, limit)
		},
	}
	requireDatabase(cmd, &db)
	cmd.Flags().IntVar(&limit, "limit", 100, "list at most this `NUMBER` of matches")
	return cmd
}
