package store

import (
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/server/internal/monitor"
	"github.com/arena/arena/server/internal/record"
)

// maxQueuedBytes bounds the matches that wait for the disk. As much again may be in the transaction that is being written.
const maxQueuedBytes = 128 << 20

var errQueueFull = errors.New("too much waits for the disk, and this match was the largest")

// Writer stores matches on a goroutine of its own.
type Writer struct {
	db      *sql.DB
	monitor *monitor.Monitor
	wake    chan struct{}
	drained chan struct{}

	mu     sync.Mutex
	queue  []job
	queued int // bytes
}

type job struct {
	match *record.Match
	done  func(id uint32)
}

// size is roughly the memory that j keeps.
func (j job) size() int {
	const perMatch, perStanding = 8 << 10, 160
	return perMatch + cap(j.match.Events) + perStanding*len(j.match.Standings)
}

// NewWriter opens or creates the file at path. It refuses a foreign or newer one untouched.
func NewWriter(path string, m *monitor.Monitor) (*Writer, error) {
	db, err := open(path, forWriting)
	if err != nil {
		return nil, fmt.Errorf("cannot keep matches in %s: %w", path, err)
	}
	w := &Writer{db: db, monitor: m, wake: make(chan struct{}, 1), drained: make(chan struct{})}
	go w.run()
	return w, nil
}

// Save takes m over, and never blocks. done gets m's id once it is on the disk, or else 0.
func (w *Writer) Save(m *record.Match, done func(id uint32)) {
	j := job{m, done}
	if len(m.Events) > record.MaxEventBytes {
		w.finish(j, fmt.Errorf("its events are over %d MiB", record.MaxEventBytes>>20))
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = append(w.queue, j)
	w.queued += j.size()
	for w.queued > maxQueuedBytes {
		largest := slices.MaxFunc(w.queue, func(a, b job) int { return a.size() - b.size() })
		w.queue = slices.DeleteFunc(w.queue, func(other job) bool { return other.match == largest.match })
		w.queued -= largest.size()
		w.finish(largest, errQueueFull)
	}
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Close stores what is queued first. Nothing may be saved afterwards.
func (w *Writer) Close() {
	close(w.wake)
	<-w.drained
	_ = w.db.Close()
}

// run stores all that wait in one transaction, so that they share its sync, or its wait for a lock.
func (w *Writer) run() {
	defer close(w.drained)
	for range w.wake {
		w.mu.Lock()
		jobs := w.queue
		w.queue, w.queued = nil, 0
		w.mu.Unlock()
		err := w.commit(jobs)
		for _, j := range jobs {
			w.finish(j, err)
		}
	}
}

func (w *Writer) finish(j job, err error) {
	if err != nil {
		w.monitor.Unsaved.Inc()
		w.monitor.Error("a match was not saved", slog.String("room", j.match.Room), slog.String("cause", err.Error()))
		j.done(0)
		return
	}
	w.monitor.Saved.Inc()
	j.done(j.match.ID)
}

func (w *Writer) commit(jobs []job) error {
	tx, err := w.db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	for _, j := range jobs {
		if err := insert(tx, j.match); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func insert(tx *sql.Tx, m *record.Match) error {
	err := tx.QueryRow(`INSERT INTO matches (game, room, ended, seed, tick_rate, seconds, coins, steps, events)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ifnull(?, x'')) RETURNING id`,
		m.Game, m.Room, m.Ended.UTC().Format(time.RFC3339), int64(m.Setup.Seed), m.Setup.TickRate,
		m.Setup.Settings.Seconds, m.Setup.Settings.Coins, m.Steps, m.Events).Scan(&m.ID)
	for i := 0; i < len(m.Standings) && err == nil; i++ {
		s := m.Standings[i]
		_, err = tx.Exec("INSERT INTO standings VALUES (?, ?, ?, ?, ?)", m.ID, i+1, s.ID, s.Name, s.Score)
	}
	return err
}
