package dial

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// deferPortChoice leaves the local port to connect. If bind chose it, it could
// not reuse one that is in TIME_WAIT or that leads to another server.
func deferPortChoice(_, _ string, conn syscall.RawConn) error {
	return conn.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_BIND_ADDRESS_NO_PORT, 1) })
}
