package store

import (
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/arena/arena/server/internal/monitor"
	"github.com/arena/arena/server/internal/record"
)

const maxQueuedMatches = 4096

// Writer stores matches on a goroutine of its own.
type Writer struct {
	db      *sql.DB
	monitor *monitor.Monitor
	queue   chan job
	drained chan struct{}
}

type job struct {
	match *record.Match
	done  func(id uint32)
}

// NewWriter opens or creates the file at path. It refuses a foreign or newer one untouched.
func NewWriter(path string, m *monitor.Monitor) (*Writer, error) {
	db, err := open(path, true)
	if err != nil {
		return nil, fmt.Errorf("cannot keep matches in %s: %w", path, err)
	}
	w := &Writer{db: db, monitor: m, queue: make(chan job, maxQueuedMatches), drained: make(chan struct{})}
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
	select {
	case w.queue <- j:
	default:
		w.finish(j, errors.New("too many matches wait for the disk"))
	}
}

// Close stores what is queued first. Nothing may be saved afterwards.
func (w *Writer) Close() {
	close(w.queue)
	<-w.drained
	_ = w.db.Close()
}

// run stores all that wait in one transaction, so that they share its sync, or its wait for a lock.
func (w *Writer) run() {
	defer close(w.drained)
	for first := range w.queue {
		jobs := []job{first}
		for range len(w.queue) {
			jobs = append(jobs, <-w.queue)
		}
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
