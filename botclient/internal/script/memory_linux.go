package script

import (
	"math"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// addressSpaceLeft returns what "ulimit -v" and "ulimit -d" leave. Go reserves much of the first at its start.
func addressSpaceLeft() uint64 {
	var reserved uint64
	if self, err := procfs.Self(); err == nil {
		stat, _ := self.Stat() // without it, nothing counts as reserved
		reserved = uint64(stat.VSize)
	}
	left := uint64(math.MaxUint64)
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil {
		left = limit.Cur - min(reserved, limit.Cur)
	}
	if unix.Getrlimit(unix.RLIMIT_DATA, &limit) == nil {
		left = min(left, limit.Cur)
	}
	return left
}
