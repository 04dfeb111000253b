package subprocess

import "syscall"

// attributes also has the kernel kill the program if arena itself is killed.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
