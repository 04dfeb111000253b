package store

import (
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/server/internal/monitor"
	"github.com/arena/arena/server/internal/record"
)

// SQLite fails at its limit of pages just as it does on a full disk.
func TestAFullDiskIsReportedAndLosesOnlyItsMatch(t *testing.T) {
	var log strings.Builder
	path, m := filepath.Join(t.TempDir(), "m.db"), monitor.New(slog.New(slog.NewTextHandler(&log, nil)))
	w, err := NewWriter(path, m)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if _, err := w.db.Exec("PRAGMA max_page_count = 20"); err != nil {
		t.Fatal(err)
	}
	for _, save := range []struct{ size, id int }{{100, 1}, {1 << 20, 0}, {100, 2}} {
		ids := make(chan uint32)
		w.Save(&record.Match{Events: make([]byte, save.size)}, func(id uint32) { ids <- id })
		if id := <-ids; int(id) != save.id {
			t.Errorf("%d bytes got the id %d, want %d", save.size, id, save.id)
		}
	}
	stop, none := make(chan struct{}), func() int { return 0 }
	close(stop)
	m.Run(stop, none, none)
	if stored, err := List(t.Context(), path, 10); len(stored) != 2 || !strings.Contains(log.String(), "disk is full") {
		t.Errorf("%d matches are stored (%v), and the log has %q", len(stored), err, log.String())
	}
}

func TestTheLargestMatchYieldsWhenTheQueueIsFull(t *testing.T) {
	w := &Writer{monitor: monitor.New(slog.New(slog.DiscardHandler))} // nothing takes from its queue
	events := make([]byte, record.MaxEventBytes)
	var dropped []int
	for _, mebibytes := range []int{30, 31, 30, 30, 1, 10, 32, 1} {
		size := mebibytes << 20
		w.Save(&record.Match{Events: events[:size:size]}, func(uint32) { dropped = append(dropped, mebibytes) })
	}
	if !slices.Equal(dropped, []int{31, 32}) || w.queued > maxQueuedBytes {
		t.Errorf("dropped %v, and %d bytes wait", dropped, w.queued)
	}
}
