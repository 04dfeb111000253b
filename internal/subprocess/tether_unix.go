//go:build unix && !linux

package subprocess

import "syscall"

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// tether does nothing here. Only Linux can send SIGKILL to a process group when arena ends.
type tether struct{}

func tie(int) (tether, error) { return tether{}, nil }
func (tether) cut()           {}
