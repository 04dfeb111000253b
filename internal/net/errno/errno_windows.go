package errno

import "golang.org/x/sys/windows"

// The errors, as Winsock numbers them.
const (
	AddrInUse      = windows.WSAEADDRINUSE
	ConnRefused    = windows.WSAECONNREFUSED
	MessageTooLong = windows.WSAEMSGSIZE
	NoBuffers      = windows.WSAENOBUFS
)
