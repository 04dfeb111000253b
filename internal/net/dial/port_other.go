//go:build !linux

package dial

import "syscall"

func choosePortLate(string, string, syscall.RawConn) error { return nil }
