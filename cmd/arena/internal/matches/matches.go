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
	"github.com/arena/arena/internal/text/page"
	"github.com/arena/arena/proto"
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
	table := page.NewTable("rllrrrlr", "id", "ended (UTC)", "room", "seconds", "coins", "players", "first", "score")
	for _, m := range stored {
		var first, score string
		if len(m.Standings) > 0 {
			first, score = winner(m.Standings), fmt.Sprint(m.Standings[0].Score)
		}
		table.Add(page.Plain, fmt.Sprint(m.ID), m.Ended.Format(time.DateTime), m.Room,
			fmt.Sprint(m.Setup.Settings.Seconds), fmt.Sprint(m.Setup.Settings.Coins), strconv.Itoa(len(m.Standings)), first, score)
	}
	return table.WriteText(c.Stdout, false)
}

func isDraw(standings []proto.Standing) bool {
	return len(standings) > 1 && standings[0].Score == standings[1].Score
}

func winner(standings []proto.Standing) string {
	if isDraw(standings) {
		return "(a draw)"
	}
	return standings[0].Name
}

// places numbers the standings from 1. Equal scores share a place.
func places(standings []proto.Standing) []int {
	numbers := make([]int, len(standings))
	for i, s := range standings {
		numbers[i] = i + 1
		if i > 0 && s.Score == standings[i-1].Score {
			numbers[i] = numbers[i-1]
		}
	}
	return numbers
}

// Replay plays a stored match again from its inputs, and prints whether that gives the stored result.
func Replay(ctx context.Context, c *console.Console, db string, id uint32) (reports.Verdict, error) {
	m, difference := server.Replay(ctx, db, id, server.BuiltinGames())
	if difference != nil && !errors.Is(difference, server.ErrReplayDiffers) {
		return "", difference
	}
	fmt.Fprintf(c.Stdout, "Match %d in %s, as stored:\n", m.ID, display.Printable(m.Room))
	table := page.NewTable("rlr", "place", "player", "score")
	for i, place := range places(m.Standings) {
		s := m.Standings[i]
		table.Add(page.Plain, strconv.Itoa(place), s.Name, fmt.Sprint(s.Score))
	}
	if err := table.WriteText(c.Stdout, false); err != nil {
		return "", err
	}
	if isDraw(m.Standings) {
		fmt.Fprintln(c.Stdout, "It is a draw.")
	}
	verdict, reason := reports.Pass, "a replay of its "+display.Plural(m.Steps, "step")+" gives the same result"
	if difference != nil {
		verdict, reason = reports.Fail, display.Printable(difference.Error())
	}
	fmt.Fprintf(c.Stdout, "%s: %s.\n", display.Paint(string(verdict), c.Colour(c.Stdout)), reason)
	return verdict, nil
}
