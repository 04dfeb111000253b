//go:build !windows

// Package errno names the socket errors that arena tells apart. On Windows,
// package syscall's constants of these names are placeholders that no call returns.
package errno

import "syscall"

// The errors.
const (
	AddrInUse      = syscall.EADDRINUSE
	ConnRefused    = syscall.ECONNREFUSED
	MessageTooLong = syscall.EMSGSIZE
	NoBuffers      = syscall.ENOBUFS
)
