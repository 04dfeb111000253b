package script

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/dial"
)

// pending is a fetch or connect that a script waits for.
type pending struct {
	bot            *bot
	entry          string
	fulfil, refuse func(any) error
}

func (b *bot) newPending() (promise goja.Value, p *pending) {
	made, fulfil, refuse := b.runtime.vm.NewPromise()
	return b.runtime.vm.ToValue(made), &pending{bot: b, entry: b.entry, fulfil: fulfil, refuse: refuse}
}

// resolve lets the script go on at once, so that it is ready before the next message.
func (p *pending) resolve(arrival time.Duration, result func() goja.Value) {
	p.bot.resume(p.entry, arrival, func() error { return p.fulfil(result()) })
}

func (p *pending) reject(r *networkError) {
	rt := p.bot.runtime
	p.bot.resume(p.entry, noMessage, func() error {
		rt.output.trace(p.bot.session, "failed: %s", r)
		thrown := rt.vm.NewTypeError("%s", r.text) // as the web's fetch does
		_ = thrown.SetSymbol(rt.networkError, r)   // cannot fail on a fresh object
		return p.refuse(thrown)
	})
}

// networkError is a fetch or connect that failed, which is the server's doing. Its
// text is the same for all bots, and has no more of the URL than the host.
type networkError struct {
	text  string
	errno error // tells the swarm when it is this machine that ran out of something
}

func (r *networkError) Error() string { return r.text }
func (r *networkError) Unwrap() error { return r.errno }

func newNetworkError(host string, err error) *networkError {
	r, format := &networkError{}, "the request to %s failed: %s"
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		r.errno = errno
	}
	if own, ok := errors.AsType[swarm.GeneratorError](err); ok {
		r.errno = own
	}
	if op, ok := errors.AsType[*net.OpError](err); (ok && op.Op == "dial") || errors.Is(err, syscall.ECONNREFUSED) {
		format = "cannot connect to %s: %s"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		format += "; --insecure accepts any certificate"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	r.text = fmt.Sprintf(format, host, dial.Redacted(err.Error()))
	return r
}
