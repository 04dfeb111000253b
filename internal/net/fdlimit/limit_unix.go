//go:build unix

package fdlimit

import "syscall"

func openFiles() uint64 {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // fails only for a bad argument
	return uint64(limit.Cur)                             //nolint:unconvert // it is signed on some systems
}
