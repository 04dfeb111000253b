package console

import (
	"os"
	"sync"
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
