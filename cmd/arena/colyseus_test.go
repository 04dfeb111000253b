package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/reports"
)

// startColyseus runs the benchmark's room until the test ends, and returns its address.
func startColyseus(t *testing.T) string {
	const dir = "../../bench/colyseus"
	_, err := exec.LookPath("node")
	testtool.Need(t, "Node", err == nil)
	_, err = os.Stat(filepath.Join(dir, "node_modules"))
	testtool.Need(t, `what "npm ci --prefix bench/colyseus" installs`, err == nil)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	node := exec.CommandContext(ctx, "node", "server.js", "0")
	node.Dir, node.Stderr = dir, t.Output()
	stdout, err := node.StdoutPipe()
	if err == nil {
		err = node.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if addr, found := strings.CutPrefix(lines.Text(), "listening on "); found {
			return addr
		}
	}
	t.Fatal("Colyseus ended without listening")
	return ""
}

// The room disconnects a client whose input it cannot read, so no drop means that those are right too.
func TestTheColyseusScenarioLoadsARealRoom(t *testing.T) {
	var out strings.Builder
	p := &process{&console.Console{Stdout: &out, Stderr: t.Output(), Getenv: func(string) string { return "" }}}
	path := filepath.Join(t.TempDir(), "run.json")
	code := p.execute(t.Context(), []string{
		"run", "colyseus", "--addr", startColyseus(t), "--count", "25", "--duration", "3s", "--json", path,
		"--require", "tick_rate off", "--require", "state_rate off", "--require", "arrival off", // the pace is this machine's
	})
	report, err := reports.ReadFile(path)
	if err != nil {
		t.Fatalf("exit code %d, and %v", code, err)
	}
	busy := exitCode(code) == exitInvalid && report.Generator.LateInputs > 0
	if (code != 0 && !busy) || len(report.Errors) > 0 || report.Bots.Joined != 25 || report.Rooms.Count < 2 {
		t.Errorf("exit code %d; want 25 bots in rooms of 20, and no errors:\n%s", code, &out)
	}
	// However slow the machine, a misread tick stands still, goes back, or is far too fast.
	rate := report.Rates["tick_rate"].Mean
	if rate == 0 || rate > 100 || report.Counters["stale_ticks"] > 0 || report.Generator.Inputs == 0 {
		t.Errorf("%v ticks a second, %d stale, and %d inputs:\n%s", rate, report.Counters["stale_ticks"], report.Generator.Inputs, &out)
	}
}
