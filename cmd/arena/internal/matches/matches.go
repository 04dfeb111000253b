// Package matches prints the matches that the reference server has stored.
package matches

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/server"
)

// List prints the newest matches in the database, at most limit of them.
func List(ctx context.Context, c *console.Console, db string, limit int) error {
	stored, err := server.Matches(ctx, db, limit)
	if err != nil {
		return err
	}
	if len(stored) == limit {
		defer fmt.Fprintf(c.Stderr, "These are the newest %d. Raise --limit to see any others.\n", limit)
	}
	if len(stored) == 0 {
		fmt.Fprintln(c.Stdout, "No match has finished yet.")
		return nil
	}
	var rows [][]string
	for _, m := range stored {
		var winner, score string
		if len(m.Standings) > 0 {
			winner, score = display.Printable(m.Standings[0].Name), fmt.Sprint(m.Standings[0].Score)
		}
		rows = append(rows, []string{
			fmt.Sprint(m.ID), m.Ended.Format(time.DateTime), display.Printable(m.Room),
			fmt.Sprint(m.Setup.Settings.Seconds), fmt.Sprint(m.Setup.Settings.Coins), strconv.Itoa(len(m.Standings)), winner, score,
		})
	}
	return display.Table(c.Stdout, "rllrrrlr", []string{"id", "ended (UTC)", "room", "seconds", "coins", "players", "first", "score"}, rows)
}

// Replay plays a stored match again from its inputs, and prints whether that gives the stored result.
func Replay(ctx context.Context, c *console.Console, db string, id uint32) (reports.Verdict, error) {
	m, difference := server.Replay(ctx, db, id, server.BuiltinGames())
	if difference != nil && !errors.Is(difference, server.ErrReplayDiffers) {
		return "", difference
	}
	fmt.Fprintf(c.Stdout, "Match %d in %s, as stored:\n", m.ID, display.Printable(m.Room))
	var rows [][]string
	for i, s := range m.Standings {
		rows = append(rows, []string{strconv.Itoa(i + 1), display.Printable(s.Name), fmt.Sprint(s.Score)})
	}
	if err := display.Table(c.Stdout, "rlr", []string{"place", "player", "score"}, rows); err != nil {
		return "", err
	}
	verdict, reason := reports.Pass, "a replay of its "+display.Plural(m.Steps, "step")+" gives the same result"
	if difference != nil {
		verdict, reason = reports.Fail, display.Printable(difference.Error())
	}
	fmt.Fprintf(c.Stdout, "%s: %s.\n", display.Paint(string(verdict), c.Colour(c.Stdout)), reason)
	return verdict, nil
}
