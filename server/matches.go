package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/record"
	"github.com/arena/arena/server/internal/sim"
	"github.com/arena/arena/server/internal/store"
)

// ErrReplayDiffers means that a match's stored inputs do not lead to its stored result.
var ErrReplayDiffers = errors.New("the replay differs from the record")

// Match is a finished match, as [Config.DB] keeps it.
type Match struct {
	ID         uint32
	Game, Room string
	Ended      time.Time
	Setup      game.Setup
	Steps      int
	Standings  []proto.Standing // the best first
}

func matchOf(m *record.Match) Match {
	return Match{ID: m.ID, Game: m.Game, Room: m.Room, Ended: m.Ended, Setup: m.Setup, Steps: m.Steps, Standings: m.Standings}
}

// Matches returns up to limit matches from the file db, the newest first. A server may be using the file.
func Matches(ctx context.Context, db string, limit int) (matches []Match, err error) {
	records, err := store.List(ctx, db, limit)
	if err != nil {
		return nil, err
	}
	for _, m := range records {
		matches = append(matches, matchOf(m))
	}
	return matches, nil
}

// Replay plays a stored match again from its seed and inputs, with its game from
// games, and returns the record. If the outcome is another, the error wraps [ErrReplayDiffers].
func Replay(ctx context.Context, db string, id uint32, games []game.Definition) (Match, error) {
	m, err := store.Load(ctx, db, id)
	if err != nil {
		return Match{}, err
	}
	i := slices.IndexFunc(games, func(d game.Definition) bool { return d.Name == m.Game })
	if i < 0 {
		return matchOf(m), fmt.Errorf("match %d is of the game %q: replay it with the program that hosted it", id, m.Game)
	}
	err = replay(ctx, m, games[i])
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w: %w", ErrReplayDiffers, err)
	}
	return matchOf(m), err
}

func replay(ctx context.Context, m *record.Match, definition game.Definition) error {
	stepper := sim.Stepper{New: definition.New}
	names := record.Names{}
	batch, last := backend.Batch{Begin: &m.Setup}, &backend.Result{}
	err := m.EachStep(func(events []game.Event) error {
		if last.Output.Over {
			return errors.New("it ends early")
		}
		names.Learn(events)
		batch.Events = events
		last = stepper.Step(&batch)
		batch.Begin = nil
		return cmp.Or(last.Err, ctx.Err())
	})
	standings := names.Rank(last.Output.Players)
	switch {
	case err != nil:
		return err
	case !last.Output.Over:
		return fmt.Errorf("it is not over after %d steps", m.Steps)
	case len(standings) != len(m.Standings):
		return fmt.Errorf("it ends with %d players, not %d", len(standings), len(m.Standings))
	}
	for i, s := range standings {
		stored := m.Standings[i]
		if s != stored {
			return fmt.Errorf("place %d goes to %q with a score of %d, not to %q with %d", i+1, s.Name, s.Score, stored.Name, stored.Score)
		}
	}
	return nil
}
