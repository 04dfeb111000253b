// Package console holds what a command takes from its process: the standard streams and the environment.
package console

import (
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

// Console is a process's streams and environment. Tests supply their own.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string

	// StdoutClosed is closed once a write finds that nobody reads Stdout any more.
	StdoutClosed <-chan struct{}
}

// System returns this process's console. The process outlives a reader that goes away,
// as head does, so that a run still writes its report and a server goes on serving.
func System() *Console {
	signal.Ignore(syscall.SIGPIPE)
	stdout, stderr := newStream(os.Stdout), newStream(os.Stderr)
	return &Console{Stdin: os.Stdin, Stdout: stdout, Stderr: stderr, Getenv: os.Getenv, StdoutClosed: stdout.closed}
}

// Token returns the shared secret. It is not a flag, because other users can read a command line.
func (c *Console) Token() string { return c.Getenv("ARENA_TOKEN") }

// Logger returns a logger that writes to Stderr.
func (c *Console) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(c.Stderr, nil)) }

// Width returns the columns of w, or 0 unless w is a terminal that can redraw a line.
func (c *Console) Width(w io.Writer) int {
	s, ok := w.(*stream)
	if c.Getenv("TERM") == "dumb" || !ok || !enableEscapes(s.file) {
		return 0
	}
	width, _, _ := term.GetSize(int(s.file.Fd()))
	return width
}

// Colour reports whether text for w should be coloured.
func (c *Console) Colour(w io.Writer) bool {
	return c.Getenv("NO_COLOR") == "" && c.Width(w) > 0
}
