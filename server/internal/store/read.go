package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/internal/record"
)

// List returns up to limit matches without their events, the newest first.
func List(ctx context.Context, path string, limit int) (matches []*record.Match, err error) {
	err = read(ctx, path, func(tx *sql.Tx) error {
		matches, err = selectMatches(tx, "ORDER BY id DESC LIMIT ?", int64(limit))
		return err
	})
	return matches, err
}

// Load returns one whole match.
func Load(ctx context.Context, path string, id uint32) (m *record.Match, err error) {
	err = read(ctx, path, func(tx *sql.Tx) error {
		matches, err := selectMatches(tx, "WHERE id = ?", int64(id))
		if err != nil {
			return err
		}
		if len(matches) == 0 {
			return fmt.Errorf("it has no match %d: arena matches lists those that it has", id)
		}
		m = matches[0]
		return tx.QueryRow("SELECT events FROM matches WHERE id = ?", id).Scan(&m.Events)
	})
	return m, err
}

func selectMatches(tx *sql.Tx, clause string, argument int64) ([]*record.Match, error) {
	query := "SELECT id, game, room, unixepoch(ended), seed, tick_rate, seconds, coins, steps FROM matches " + clause
	matches, err := collect(tx, query, argument, func(rows *sql.Rows) (*record.Match, error) {
		var m record.Match
		var ended, seed int64
		settings := &m.Setup.Settings
		err := rows.Scan(&m.ID, &m.Game, &m.Room, &ended, &seed, &m.Setup.TickRate, &settings.Seconds, &settings.Coins, &m.Steps)
		m.Ended, m.Setup.Seed = time.Unix(ended, 0).UTC(), uint64(seed)
		return &m, err
	})
	for i := 0; i < len(matches) && err == nil; i++ {
		query := "SELECT player, name, score FROM standings WHERE match_id = ? ORDER BY place"
		matches[i].Standings, err = collect(tx, query, int64(matches[i].ID), func(rows *sql.Rows) (s proto.Standing, err error) {
			err = rows.Scan(&s.ID, &s.Name, &s.Score)
			return s, err
		})
	}
	return matches, err
}

func collect[T any](tx *sql.Tx, query string, argument int64, scan func(*sql.Rows) (T, error)) (all []T, err error) {
	rows, err := tx.Query(query, argument)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var one T
		one, err = scan(rows)
		all = append(all, one)
	}
	return all, errors.Join(err, rows.Err())
}
