//go:build !linux

package dial

import "syscall"

func deferPortChoice(string, string, syscall.RawConn) error { return nil }
