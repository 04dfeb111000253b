package swarm

import (
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"syscall"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/errno"
	"github.com/arena/arena/internal/net/wsframe"
	"github.com/arena/arena/proto"
)

// GeneratorError is an error that the server is not to blame for, such as one of arena's own limits. It makes a run INVALID.
type GeneratorError struct{ Cause, Remedy string }

func (e GeneratorError) Error() string { return e.Cause + ": " + e.Remedy }

// Fail ends the session for an error of the network or the server, and lays the blame.
func (s *Session) Fail(err error) {
	own, isOwn := errors.AsType[GeneratorError](err)
	switch {
	case s.Ended():
	case isOwn:
		s.Abort(own.Cause, own.Remedy)
	case IsOwnLimit(err):
		cause, _ := describe(err)
		s.Abort(cause, "this machine is out of descriptors, ports or memory: raise ulimit -n, add --source addresses, or use fewer bots")
	case errors.Is(err, errno.MessageTooLong):
		s.Abort("message too long", "this machine cannot send so long a datagram: send shorter ones")
	default:
		s.Lost(describe(err))
	}
}

// IsOwnLimit reports whether an error means that this machine, and not the server, ran out of something.
func IsOwnLimit(err error) bool {
	number, ok := errors.AsType[syscall.Errno](err)
	return ok && slices.Contains(ownLimits, number)
}

// overflowed ends the session before the datagrams that this machine lost can count against the server.
func (s *Session) overflowed() {
	s.Abort("a UDP receive buffer overflowed",
		"this machine dropped datagrams before the bots read them: raise net.core.rmem_max, or use fewer bots")
}

// describe splits an error into what it shares with others of its kind, and the rest.
func describe(err error) (cause, detail string) {
	if closed, ok := errors.AsType[proto.Close](err); ok {
		return measure.CloseMessage + closed.Reason.String() + ")", closed.Text
	}
	if closed, ok := errors.AsType[wsframe.Closed](err); ok {
		return wsframe.Closed{Code: closed.Code}.Error(), closed.Reason
	}
	if errors.Is(err, io.EOF) {
		return "the server closed the connection", ""
	}
	// These wrappers add addresses, which differ from bot to bot and may hold a secret.
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	if inner, ok := errors.AsType[*net.OpError](err); ok {
		err = inner.Err
	}
	if inner, ok := errors.AsType[*os.SyscallError](err); ok {
		err = inner.Err
	}
	return err.Error(), ""
}
