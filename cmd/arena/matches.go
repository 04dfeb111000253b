package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/server"
)

func requireDatabase(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "db", "", "the `FILE` that arena serve --db wrote")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *path == "" {
			return errors.New("name the file that arena serve --db wrote, as in --db matches.db")
		}
		return nil
	}
}

func (p *process) matchesCommand() *cobra.Command {
	var db string
	var limit int
	cmd := &cobra.Command{
		Use:     "matches",
		Short:   "List the matches that a server has stored, the newest first",
		Example: "  arena matches --db matches.db",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit < 1 {
				return errors.New("--limit must be above 0")
			}
			matches, err := server.Matches(cmd.Context(), db, limit)
			if err != nil {
				return err
			}
			if len(matches) == limit {
				defer fmt.Fprintf(p.stderr, "These are the newest %d. Raise --limit to see any others.\n", limit)
			}
			return p.printMatches(matches)
		},
	}
	requireDatabase(cmd, &db)
	cmd.Flags().IntVar(&limit, "limit", 100, "list at most this `NUMBER` of matches")
	return cmd
}

func (p *process) printMatches(matches []server.Match) error {
	if len(matches) == 0 {
		fmt.Fprintln(p.stdout, "No match has finished yet.")
		return nil
	}
	var rows [][]string
	for _, m := range matches {
		var winner, score string
		if len(m.Standings) > 0 {
			winner, score = display.Printable(m.Standings[0].Name), fmt.Sprint(m.Standings[0].Score)
		}
		rows = append(rows, []string{
			fmt.Sprint(m.ID), m.Ended.Format(time.DateTime), display.Printable(m.Room),
			fmt.Sprint(m.Setup.Settings.Seconds), fmt.Sprint(m.Setup.Settings.Coins), strconv.Itoa(len(m.Standings)), winner, score,
		})
	}
	return display.Table(p.stdout, "rllrrrlr", []string{"id", "ended (UTC)", "room", "seconds", "coins", "players", "first", "score"}, rows)
}

func (p *process) replayCommand() *cobra.Command {
	var db string
	cmd := &cobra.Command{
		Use:     "replay ID",
		Short:   "Play a stored match again from its inputs, and confirm its result",
		Example: "  arena replay 1 --db matches.db",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := strconv.ParseUint(args[0], 10, 32)
			if err != nil {
				return fmt.Errorf("%q is not a match's id: arena matches lists them", args[0])
			}
			m, err := server.Replay(cmd.Context(), db, uint32(id), server.BuiltinGames())
			if err != nil && !errors.Is(err, server.ErrReplayDiffers) {
				return err
			}
			return p.printReplay(m, err)
		},
	}
	requireDatabase(cmd, &db)
	return cmd
}

func (p *process) printReplay(m server.Match, difference error) error {
	fmt.Fprintf(p.stdout, "Match %d in %s, as stored:\n", m.ID, display.Printable(m.Room))
	var rows [][]string
	for i, s := range m.Standings {
		rows = append(rows, []string{strconv.Itoa(i + 1), display.Printable(s.Name), fmt.Sprint(s.Score)})
	}
	if err := display.Table(p.stdout, "rlr", []string{"place", "player", "score"}, rows); err != nil {
		return err
	}
	if difference != nil {
		fmt.Fprintf(p.stdout, "%s: %s.\n", display.Paint("FAIL", p.colour(p.stdout)), display.Printable(difference.Error()))
		return exitFail
	}
	fmt.Fprintf(p.stdout, "%s: a replay of its %s gives the same result.\n", display.Paint("PASS", p.colour(p.stdout)), display.Plural(m.Steps, "step"))
	return nil
}
