package botclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/proto"
)

// timeout is the longest that a Client waits for a Welcome, or to send.
const timeout = 10 * time.Second

// Client is one bot under its caller's control. One goroutine may send while another receives.
type Client struct {
	// Welcome is the server's answer to the Join.
	Welcome proto.Welcome

	conn   net.Conn
	reader *bufio.Reader
	seq    uint32
}

// Dial connects to host:port or a tcp://, ws:// or wss:// URL, and joins. If the
// server refuses, the error is a [proto.Close]. ctx bounds only the join.
func Dial(ctx context.Context, addr string, join proto.Join) (*Client, error) {
	address, err := dial.Parse(addr)
	if err = errors.Join(err, join.Validate()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no Welcome within %s", timeout))
	defer cancel()
	conn, err := new(dial.Dialer).Stream(ctx, address)
	if err != nil {
		return nil, &UnreachableError{Addr: dial.Redacted(addr), Cause: err.Error()}
	}
	c := &Client{conn: conn, reader: bufio.NewReader(conn)}
	inTime := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if _, err = conn.Write(join.Append(nil)); err == nil {
		err = native.Await(c.reader, proto.TypeWelcome, c.Welcome.Decode)
	}
	if !inTime() {
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return c, nil
}

// Press sends an Input with the next seq. The keys are held until the next one.
func (c *Client) Press(keys proto.Keys) error {
	c.seq++
	_ = c.conn.SetWriteDeadline(time.Now().Add(timeout)) // a closed conn fails the write too
	_, err := c.conn.Write(proto.Input{Seq: c.seq, Keys: keys}.Append(nil))
	return err
}

// State waits for the next state, and skips other messages. If the server closes
// the connection with a reason, the error is a [proto.Close]. If ctx ends first, the Client is closed.
func (c *Client) State(ctx context.Context) (state proto.State, err error) {
	inTime := context.AfterFunc(ctx, func() { _ = c.Close() })
	err = native.Await(c.reader, proto.TypeState, state.Decode)
	if !inTime() {
		err = ctx.Err()
	}
	return state, err
}

// Close leaves the game.
func (c *Client) Close() error { return c.conn.Close() }
