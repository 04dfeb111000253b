package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/common"
)

// startShell runs a script that prints the ids of processes, and returns what reads the next of them.
func startShell(t *testing.T, script string) (shell *exec.Cmd, stdin io.Writer, nextPID func() int) {
	shell = exec.Command("sh", "-c", script)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, _ = shell.StdinPipe()
	stdout, _ := shell.StdoutPipe()
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL)
		_ = shell.Wait()
	})
	return shell, stdin, func() (pid int) {
		if _, err := fmt.Fscan(stdout, &pid); err != nil {
			t.Fatal(err)
		}
		return pid
	}
}

// readUntil reads a source until a sample is as wanted.
func readUntil(t *testing.T, from source, wanted func(sample) bool) sample {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(10 * time.Millisecond) {
		if s, _ := from.read(t.Context(), known); wanted(s) {
			return s
		}
	}
	t.Fatal("no such sample came")
	return sample{}
}

func valueOf(s sample, name string) float64 {
	return s.values[slices.IndexFunc(known, func(m metric) bool { return m.name == name })]
}

func TestATreeIsFollowedToItsLastProcess(t *testing.T) {
	// The grandchild, which is born later, does all the work.
	shell, stdin, nextPID := startShell(t, `sleep 600 & echo $!; read go; sh -c 'while :; do :; done & echo $!; wait' & read never`)
	sleeper := nextPID()
	tree, err := openTree(t.Context(), int32(shell.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	readUntil(t, tree, func(s sample) bool { return valueOf(s, processThreads) == 2 })
	fmt.Fprintln(stdin)
	worker := nextPID()
	busy := readUntil(t, tree, func(s sample) bool { return valueOf(s, processThreads) == 4 && valueOf(s, processCPU) >= 0.05 })

	_ = syscall.Kill(worker, syscall.SIGKILL)
	idle := readUntil(t, tree, func(s sample) bool { return valueOf(s, processThreads) == 2 })
	if valueOf(idle, processCPU) < valueOf(busy, processCPU) || len(idle.endings) > 0 {
		t.Errorf("after a helper's end: %+v, where it was %+v", idle, busy)
	}

	hasEnding := func(s sample) bool { return len(s.endings) > 0 }
	_ = shell.Process.Kill()
	if s := readUntil(t, tree, hasEnding); s.endings[0].scope != launcher || valueOf(s, processThreads) != 1 {
		t.Errorf("after the shell's end: %+v", s)
	}
	_ = syscall.Kill(sleeper, syscall.SIGKILL)
	if s := readUntil(t, tree, hasEnding); s.endings[0] != (ending{what: fmt.Sprintf("process %d (sleep) is gone", sleeper), scope: whole}) {
		t.Errorf("after the last end: %+v", s)
	}
}

func TestMemoryThatProcessesShareCountsOnce(t *testing.T) {
	const sleepers = 30 // each holds about 1 MB of the C library, and 100 kB of its own
	shell, _, nextPID := startShell(t, fmt.Sprintf(`for i in $(seq %d); do sleep 600 & done; echo $!; wait`, sleepers))
	nextPID()
	source, err := openTree(t.Context(), int32(shell.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	s := readUntil(t, source, func(s sample) bool { return valueOf(s, processThreads) == sleepers+1 })
	var sum, largest float64
	for _, m := range source.(*tree).members {
		sum, largest = sum+m.memory.all, max(largest, m.memory.all)
	}
	if got := valueOf(s, processMemory); got <= largest || got > sum/2 {
		t.Errorf("got %v bytes, where the largest process has %v and their sum is %v", got, largest, sum)
	}
}

func TestArenaIsNoPartOfTheTreeThatItWatches(t *testing.T) {
	source, err := openTree(t.Context(), int32(os.Getppid()))
	if err != nil {
		t.Fatal(err)
	}
	_, _ = source.read(t.Context(), known)
	if source.(*tree).members[int32(os.Getpid())] != nil {
		t.Error("the bots' CPU time would count as the server's")
	}
}

func TestAProcessIsFollowedWhileTheClockIsSet(t *testing.T) {
	proc, pid := t.TempDir(), strconv.Itoa(os.Getpid())
	bootedAgo := func(seconds int64) error {
		return errors.Join(
			os.WriteFile(filepath.Join(proc, "stat"), fmt.Appendf(nil, "btime %d\n", time.Now().Unix()-seconds), 0o600),
			os.WriteFile(filepath.Join(proc, "uptime"), fmt.Appendf(nil, "%d 0\n", seconds), 0o600),
		)
	}
	if err := errors.Join(os.Symlink("/proc/"+pid, filepath.Join(proc, pid)), bootedAgo(100)); err != nil {
		t.Fatal(err)
	}
	ctx := context.WithValue(t.Context(), common.EnvKey, common.EnvMap{common.HostProcEnvKey: proc})
	tree, err := openTree(ctx, int32(os.Getpid()))
	if err := errors.Join(err, bootedAgo(3700)); err != nil {
		t.Fatal(err)
	}
	if _, err := tree.read(ctx, known); err != nil {
		t.Error(err)
	}
}
