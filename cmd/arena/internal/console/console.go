// Package console holds what a command takes from its process: the standard streams and the environment.
package console

import (
	"io"
	"log/slog"
	"os"

	"golang.org/x/term"
)

// Console is a process's streams and environment. Tests supply their own.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
}

// Token returns the shared secret. It is not a flag, because other users can read a command line.
func (c *Console) Token() string { return c.Getenv("ARENA_TOKEN") }

// Logger returns a logger that writes to Stderr.
func (c *Console) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(c.Stderr, nil)) }

// Width returns the columns of w, or 0 unless w is a terminal that can redraw a line.
func (c *Console) Width(w io.Writer) int {
	file, ok := w.(*os.File)
	if c.Getenv("TERM") == "dumb" || !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

// Colour reports whether text for w should be coloured.
func (c *Console) Colour(w io.Writer) bool {
	return c.Getenv("NO_COLOR") == "" && c.Width(w) > 0
}
