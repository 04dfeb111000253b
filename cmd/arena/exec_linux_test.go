package main

import (
	"bufio"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestNoClientOutlivesCtrlC(t *testing.T) {
	for name, c := range map[string]struct {
		trap    string
		presses int
	}{
		"once":                          {"", 1},
		"twice, and it ignores SIGTERM": {`trap "" TERM;`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := "sh -c '" + c.trap + " sleep 600 & echo pids $$ $!; wait'"
			arena := exec.CommandContext(t.Context(), "arena", "client", "--exec", client)
			stdout, _ := arena.StdoutPipe()
			if err := arena.Start(); err != nil {
				t.Fatal(err)
			}
			line, _ := bufio.NewReader(stdout).ReadString('\n')
			_, pids, found := strings.Cut(line, "pids ")
			if !found {
				t.Errorf("the trace starts with %q", line)
			}
			for range c.presses {
				_ = arena.Process.Signal(syscall.SIGINT)
				time.Sleep(200 * time.Millisecond) // or the two would be one
			}
			_ = arena.Wait()
			for pid := range strings.FieldsSeq(pids) {
				awaitDeath(t, "/proc/"+pid)
			}
		})
	}
}
