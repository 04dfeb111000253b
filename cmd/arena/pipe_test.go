package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/arena/arena/reports"
)

// runUnread runs arena with stdout and stderr on a pipe that nobody reads, and returns its exit code.
func runUnread(t *testing.T, args ...string) exitCode {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	_ = reader.Close()
	cmd := exec.CommandContext(t.Context(), "arena", args...)
	cmd.Stdout, cmd.Stderr = writer, writer
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return exitCode(cmd.ProcessState.ExitCode())
}

func TestAClosedPipeCostsNeitherTheReportNorTheExitCode(t *testing.T) {
	dir := t.TempDir()
	script, path := filepath.Join(dir, "bot.js"), filepath.Join(dir, "run.json")
	if err := os.WriteFile(script, []byte(`function onState(bot) { console.log("hello"); bot.fail("wrong"); }`), 0o600); err != nil {
		t.Fatal(err)
	}
	code := runUnread(t, "bots", "--serve", "--count", "1", "--duration", "1s", "--script", script, "--json", path, "--markdown", "-")
	report, err := reports.ReadFile(path)
	if err != nil {
		t.Fatalf("exit %d, and %v", code, err)
	}
	if report.Verdict == reports.Pass || !errors.Is(exitFor(report.Verdict), code) {
		t.Errorf("exit %d for the verdict %s", code, report.Verdict)
	}
}

func TestAClosedPipeEndsTheClient(t *testing.T) {
	if code := runUnread(t, "client", "--addr", startServe(t, "").addr); code != exitPass {
		t.Errorf("exit %d", code)
	}
}
