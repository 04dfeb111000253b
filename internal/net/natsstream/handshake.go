package natsstream

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/version"
)

// ErrRefused means that the listener did not take the stream.
var ErrRefused = errors.New("the other end refused the stream")

// ownVersion must be the same on both ends, so that what goes over a stream is free to change.
var ownVersion = version.String()

// Endpoint opens streams. A dialler requests one with its version and its end's subject,
// and the listener answers with the subject of its own end, or with nothing.
type Endpoint struct {
	Conn     *nats.Conn
	Prefix   string // of both ends' subjects
	Timeouts Timeouts
}

// Dial opens a stream to whoever listens at subject.
func (e Endpoint) Dial(ctx context.Context, subject string) (*Stream, error) {
	s, err := e.newStream()
	if err != nil {
		return nil, err
	}
	answer, err := e.Conn.RequestWithContext(ctx, subject, []byte(ownVersion+" "+s.subscription.Subject))
	if err == nil && !strings.HasPrefix(string(answer.Data), e.Prefix) {
		err = ErrRefused
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.connect(string(answer.Data))
	return s, nil
}

// Listen offers accept each stream that is dialled to subject, one at a time. accept reports whether it took it.
func (e Endpoint) Listen(subject string, accept func(*Stream) bool) (*nats.Subscription, error) {
	return e.Conn.Subscribe(subject, func(request *nats.Msg) {
		_ = request.Respond([]byte(e.answer(string(request.Data), accept))) // if this is lost, the stream times out
	})
}

func (e Endpoint) answer(request string, accept func(*Stream) bool) (subject string) {
	peer, sameVersion := strings.CutPrefix(request, ownVersion+" ")
	if !sameVersion || !strings.HasPrefix(peer, e.Prefix) {
		return ""
	}
	s, err := e.newStream()
	if err != nil {
		return ""
	}
	s.connect(peer)
	if !accept(s) {
		s.Close()
		return ""
	}
	return s.subscription.Subject
}

func (e Endpoint) newStream() (s *Stream, err error) {
	s = &Stream{timeouts: e.Timeouts, conn: e.Conn, wake: make(chan struct{}, 1)}
	s.changed.L = &s.mu
	s.subscription, err = e.Conn.Subscribe(e.Prefix+rand.Text(), s.receive)
	return s, err
}
