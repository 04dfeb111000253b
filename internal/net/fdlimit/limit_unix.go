//go:build unix

package fdlimit

import "syscall"

// OpenFiles returns the limit. Go has already raised the soft one to the hard one.
func OpenFiles() uint64 {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // fails only for a bad argument
	return uint64(limit.Cur)                             //nolint:unconvert // it is signed on some systems
}
