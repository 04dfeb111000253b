package subprocess

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// attributes also has the kernel kill the program if arena is killed before it has tied the tether.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// tether has the kernel kill a process group when arena ends, however it ends.
//
// It is a pipe with signal-driven I/O: see O_ASYNC, F_SETOWN and F_SETSIG in fcntl(2). When one end of such a pipe closes,
// Linux signals the owner of the other end. Here the owner is the group, and the signal is SIGKILL. Only arena holds the two ends,
// and either may close first, so both are set up.
type tether [2]int

func tie(group int) (tether, error) {
	var t tether
	if err := unix.Pipe2(t[:], unix.O_CLOEXEC); err != nil {
		return t, err
	}
	for _, end := range t {
		set := func(command, value int) error {
			_, err := unix.FcntlInt(uintptr(end), command, value)
			return err
		}
		if err := errors.Join(set(unix.F_SETOWN, -group), set(unix.F_SETSIG, int(unix.SIGKILL)), set(unix.F_SETFL, unix.O_ASYNC)); err != nil {
			t.cut()
			return t, err
		}
	}
	return t, nil
}

// cut kills what is left of the group. The kernel does not confuse it with a later group of the same number.
func (t tether) cut() {
	_ = unix.Close(t[0])
	_ = unix.Close(t[1])
}
