package conn

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/gobwas/ws"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/poll"
)

// Timeout is the longest that a bot waits for a connection or an HTTP response.
// It is more than a join may take, so that a slow join has one cause.
const Timeout = 15 * time.Second

// ErrNoAnswer means that Timeout ran out.
var ErrNoAnswer = errors.New("no answer within " + Timeout.String())

var errNotReading = errors.New("the server stopped reading")

// socket is the bottom of every stack. Its messages are datagrams, or the next bytes of a stream.
type socket struct {
	conn   *Conn
	above  Handler
	polled *poll.Socket // nil until it is open
}

func (s *socket) dial(r *request) {
	r.session.Go(func(ctx context.Context) func() {
		ctx, cancel := context.WithTimeout(ctx, Timeout)
		defer cancel()
		u := *r.url
		if !dial.IsWebSocket(&u) {
			u.Scheme = Lookup(u.Scheme).network
		}
		opened, early, err := r.session.Dialer.Open(ctx, &u, dial.Handshake{Header: r.Header, Protocols: r.Protocols})
		if errors.Is(err, context.DeadlineExceeded) {
			err = ErrNoAnswer
		}
		return func() { s.dialled(opened, early, err) }
	})
}

func (s *socket) dialled(opened net.Conn, early []byte, err error) {
	session := s.conn.session
	if err == nil {
		s.polled, err = session.Adopt(opened, s)
	} else if _, answered := errors.AsType[ws.StatusError](err); answered {
		session.Meter.Connected()
	}
	switch {
	case s.conn.closed:
		if err == nil {
			s.polled.Close()
		}
	case err != nil:
		s.above.Closed(err)
	default:
		s.above.Opened()
		if len(early) > 0 {
			s.Received(early, time.Now())
		}
	}
}

func (s *socket) Received(data []byte, at time.Time) {
	s.above.Received(Message{Data: data, At: s.conn.session.Moment(at)})
}

func (s *socket) Closed(err error) { s.above.Closed(err) }

func (s *socket) Send(m Message) {
	if s.polled != nil && s.polled.Write(m.Data) != nil {
		s.above.Closed(errNotReading)
	}
}

func (s *socket) Close(int, string) {
	if s.polled != nil {
		s.polled.Shutdown(nil)
	}
}
