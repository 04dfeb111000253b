//go:build unix

package swarm

import (
	"fmt"
	"os"
	"syscall"
)

func localPorts() int {
	first, last := 49152, 65535 // IANA's range, for systems without this file
	if text, err := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range"); err == nil {
		_, _ = fmt.Sscan(string(text), &first, &last)
	}
	return last - first + 1
}

// ownLimits are the errors that mean that this machine, not the server, ran out of something.
var ownLimits = []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.EADDRNOTAVAIL, syscall.EADDRINUSE, syscall.ENOBUFS, syscall.ENOMEM}
