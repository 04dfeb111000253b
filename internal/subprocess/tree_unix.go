//go:build unix

package subprocess

import (
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

// tree is a program and its descendants, as process groups. The program leads a group of its own,
// which its children inherit. That also keeps a terminal's Ctrl-C from reaching it before arena has noted the run's end.
type tree struct {
	leader int
	tether tether

	mu     sync.Mutex
	groups []int
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr = attributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t := &tree{leader: cmd.Process.Pid, groups: []int{cmd.Process.Pid}}
	var err error
	if t.tether, err = tie(t.leader); err != nil {
		t.kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("cannot make the process end with arena: %w", err)
	}
	return t, nil
}

func (t *tree) terminate() {
	t.addOtherGroups()
	t.signal(syscall.SIGTERM)
}

func (t *tree) kill()       { t.signal(syscall.SIGKILL) }
func (t *tree) alive() bool { return t.signal(0) }
func (t *tree) release()    { t.tether.cut() }

// addOtherGroups finds the descendants that have moved to a group of their own, as those of setsid and timeout do.
// It asks only the leaders of unknown groups for their ancestors, since reading every process's parent is slow among hundreds.
func (t *tree) addOtherGroups() {
	pids, _ := process.Pids() // without a list, the program's own group is still ended
	for _, pid := range pids {
		_, isOurs := running.Load(int(pid))
		if group, _ := syscall.Getpgid(int(pid)); group == int(pid) && !isOurs && t.isAncestorOf(pid) {
			t.mu.Lock()
			t.groups = append(t.groups, group)
			t.mu.Unlock()
		}
	}
}

func (t *tree) isAncestorOf(pid int32) bool {
	parent, err := (&process.Process{Pid: pid}).Ppid()
	return err == nil && parent > 1 && (int(parent) == t.leader || t.isAncestorOf(parent))
}

// signal reports whether any process got the signal. It forgets an empty group, whose number the system may reuse.
func (t *tree) signal(signal syscall.Signal) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.groups = slices.DeleteFunc(t.groups, func(group int) bool { return syscall.Kill(-group, signal) != nil })
	return len(t.groups) > 0
}
