package conn

import (
	"errors"

	"github.com/gobwas/ws"

	"github.com/arena/arena/internal/net/prefetch"
	"github.com/arena/arena/internal/net/wsframe"
)

// webSocket is the layer that speaks RFC 6455.
type webSocket struct {
	passthrough
	framer wsframe.Framer
	frame  []byte
}

func newWebSocket(r *request) layer {
	w := &webSocket{framer: wsframe.Framer{Side: wsframe.Client, Limit: MaxMessage}}
	prefetch.Add(&r.session.Hot, w)
	return w
}

func (w *webSocket) Received(m Message) {
	err := w.framer.Feed(m.Data, func(whole wsframe.Message) error {
		w.above.Received(Message{Data: whole.Data, Text: whole.Text, At: m.At})
		return nil
	}, w.sendFrame)
	if err == nil || w.conn.closed {
		return
	}
	if broken, ok := errors.AsType[wsframe.Violation](err); ok {
		w.conn.session.Meter.Violation("a bad WebSocket frame", broken.Problem, m.At)
	}
	if closed, ok := errors.AsType[wsframe.Closed](err); ok {
		err = CloseError{Code: int(closed.Code), Reason: closed.Reason, Cause: closed}
	}
	w.above.Closed(err)
}

func (w *webSocket) Send(m Message) {
	if m.Text {
		w.frame = wsframe.Client.AppendText(w.frame[:0], m.Data)
	} else {
		w.frame = wsframe.Client.AppendBinary(w.frame[:0], m.Data)
	}
	w.below.Send(Message{Data: w.frame})
}

func (w *webSocket) sendFrame(frame []byte) error {
	w.below.Send(Message{Data: frame})
	return nil
}

func (w *webSocket) Close(code int, reason string) {
	w.below.Send(Message{Data: wsframe.Client.AppendClose(nil, ws.StatusCode(code), reason)})
	w.below.Close(code, reason)
}
