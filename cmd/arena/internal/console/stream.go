package console

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"syscall"
)

// stream is stdout or stderr. It discards what is written after the other end of its pipe has closed.
type stream struct {
	file   *os.File
	once   sync.Once
	closed chan struct{}
}

func newStream(file *os.File) *stream { return &stream{file: file, closed: make(chan struct{})} }

func (s *stream) Write(data []byte) (int, error) {
	n, err := s.file.Write(data)
	if !isBrokenPipe(err) {
		return n, err
	}
	s.once.Do(func() { close(s.closed) })
	return len(data), nil
}

func isBrokenPipe(err error) bool {
	if runtime.GOOS == "windows" {
		const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // ERROR_BROKEN_PIPE and ERROR_NO_DATA
		return errors.Is(err, brokenPipe) || errors.Is(err, noData)
	}
	return errors.Is(err, syscall.EPIPE)
}
