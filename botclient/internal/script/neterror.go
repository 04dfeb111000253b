package script

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/net/errno"
	"github.com/arena/arena/internal/text/secret"
)

const requestFailed = "the request to %s failed: %s"

var urlInText = regexp.MustCompile(`\w+://\S+`)

// networkError is a request or a connection that failed, which is the server's doing.
// Its text is the same for all bots, and has no more of the URL than the host.
type networkError struct {
	text string
	host string // that could not be reached at all; empty for other errors
	own  error  // the cause, if that is a limit of arena or of this machine
}

func (e *networkError) Error() string { return e.text }
func (e *networkError) Unwrap() error { return e.own }

func (b *bot) newNetworkError(host string, err error) *networkError {
	e, format := &networkError{}, requestFailed
	if isOwnLimit(err) {
		e.own = err
	}
	if op, ok := errors.AsType[*net.OpError](err); (ok && op.Op == "dial") || errors.Is(err, errno.ConnRefused) {
		e.host, format = host, measure.CannotConnect+"%s: %s"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		format += "; --insecure accepts any certificate"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	name, hide := (&url.URL{Host: host}).Hostname(), b.session.Secrets.Hide
	e.text = fmt.Sprintf(format, hide(host), strings.ReplaceAll(err.Error(), name, hide(name))) // DNS and TLS repeat the name
	return e
}

func isOwnLimit(err error) bool {
	_, isArenas := errors.AsType[swarm.GeneratorError](err)
	return isArenas || swarm.IsOwnLimit(err) || errors.Is(err, errno.MessageTooLong)
}

// with adds the message that an SDK threw for the failure, unless that says the same.
func (e *networkError) with(message string) *networkError {
	if message == "" || message == e.text {
		return e
	}
	message = urlInText.ReplaceAllStringFunc(message, secret.Redacted)
	return &networkError{text: fmt.Sprintf("%s (%.200s)", e.text, message), own: e.own}
}

// failedToReach notes a failure that the script is about to hear of. If this machine is the cause, the session ends
// here: a script that caught the error and tried again would get the server blamed.
func (b *bot) failedToReach(host string, err error) *networkError {
	failure := b.newNetworkError(host, err)
	b.runtime.output.trace(b.session, "failed: %s", failure)
	b.history.failure = failure
	if swarm.IsOwnLimit(err) {
		b.lose(err)
	}
	return failure
}

// newError makes a TypeError, as the web's fetch does.
func (rt *Runtime) newError(failure *networkError) *goja.Object {
	thrown := rt.ownError(failure.text)
	_ = thrown.SetSymbol(rt.networkError, failure) // cannot fail on a fresh object
	return thrown
}

// overdue names a fetch, XMLHttpRequest or WebSocket that the server has not answered since a moment. It may return nil.
func (b *bot) overdue(since time.Duration) *networkError {
	const problem = "no answer within the script's own timeout"
	for _, r := range b.requests {
		if r.fromWeb && r.began <= since {
			return &networkError{text: fmt.Sprintf(requestFailed, b.session.Secrets.Hide(r.host), problem)}
		}
	}
	for _, c := range b.connections {
		if _, fromWeb := c.receiver.(*webSocket); fromWeb && !c.open && c.began <= since {
			return &networkError{text: fmt.Sprintf(requestFailed, b.session.Secrets.Hide(c.host), problem)}
		}
	}
	return nil
}
