// Package subprocess runs a program so that neither it nor its children outlive arena's use of them.
package subprocess

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// Grace is how long a process may take to exit once it has been asked to. Then it is killed.
const Grace = 5 * time.Second

const (
	exitPoll = 20 * time.Millisecond
	// drainTime bounds the wait for the end of the output, which a daemon that the program started could hold open for ever.
	drainTime = 250 * time.Millisecond
)

// Command is a program to run. No shell is involved.
type Command struct {
	Args   []string // the program, then its arguments
	Env    []string // the whole environment, as NAME=VALUE; of two with one name, the last wins
	Output io.Writer
}

// running holds each *tree that Run has not yet ended, by its program's process id.
var running sync.Map

// forking lets one goroutine start a process at a time. Each holds one of Go's processors until its child runs, which would stall the bots.
var forking sync.Mutex

// Run runs a command until it exits or ctx ends, and then ends its children too.
// It returns how the program exited, as in "exit status 1". An error means that it did not start.
func Run(ctx context.Context, c Command) (exit string, err error) {
	// Linux kills a child when the thread that started it ends, so this thread must last as long as the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	// With a file for its output, cmd.Wait returns at the exit, even if children still hold that file.
	output, writeEnd, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer output.Close()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.Env, writeEnd, writeEnd
	forking.Lock()
	t, err := startTree(cmd)
	forking.Unlock()
	_ = writeEnd.Close()
	if err != nil {
		return "", err
	}
	running.Store(cmd.Process.Pid, t)
	defer running.CompareAndDelete(cmd.Process.Pid, t)

	var draining sync.WaitGroup
	draining.Go(func() { _, _ = io.Copy(c.Output, output) })
	end := sync.OnceFunc(func() { endTree(t) })
	defer context.AfterFunc(ctx, end)()
	_ = cmd.Wait() // ProcessState tells how it went
	end()
	defer time.AfterFunc(drainTime, func() { _ = output.Close() }).Stop()
	draining.Wait()
	return cmd.ProcessState.String(), nil
}

func endTree(t *tree) {
	defer t.release()
	t.terminate()
	for deadline := time.Now().Add(Grace); t.alive(); time.Sleep(exitPoll) {
		if time.Now().After(deadline) {
			t.kill()
			return
		}
	}
}

// KillAll kills all that Run has started, for a program that is about to exit without waiting for them.
func KillAll() {
	for _, t := range running.Range {
		t.(*tree).kill()
	}
}
