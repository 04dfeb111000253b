package conn

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/arena/arena/internal/net/poll"
)

var errNotReading = errors.New("the server stopped reading")

// socket is the bottom of every stack. Its messages are datagrams, or the next bytes of a stream.
type socket struct {
	conn   *Conn
	above  Handler
	polled *poll.Socket       // nil until it is open
	hot    bool               // worth prefetching for each input and state
	cancel context.CancelFunc // of the dial; nil once that is over
}

func (s *socket) dial(network, address string) {
	if s.conn.closed {
		return
	}
	session := s.conn.session
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	session.Go(func(sessionCtx context.Context) func() {
		defer context.AfterFunc(sessionCtx, cancel)()
		opened, err := session.Dialer.DialContext(ctx, network, address)
		return func() { s.dialled(opened, err) }
	})
}

func (s *socket) dialled(opened net.Conn, err error) {
	if s.cancel != nil {
		s.cancel()
	}
	s.cancel = nil
	session := s.conn.session
	if err == nil {
		s.polled, err = session.Adopt(opened, s)
	}
	switch {
	case err != nil:
		s.above.Closed(err)
	case s.conn.closed:
		s.polled.Close()
	default:
		if s.hot {
			s.polled.Prefetch(&session.Hot)
		}
		s.above.Opened()
	}
}

func (s *socket) Received(data []byte, at time.Time) {
	s.conn.session.Meter.Received(len(data), 0)
	s.above.Received(Message{Data: data, At: s.conn.session.Moment(at)})
}

func (s *socket) Closed(err error) { s.above.Closed(err) }

func (s *socket) Send(m Message) {
	if s.polled == nil {
		return
	}
	s.conn.session.Meter.Sent(len(m.Data), 0)
	if s.polled.Write(m.Data) != nil {
		s.above.Closed(errNotReading)
	}
}

func (s *socket) Close(int, string) {
	if s.cancel != nil {
		s.cancel()
	}
	if s.polled != nil {
		s.polled.Shutdown(nil)
	}
}
