package gateway

import (
	"errors"
	"fmt"

	"github.com/gobwas/ws"

	"github.com/arena/arena/internal/net/wsframe"
	"github.com/arena/arena/proto"
)

const maxWebSocketMessage = 16 << 10

// wire is how one connection carries frames: bare, or in WebSocket messages.
type wire struct {
	frames    proto.Framer
	webSocket *wsframe.Framer // nil for bare frames
}

func newWire(webSocket bool) wire {
	w := wire{frames: proto.Framer{Limit: proto.MaxClientFrame}}
	if webSocket {
		w.webSocket = &wsframe.Framer{Side: wsframe.Server, Limit: maxWebSocketMessage}
	}
	return w
}

// feed calls handle for each frame that data completes, and pong with the answer to each WebSocket ping.
func (w *wire) feed(data []byte, handle func(proto.Frame) error, pong func([]byte) error) error {
	if w.webSocket == nil {
		return w.frames.Feed(data, handle)
	}
	return w.webSocket.Feed(data, func(m wsframe.Message) error {
		if m.Text {
			return fmt.Errorf("%w: send binary WebSocket messages, not text", proto.ErrMalformed)
		}
		err := w.frames.Feed(m.Data, handle)
		if err == nil && (len(m.Data) == 0 || w.frames.Partial()) {
			return fmt.Errorf("%w: a WebSocket message must hold one or more whole frames", proto.ErrMalformed)
		}
		return err
	}, pong)
}

// wrap returns the bytes to write for frames. It may use scratch.
func (w *wire) wrap(frames []byte, scratch *[]byte) []byte {
	if w.webSocket == nil {
		return frames
	}
	*scratch = wsframe.Server.AppendBinary((*scratch)[:0], frames)
	return *scratch
}

// farewell returns the last bytes of a connection that ends because of err, and the reason that they give.
func (w *wire) farewell(err error) ([]byte, proto.Reason) {
	if closed, ok := errors.AsType[wsframe.Closed](err); ok {
		return wsframe.Server.AppendClose(nil, closed.Code, ""), proto.ReasonLeft
	}
	m, ok := errors.AsType[proto.Close](err)
	if !ok {
		m = proto.Close{Reason: proto.ReasonMalformed, Text: err.Error()}
	}
	if errors.Is(err, proto.ErrVersion) {
		m.Reason = proto.ReasonVersion
	}
	if w.webSocket == nil {
		return m.Append(nil), m.Reason
	}
	code := ws.StatusNormalClosure
	if violation, ok := errors.AsType[wsframe.Violation](err); ok {
		code = violation.Code
	}
	message := wsframe.Server.AppendBinary(nil, m.Append(nil))
	return wsframe.Server.AppendClose(message, code, m.Reason.String()), m.Reason
}
