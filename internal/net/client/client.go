// Package client speaks arena's protocol over one connection, for callers that can block.
// A swarm's bots cannot, so they use botclient/internal/native.
package client

import (
	"bufio"
	"cmp"
	"context"
	"net"
	"net/url"
	"time"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/proto"
)

const sendTimeout = 10 * time.Second

// Conn is a connection to a server. One goroutine may receive while others send.
type Conn struct {
	net.Conn
	reader  *bufio.Reader
	secrets secret.Mask
}

// Dial connects to an address from dial.Parse. ctx bounds only the connecting.
func Dial(ctx context.Context, dialer *dial.Dialer, addr *url.URL) (*Conn, error) {
	conn, err := dialer.Stream(ctx, addr)
	if err != nil {
		return nil, err
	}
	return &Conn{Conn: conn, reader: bufio.NewReader(conn), secrets: dialer.Secrets}, nil
}

// Read reads raw bytes, beginning with those that Next has buffered.
func (c *Conn) Read(into []byte) (int, error) { return c.reader.Read(into) }

// Send writes data, and gives up if the server does not take it in time.
func (c *Conn) Send(data []byte) error {
	_ = c.SetWriteDeadline(time.Now().Add(sendTimeout)) // a closed connection fails the write too
	_, err := c.Write(data)
	return err
}

// Next returns the next frame.
func (c *Conn) Next() (proto.Frame, error) { return proto.ReadFrame(c.reader, proto.MaxServerFrame) }

// Await skips frames up to one of the wanted type, and decodes that. A Close before it is returned as the error.
func (c *Conn) Await(wanted proto.Type, decode func(body []byte) error) error {
	for {
		frame, err := c.Next()
		switch {
		case err != nil:
			return err
		case frame.Type == wanted:
			return decode(frame.Body)
		case frame.Type == proto.TypeClose:
			return CloseError(frame.Body, c.secrets)
		}
	}
}

// Join sends join, and waits for the Welcome.
func (c *Conn) Join(join proto.Join) (welcome proto.Welcome, err error) {
	_ = c.Send(join.Append(nil)) // the read fails too, and may tell the server's reason
	err = c.Await(proto.TypeWelcome, welcome.Decode)
	return welcome, err
}

// Reset closes the connection with a TCP reset.
func (c *Conn) Reset() {
	conn := c.Conn
	for {
		wrapper, ok := conn.(interface{ NetConn() net.Conn })
		if !ok {
			break
		}
		conn = wrapper.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

// CloseError returns the body of a Close as a [proto.Close], or else why it cannot be decoded.
func CloseError(body []byte, secrets secret.Mask) error {
	var closed proto.Close
	err := closed.Decode(body)
	closed.Text = secrets.Hide(closed.Text)
	return cmp.Or(err, error(closed))
}
