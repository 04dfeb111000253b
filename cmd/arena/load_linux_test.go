package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/arena/arena/reports"
)

// longRun is "arena bots --serve" for an hour, from the moment when its bot has had two states.
type longRun struct {
	*exec.Cmd
	t      *testing.T
	stdout strings.Builder
	stderr io.Reader
	server int // its process id
}

func startLongRun(t *testing.T, report string) *longRun {
	script := filepath.Join(t.TempDir(), "bot.js")
	const source = `let states = 0; function onState() { if (++states == 2) console.log("playing") }`
	if err := os.WriteFile(script, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"bots", "--serve", "--count", "1", "--duration", "1h", "--script", script, "--json", report}
	r := &longRun{t: t, Cmd: exec.CommandContext(t.Context(), "arena", args...)}
	r.Stdout, r.SysProcAttr = &r.stdout, &syscall.SysProcAttr{Setpgid: true}
	r.stderr, _ = r.StderrPipe()
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Wait() })
	for lines := bufio.NewScanner(r.stderr); lines.Scan(); {
		if strings.Contains(lines.Text(), "playing") {
			break
		}
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range processes {
		if pid, parent, alive := status(dir); alive && parent == r.Process.Pid {
			r.server = pid
			return r
		}
	}
	t.Fatal("the run has no server of its own")
	return nil
}

func status(dir string) (pid, parent int, alive bool) {
	stat, _ := os.ReadFile(dir + "/stat")
	var name, state string
	_, err := fmt.Sscan(string(stat), &pid, &name, &state, &parent)
	return pid, parent, err == nil && state != "Z"
}

// pressCtrlC signals the whole group, as a terminal does.
func (r *longRun) pressCtrlC() { _ = syscall.Kill(-r.Process.Pid, syscall.SIGINT) }

// ends waits for the run, and then for its server.
func (r *longRun) ends(want exitCode) {
	r.t.Helper()
	stderr, _ := io.ReadAll(r.stderr)
	_ = r.Wait()
	if code := r.ProcessState.ExitCode(); code != int(want) || strings.Contains(string(stderr), "goroutine") {
		r.t.Errorf("exit %d, want %d:\n%s%s", code, want, &r.stdout, stderr)
	}
	awaitDeath(r.t, fmt.Sprint("/proc/", r.server))
}

func awaitDeath(t *testing.T, process string) {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(10 * time.Millisecond) {
		if _, _, alive := status(process); !alive {
			return
		}
	}
	t.Errorf("%s was left behind", process)
}

func readReport(t *testing.T, path string) *reports.Report {
	t.Helper()
	report, err := reports.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestCtrlCKeepsTheReportSoFar(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	r := startLongRun(t, path)
	r.pressCtrlC()
	r.ends(exitInterrupted)
	report := readReport(t, path)
	if report.Verdict != reports.Interrupted || report.Metrics["arrival"].Count == 0 || report.Bots.Dropped > 0 || report.Watch == nil ||
		!strings.Contains(r.stdout.String(), "Verdict: INTERRUPTED") {
		t.Errorf("want a watched run with samples and no drop, got:\n%s", &r.stdout)
	}
}

func TestASecondCtrlCEndsARunThatIsStuck(t *testing.T) {
	unread := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(unread, 0o600); err != nil {
		t.Fatal(err)
	}
	r := startLongRun(t, unread)
	// Signals that come close together count as one, so two may not be enough.
	for alive := true; alive; _, _, alive = status(fmt.Sprint("/proc/", r.Process.Pid)) {
		r.pressCtrlC()
		time.Sleep(20 * time.Millisecond)
	}
	r.ends(exitInterrupted)
}

func TestAKilledRunTakesItsServerAlong(t *testing.T) {
	r := startLongRun(t, os.DevNull)
	_ = r.Process.Kill()
	r.ends(-1)
}

func TestAServerThatDiesIsAFailWithItsLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	r := startLongRun(t, path)
	_ = syscall.Kill(r.server, syscall.SIGKILL)
	r.ends(exitFail)
	for _, want := range []string{"The server exited at ", "s: signal: killed.", "msg=listening"} {
		if !strings.Contains(r.stdout.String(), want) {
			t.Errorf("no %q in:\n%s", want, &r.stdout)
		}
	}
	if report := readReport(t, path); len(report.ServerLog) == 0 || report.Bots.Dropped != 1 {
		t.Errorf("the report has the log %q and %+v", report.ServerLog, report.Bots)
	}
}
