//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// program is a server or a generator. In its command, {bin} stands for the
// directory of the built programs, and {port} and {count} for a run's own.
type program struct {
	name    string
	command string
	warmUp  time.Duration // from the last join until its cost is steady
}

// process is a running program, pinned to one core.
type process struct {
	program
	procfs.Proc
	stop           func() // kills it, and waits
	exited         chan struct{}
	stdout, stderr bytes.Buffer // to be read once it has exited
}

func (h *harness) start(p program, core, port, count int) (*process, error) {
	fill := strings.NewReplacer("{bin}", h.bin, "{port}", strconv.Itoa(port), "{count}", strconv.Itoa(count))
	args := []string{"-c", strconv.Itoa(core)}
	for word := range strings.FieldsSeq(p.command) {
		args = append(args, fill.Replace(word))
	}
	ctx, cancel := context.WithCancel(h.ctx)
	running := &process{program: p, exited: make(chan struct{})}
	running.stop = func() { cancel(); <-running.exited }
	cmd := exec.CommandContext(ctx, "taskset", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = h.root, &running.stdout, &running.stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	err := cmd.Start()
	if err != nil {
		cancel()
		return nil, err
	}
	running.Proc, err = procfs.NewProc(cmd.Process.Pid)
	go func() {
		_ = cmd.Wait() // what it printed says more than its exit code
		close(running.exited)
	}()
	return running, err
}

// serve starts a server on a free port, and waits until it listens.
func (h *harness) serve(p program) (server *process, port int, err error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, 0, err
	}
	port = probe.Addr().(*net.TCPAddr).Port
	probe.Close()
	if server, err = h.start(p, h.serverCore, port, 0); err != nil {
		return nil, 0, err
	}
	err = server.await("it to listen", func() bool {
		conn, err := net.Dial("tcp", probe.Addr().String())
		return err == nil && conn.Close() == nil
	})
	if err != nil {
		server.stop()
	}
	return server, port, err
}

// await polls until ready holds, unless p exits first.
func (p *process) await(what string, ready func() bool) error {
	for deadline := time.Now().Add(time.Minute); !ready(); {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s: gave up waiting for %s", p.name, what)
		}
		if err := p.runFor(100 * time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// runFor waits for d, and fails if p exits before then.
func (p *process) runFor(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-p.exited:
		return p.failure()
	}
}

func (p *process) failure() error {
	return fmt.Errorf("%s ended early: %s", p.name, bytes.TrimSpace(p.stderr.Bytes()))
}

// mappedMB returns the part of p's resident memory that is its binary and libraries. That
// depends on how the kernel has cached those files, and all processes of one binary share it.
func (p *process) mappedMB() float64 {
	status, _ := p.NewStatus() // usage reports a process that is gone
	return float64(status.RssFile) / 1e6
}

// usage returns the CPU time of all of p's threads so far, and its resident memory.
func (p *process) usage() (cpu time.Duration, megabytes float64, err error) {
	// This is clock_getcpuclockid(3). It counts nanoseconds, where /proc counts hundredths of a second.
	const schedulerClock = 2
	var spent unix.Timespec
	clockErr := unix.ClockGettime(int32(^p.PID<<3|schedulerClock), &spent)
	status, err := p.NewStatus()
	if errors.Join(clockErr, err) != nil {
		p.stop()
		return 0, 0, p.failure()
	}
	return time.Duration(spent.Nano()), float64(status.VmRSS) / 1e6, nil
}
