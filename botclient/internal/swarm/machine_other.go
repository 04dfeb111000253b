//go:build !unix

package swarm

import "syscall"

// localPorts is the size of Windows's default range.
func localPorts() int { return 16384 }

// ownLimits are Winsock's WSAEMFILE, WSAEADDRINUSE, WSAEADDRNOTAVAIL and WSAENOBUFS.
var ownLimits = []syscall.Errno{10024, 10048, 10049, 10055}
