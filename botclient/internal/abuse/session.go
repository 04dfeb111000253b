package abuse

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"time"

	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/proto"
)

// promptly bounds the wait for an answer that is due at once. It is long, since a busy machine must not break a promise.
const promptly = 5 * time.Second

// session is one connection of an offender. It closes when ctx ends.
type session struct {
	ctx     context.Context
	dialer  *dial.Dialer
	address *url.URL
	join    proto.Join

	conn    net.Conn
	reader  *bufio.Reader
	welcome proto.Welcome
}

func (s *session) open() error {
	conn, err := s.dialer.Stream(s.ctx, s.address)
	if err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { _ = conn.Close() })
	s.conn, s.reader = conn, bufio.NewReader(conn)
	s.send(s.join.Append(nil))
	return s.next(proto.TypeWelcome, s.welcome.Decode)
}

// send leaves errors to the next read, which can also tell the server's reason.
func (s *session) send(data []byte) { _, _ = s.conn.Write(data) }

func (s *session) allow(limit time.Duration) { _ = s.conn.SetDeadline(time.Now().Add(limit)) }

func (s *session) next(wanted proto.Type, decode func([]byte) error) error {
	return native.Await(s.reader, wanted, decode)
}

// expectClose wants one Close with the given reason, and nothing after it.
func (s *session) expectClose(reason proto.Reason, limit time.Duration) error {
	s.allow(limit)
	var closed proto.Close
	switch err := s.next(proto.TypeClose, closed.Decode); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("no Close within %s", limit)
	case err != nil:
		return fmt.Errorf("the connection ended without a Close: %w", err)
	case closed.Reason != reason:
		return fmt.Errorf("got %w", closed)
	}
	s.allow(promptly)
	switch frame, err := proto.ReadFrame(s.reader, proto.MaxServerFrame); {
	case err == nil:
		return fmt.Errorf("a frame of type %#02x came after Close", uint8(frame.Type))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errors.New("the connection stayed open after Close")
	}
	return nil
}

// awaitAck returns the first state that acks seq or a later one.
func (s *session) awaitAck(seq uint32) (state proto.State, err error) {
	s.allow(promptly)
	for err == nil && state.Ack < seq {
		err = s.next(proto.TypeState, state.Decode)
	}
	if err != nil {
		err = fmt.Errorf("input %d was not acked: %w", seq, err)
	}
	return state, err
}

func (s *session) me(state proto.State) proto.Player {
	for _, p := range state.Players {
		if p.ID == s.welcome.ID {
			return p
		}
	}
	return proto.Player{}
}
