package botclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/proto"
)

// welcomeTimeout is the longest that Dial waits for a Welcome.
const welcomeTimeout = 10 * time.Second

// Client is one bot under its caller's control. One goroutine may send while another receives.
type Client struct {
	// Welcome is the server's answer to the Join.
	Welcome proto.Welcome

	conn *client.Conn
	seq  uint32
}

// Dial connects to host:port or a tcp://, ws:// or wss:// URL, and joins. If the
// server refuses, the error is a [proto.Close]. ctx bounds only the join.
func Dial(ctx context.Context, addr string, join proto.Join) (*Client, error) {
	address, err := dial.Parse(addr)
	if err := errors.Join(err, join.Validate()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, welcomeTimeout, fmt.Errorf("no Welcome within %s", welcomeTimeout))
	defer cancel()
	conn, err := client.Dial(ctx, new(dial.Dialer), address)
	if err != nil {
		return nil, &UnreachableError{Addr: secret.Redacted(addr), Cause: err.Error()}
	}
	inTime := context.AfterFunc(ctx, func() { _ = conn.Close() })
	welcome, err := conn.Join(join)
	if !inTime() {
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return &Client{Welcome: welcome, conn: conn}, nil
}

// Press sends an Input with the next seq. The keys are held until the next one.
func (c *Client) Press(keys proto.Keys) error {
	c.seq++
	return c.conn.Send(proto.Input{Seq: c.seq, Keys: keys}.Append(nil))
}

// State waits for the next state, and skips other messages. If the server closes
// the connection with a reason, the error is a [proto.Close]. If ctx ends first, the Client is closed.
func (c *Client) State(ctx context.Context) (state proto.State, err error) {
	inTime := context.AfterFunc(ctx, func() { _ = c.Close() })
	err = c.conn.Await(proto.TypeState, state.Decode)
	if !inTime() {
		err = ctx.Err()
	}
	return state, err
}

// Close leaves the game.
func (c *Client) Close() error { return c.conn.Close() }
