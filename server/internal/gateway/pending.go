package gateway

import (
	"bytes"
	"container/list"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/proto"
)

// maxBytesBeforeJoin bounds the WebSocket control frames that may come first.
const maxBytesBeforeJoin = 2 * maxWebSocketMessage

var errHungUp = proto.Close{Reason: proto.ReasonLeft, Text: "the connection ended before Join"}

// Pending is a connection that has no seat yet.
type Pending struct {
	conn   net.Conn
	wire   wire
	cancel context.CancelCauseFunc
	entry  *list.Element // in the acceptor's list

	received int           // bytes
	frames   []proto.Frame // the first one, and any that came with it
	err      error         // what was wrong with the bytes after those
}

// readFirstFrame counts the idle limit a second at a time, so that a pause of the server costs the client one second at most.
func (p *Pending) readFirstFrame(ctx context.Context, early []byte) (proto.Frame, error) {
	p.feed(early)
	buf := make([]byte, 512)
	for waited := time.Duration(0); waited < idleLimit; waited += time.Second {
		_ = p.conn.SetDeadline(time.Now().Add(time.Second))
		err := ctx.Err()
		for err == nil && len(p.frames) == 0 && p.err == nil {
			var n int
			n, err = p.conn.Read(buf)
			p.feed(buf[:n])
		}
		switch {
		case ctx.Err() != nil:
			return proto.Frame{}, context.Cause(ctx)
		case len(p.frames) > 0:
			return p.frames[0], nil
		case p.err != nil:
			return proto.Frame{}, p.err
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return proto.Frame{}, errHungUp
		}
	}
	return proto.Frame{}, errIdle
}

func (p *Pending) feed(data []byte) {
	p.received += len(data)
	if p.received > maxBytesBeforeJoin {
		p.err = errFlood
		return
	}
	p.err = p.wire.feed(data, func(f proto.Frame) error {
		p.frames = append(p.frames, proto.Frame{Type: f.Type, Body: bytes.Clone(f.Body)})
		return nil
	}, func(pong []byte) error {
		if _, err := p.conn.Write(pong); err != nil {
			return errHungUp
		}
		return nil
	})
}

func (p *Pending) interrupt(cause proto.Close) {
	p.cancel(cause)
	_ = p.conn.SetReadDeadline(time.Now())
}

// reject ends the connection as poll.Socket.Shutdown would. An evicted one does not linger, since its descriptor is needed.
func (p *Pending) reject(ctx context.Context, farewell []byte) {
	defer p.conn.Close()
	_ = p.conn.SetDeadline(time.Now().Add(poll.Linger))
	_, _ = p.conn.Write(farewell)
	interruption, _ := errors.AsType[proto.Close](context.Cause(ctx))
	if half, ok := p.conn.(interface{ CloseWrite() error }); ok && interruption.Reason != errEvicted.Reason {
		_ = half.CloseWrite()
		_, _ = io.Copy(io.Discard, p.conn)
	}
}
