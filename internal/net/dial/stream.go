package dial

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/url"

	"github.com/arena/arena/internal/net/wsframe"
)

// MaxMessage is the longest message that a bot takes from a server, in bytes.
const MaxMessage = 1 << 20

// Stream connects to an address from Parse, for callers that can block. Over a
// WebSocket each Write is one binary message, and Read joins the messages up.
func (d *Dialer) Stream(ctx context.Context, u *url.URL) (net.Conn, error) {
	socket, err := d.DialContext(ctx, "tcp", HostPort(u))
	if err != nil || !IsWebSocket(u) {
		return socket, err
	}
	conn := socket
	if u.Scheme == "wss" {
		conn = tls.Client(socket, d.TLS(u.Hostname()))
	}
	keepOpen := context.AfterFunc(ctx, func() { _ = socket.Close() })
	upgraded, err := Upgrade(conn, u, Handshake{Secrets: d.Secrets.ForSession()})
	if !keepOpen() {
		return nil, ctx.Err()
	}
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	s := &webSocketStream{Conn: conn, framer: wsframe.Framer{Side: wsframe.Client, Limit: MaxMessage}}
	s.feed(upgraded.Early)
	return s, nil
}

type webSocketStream struct {
	net.Conn
	framer   wsframe.Framer
	received bytes.Buffer
	ended    error
}

// NetConn returns the connection underneath, as tls.Conn does.
func (s *webSocketStream) NetConn() net.Conn { return s.Conn }

func (s *webSocketStream) Write(data []byte) (int, error) {
	if err := s.send(wsframe.Client.AppendBinary(nil, data)); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (s *webSocketStream) Read(into []byte) (int, error) {
	for s.received.Len() == 0 && len(into) > 0 {
		if s.ended != nil {
			return 0, s.ended
		}
		n, err := s.Conn.Read(into)
		if n == 0 && err != nil {
			return 0, err
		}
		s.feed(into[:n])
	}
	return s.received.Read(into)
}

func (s *webSocketStream) feed(data []byte) {
	s.ended = s.framer.Feed(data, func(m wsframe.Message) error {
		_, err := s.received.Write(m.Data)
		return err
	}, s.send)
	if closed, ok := errors.AsType[wsframe.Closed](s.ended); ok {
		_ = s.send(wsframe.Client.AppendClose(nil, closed.Code, "")) // the server may be gone already
		s.ended = io.EOF
	}
}

func (s *webSocketStream) send(frame []byte) error {
	_, err := s.Conn.Write(frame)
	return err
}
