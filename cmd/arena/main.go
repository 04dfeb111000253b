// Arena tells a game team whether its server holds its tick rate, with how many
// players, and why not. Run "arena help" for its commands.
//
// Each verb has a file here that reads its flags, makes one call and picks an exit code.
// What a verb does is in the packages under internal.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/internal/subprocess"
)

// process has a method for each verb.
type process struct{ *console.Console }

func main() {
	runtime.MemProfileRate = 0 // sampling allocations costs a scripted bot 1%; "serve --pprof" turns it back on
	p := &process{console.System()}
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
		subprocess.KillAll()
		os.Exit(int(exitInterrupted))
	}()
	return ctx
}
