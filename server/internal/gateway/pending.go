package gateway

import (
	"bytes"
	"container/list"
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/arena/arena/proto"
)

var errHungUp = proto.Close{Reason: proto.ReasonLeft, Text: "the connection ended before Join"}

// pending is a connection that has no seat yet.
type pending struct {
	conn   net.Conn
	wire   wire
	cancel context.CancelCauseFunc
	place  *list.Element

	frames []proto.Frame // the first one, and any that came with it
	broken error         // what was wrong with the bytes after those
}

// awaitFrame reads until g has a frame. It counts its patience a second at a
// time, so that a pause of the server costs the pending one second at most.
func (g *pending) awaitFrame(ctx context.Context, early []byte) error {
	g.take(early)
	buf := make([]byte, 512)
	for waited := time.Duration(0); waited < idleLimit; waited += time.Second {
		_ = g.conn.SetDeadline(time.Now().Add(time.Second))
		err := ctx.Err()
		for err == nil && len(g.frames) == 0 && g.broken == nil {
			var n int
			n, err = g.conn.Read(buf)
			g.take(buf[:n])
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case len(g.frames) > 0:
			return nil
		case g.broken != nil:
			return g.broken
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return errHungUp
		}
	}
	return errIdle
}

func (g *pending) take(data []byte) {
	g.broken = g.wire.feed(data, func(f proto.Frame) error {
		g.frames = append(g.frames, proto.Frame{Type: f.Type, Body: bytes.Clone(f.Body)})
		return nil
	}, func(pong []byte) error {
		if _, err := g.conn.Write(pong); err != nil {
			return errHungUp
		}
		return nil
	})
}

func (g *pending) interrupt(cause proto.Close) {
	g.cancel(cause)
	_ = g.conn.SetReadDeadline(time.Now())
}
