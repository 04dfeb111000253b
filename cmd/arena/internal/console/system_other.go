//go:build !windows

package console

import (
	"errors"
	"os"
	"syscall"
)

func isBrokenPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// enableEscapes has nothing to do, since a terminal here always acts on escape sequences.
func enableEscapes(*os.File) bool { return true }
