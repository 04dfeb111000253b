package conn

import (
	"cmp"
	"errors"

	"github.com/gobwas/ws"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/prefetch"
	"github.com/arena/arena/internal/net/wsframe"
)

// webSocket is the layer that speaks RFC 6455.
type webSocket struct {
	handshaker
	request *request // until the handshake
	framer  wsframe.Framer
	deflate *wsframe.Deflate // nil without compression
	frame   []byte
	answer  ws.StatusCode // to close with, after the server's close frame or its violation
}

func newWebSocket(r *request) layer {
	w := &webSocket{request: r, framer: wsframe.Framer{Side: wsframe.Client, Limit: MaxMessage}}
	prefetch.Add(&r.session.Hot, w)
	return w
}

func (w *webSocket) Opened() {
	r, c, stream := w.request, w.conn, new(buffers)
	w.request = nil
	offer := dial.Handshake{
		Header: c.client.jar.addTo(r.Header, r.url), Protocols: r.Protocols, NeedsProtocol: r.NeedsProtocol, Compress: r.Compress,
		Secrets: c.session.Secrets,
	}
	var agreed dial.Upgraded
	var err error
	w.shake(w, stream, func() { agreed, err = dial.Upgrade(stream, r.url, offer) }, func() ([]byte, error) {
		if _, refused := errors.AsType[dial.StatusError](err); refused {
			c.session.Meter.Connected()
		}
		c.client.jar.store(r.url, agreed.Cookies)
		c.protocol, c.extensions = agreed.Protocol, agreed.Extensions
		w.deflate, w.framer.Deflate = agreed.Deflate, agreed.Deflate != nil
		return agreed.Early, err
	})
}

func (w *webSocket) Received(m Message) {
	if w.handshake != nil {
		w.handshake.received(m)
		return
	}
	deliver := func(whole wsframe.Message) {
		m.Data, m.Text = whole.Data, whole.Text
		w.above.Received(m)
	}
	err := w.framer.Feed(m.Data, func(whole wsframe.Message) error {
		if whole.Compressed {
			return w.deflate.Inflate(whole, MaxMessage, deliver)
		}
		deliver(whole)
		return nil
	}, w.sendFrame)
	if err != nil && !w.conn.closed {
		w.fail(err, m)
	}
}

func (w *webSocket) fail(err error, m Message) {
	closed, isClose := errors.AsType[wsframe.Closed](err)
	broken, isViolation := errors.AsType[wsframe.Violation](err)
	w.answer = cmp.Or(closed.Code, broken.Code)
	switch {
	case isClose:
		shown := wsframe.Closed{Code: closed.Code, Reason: w.conn.session.Secrets.Hide(closed.Reason)}
		err = CloseError{Code: int(closed.Code), Reason: closed.Reason, Cause: shown}
	case isViolation && broken.Code == ws.StatusMessageTooBig:
		err = errTooLong
	case isViolation:
		w.conn.session.Meter.Violation("a bad WebSocket frame", broken.Problem, m.At)
	}
	w.above.Closed(err)
}

func (w *webSocket) Send(m Message) {
	var frame []byte
	switch {
	case w.deflate != nil:
		frame = w.deflate.Append(w.frame, wsframe.Message{Data: m.Data, Text: m.Text})
	case m.Text:
		frame = wsframe.Client.AppendText(w.frame, m.Data)
	default:
		frame = wsframe.Client.AppendBinary(w.frame, m.Data)
	}
	w.frame = reusable(frame)
	w.below.Send(Message{Data: frame})
}

func (w *webSocket) sendFrame(frame []byte) error {
	w.below.Send(Message{Data: frame})
	return nil
}

func (w *webSocket) Close(code int, reason string) {
	if w.established {
		w.below.Send(Message{Data: wsframe.Client.AppendClose(nil, cmp.Or(w.answer, ws.StatusCode(code)), reason)})
	}
	w.handshaker.Close(code, reason)
}
