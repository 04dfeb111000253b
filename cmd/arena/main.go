// Arena tells a game team whether its server holds its tick rate, with how many
// players, and why not. Run "arena help" for its commands.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

// process is all that a command may take from the system, so that tests can supply their own.
type process struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
}

func main() {
	p := &process{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}
	os.Exit(p.execute(untilSignal(), os.Args[1:]))
}

// untilSignal returns a context that the first signal cancels. The second one ends the process.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(int(exitInterrupted))
	}()
	return ctx
}

// token is the shared secret. It is no flag, because other users can read those.
func (p *process) token() string { return p.getenv("ARENA_TOKEN") }

// terminalWidth returns 0 unless w is a terminal that can redraw a line.
func (p *process) terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || p.getenv("TERM") == "dumb" {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

func (p *process) colour(w io.Writer) bool {
	return p.terminalWidth(w) > 0 && p.getenv("NO_COLOR") == ""
}
