package subprocess

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a program and its descendants, as a job object. Windows kills a job's processes
// when its last handle closes, so they also end if arena itself is killed.
type tree struct {
	leader uint32
	job    windows.Handle
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	if err := checkBatchFile(cmd); err != nil {
		return nil, err
	}
	job, err := newJob()
	if err != nil {
		return nil, fmt.Errorf("cannot create a job object: %w", err)
	}
	t := &tree{job: job}
	// In a group of its own, it ignores the console's Ctrl-C, and can be sent a Ctrl-Break alone.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		t.release()
		return nil, err
	}
	t.leader = uint32(cmd.Process.Pid)
	// This fails for a program that has already exited. For any other, kill must not depend on the job.
	handleErr := cmd.Process.WithHandle(func(process uintptr) { err = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	if err := errors.Join(handleErr, err); err != nil && cmd.Process.Kill() == nil {
		_ = cmd.Wait()
		t.release()
		return nil, fmt.Errorf("cannot put the process in a job object: %w", err)
	}
	return t, nil
}

// checkBatchFile refuses arguments that cmd.exe, which runs a batch file, would split or expand.
func checkBatchFile(cmd *exec.Cmd) error {
	const special = "\"%&|<>^\r\n"
	isBatch := slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(cmd.Path)))
	if isBatch && strings.ContainsAny(strings.Join(cmd.Args[1:], ""), special) {
		return fmt.Errorf("a batch file cannot safely take an argument with any of %q: run the program itself", special)
	}
	return nil
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
	}
	return job, err
}

// terminate sends Ctrl-Break, the nearest thing to SIGTERM. Without a console there is no way to ask, so it kills.
func (t *tree) terminate() {
	if t.alive() && windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, t.leader) != nil {
		t.kill()
	}
}

func (t *tree) kill()    { _ = windows.TerminateJobObject(t.job, 1) }
func (t *tree) release() { _ = windows.CloseHandle(t.job) }

func (t *tree) alive() bool {
	var accounting struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		times                                 [4]int64
		pageFaults, total, active, terminated uint32
	}
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
	return err != nil || accounting.active > 0
}
