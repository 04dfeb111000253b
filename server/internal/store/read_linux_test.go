package store

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/arena/arena/server/internal/monitor"
	"github.com/arena/arena/server/internal/record"
)

// listReadOnly copies files to a folder that cannot be written to, and lists the matches in the first.
func listReadOnly(t *testing.T, files ...string) ([]*record.Match, error) {
	dir := t.TempDir()
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, filepath.Base(file)), data, 0o444)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o555)); err != nil {
		t.Fatal(err)
	}
	defer os.Chmod(dir, 0o755) //nolint:errcheck // the folder's removal would say so
	// Permissions do not hold for root, so this thread reads as nobody.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Setfsuid(65534)
	defer unix.Setfsuid(os.Geteuid()) //nolint:errcheck // the call reports nothing
	return List(t.Context(), filepath.Join(dir, filepath.Base(files[0])), 10)
}

func TestAReadOnlyFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.db")
	w, err := NewWriter(path, monitor.New(slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	saved := make(chan uint32)
	w.Save(&record.Match{}, func(id uint32) { saved <- id })
	<-saved
	// As after a crash, the match is only in the log. A list without it would be wrong.
	if matches, err := listReadOnly(t, path, path+"-wal"); len(matches) != 1 && !errors.Is(err, errReadOnlyFolder) {
		t.Errorf("with a log: %v, %v", matches, err)
	}
	w.Close()
	if matches, err := listReadOnly(t, path); len(matches) != 1 || err != nil {
		t.Errorf("without a log: %v, %v", matches, err)
	}
}
