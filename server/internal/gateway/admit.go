package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/internal/backend"
)

const openTimeout = 3 * time.Second

// Admit takes over a connection that carries bare frames. It does not block.
func (t *Gateway) Admit(conn net.Conn) { t.admit(conn, newWire(false), nil) }

// AdmitWebSocket takes over a connection after its handshake. early is what was read beyond that.
func (t *Gateway) AdmitWebSocket(conn net.Conn, early []byte) { t.admit(conn, newWire(true), early) }

func (t *Gateway) admit(conn net.Conn, w wire, early []byte) {
	ctx, cancel := context.WithCancelCause(context.Background())
	g := &pending{conn: conn, wire: w, cancel: cancel}
	if !t.acceptor.enter(g) {
		cancel(nil)
		_ = conn.Close()
		return
	}
	go func() {
		defer t.acceptor.inside.Done()
		defer cancel(nil)
		r, arrive, err := t.findSeat(ctx, g, early)
		if err != nil {
			t.turnAway(ctx, g, err)
			t.acceptor.forget(g)
			return
		}
		t.acceptor.forget(g)
		_ = conn.SetDeadline(time.Time{})
		r.loop.mailbox.put(event{task: arrive})
	}()
}

// findSeat returns g's room, and what its loop must do to seat g.
func (t *Gateway) findSeat(ctx context.Context, g *pending, early []byte) (*room, func(), error) {
	if err := g.awaitFrame(ctx, early); err != nil {
		return nil, nil, err
	}
	switch first := g.frames[0]; first.Type {
	case proto.TypeJoin:
		var join proto.Join
		if err := join.Decode(first.Body); err != nil {
			return nil, nil, err
		}
		r, err := t.reserve(ctx, join)
		return r, func() { r.join(g, join.Name) }, err
	case proto.TypeResume:
		var resume proto.Resume
		if err := resume.Decode(first.Body); err != nil {
			return nil, nil, err
		}
		r, err := t.directory.roomOf(resume.Token)
		return r, func() { r.resume(g, resume.Token) }, err
	default:
		return nil, nil, fmt.Errorf("%w: the first frame must be Join, not type %#02x", proto.ErrMalformed, uint8(first.Type))
	}
}

// reserve returns an open room with a seat kept for join.
func (t *Gateway) reserve(ctx context.Context, join proto.Join) (*room, error) {
	if err := t.authenticate(ctx, join); err != nil {
		return nil, err
	}
	r, err := t.directory.reserve(join.Room)
	if err != nil {
		return nil, err
	}
	if err := r.open(); err != nil {
		t.directory.unlist(r)
		t.directory.release(r, "")
		return nil, err
	}
	return r, nil
}

// openRoom runs once for each room, on the goroutine of one of its first guests.
func (t *Gateway) openRoom(r *room) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
	defer cancel()
	r.backend, err = t.config.Backend.Open(ctx, r.game.Name, func(result *backend.Result) {
		r.loop.mailbox.put(event{room: r, result: result})
	})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, backend.ErrCapacity):
		return proto.Close{Reason: proto.ReasonCapacity, Text: "the server has no space for another room"}
	default:
		t.config.Monitor.Error("a room could not open", slog.String("room", r.name), slog.String("cause", err.Error()))
		return errRoomFailed
	}
}

// turnAway ends g's connection as poll.Socket.Shutdown would. An evicted pending cannot linger.
func (t *Gateway) turnAway(ctx context.Context, g *pending, cause error) {
	defer g.conn.Close()
	farewell, reason := g.wire.farewell(cause)
	t.config.Monitor.Closed(reason)
	_ = g.conn.SetDeadline(time.Now().Add(poll.Linger))
	_, _ = g.conn.Write(farewell)
	if half, ok := g.conn.(interface{ CloseWrite() error }); ok && !errors.Is(context.Cause(ctx), errEvicted) {
		_ = half.CloseWrite()
		_, _ = io.Copy(io.Discard, g.conn)
	}
}
