// Package link gives a bot a connection that carries messages, served by its worker's poller.
package link

import (
	"context"
	"errors"
	"net"
	"net/url"
	"time"

	"github.com/gobwas/ws"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/internal/net/wsframe"
	"github.com/arena/arena/internal/prefetch"
)

// Patience is the longest that a bot waits for a connection or an HTTP answer.
// It is more than a join may take, so that a slow join has one cause.
const Patience = 15 * time.Second

// ErrNoAnswer means that Patience ran out.
var ErrNoAnswer = errors.New("no answer within " + Patience.String())

// Handler hears about one link, on its bot's worker. After Close it hears nothing more.
type Handler interface {
	Opened()
	// Received gets a WebSocket message, a datagram, or the next bytes of a TCP
	// stream, valid only during the call. An error ends the link.
	Received(message wsframe.Message, at time.Duration) error
	// Ended says why the link could not be opened, or why it is over.
	Ended(err error)
}

// Link is one connection of one bot.
type Link struct {
	bot       *swarm.Session
	handler   Handler
	socket    *poll.Socket    // nil until it is open
	webSocket *wsframe.Framer // nil for TCP and UDP
	closed    bool
	frame     []byte
}

// Open starts to connect to a tcp://, udp://, ws:// or wss:// URL.
func Open(bot *swarm.Session, u *url.URL, handshake dial.Handshake, handler Handler) *Link {
	l := &Link{bot: bot, handler: handler}
	prefetch.Add(&bot.Hot, l)
	if dial.IsWebSocket(u) {
		l.webSocket = &wsframe.Framer{Side: wsframe.Client, Limit: dial.MaxMessage}
	}
	bot.Go(func(ctx context.Context) func() {
		ctx, cancel := context.WithTimeout(ctx, Patience)
		defer cancel()
		conn, early, err := bot.Dialer.Open(ctx, u, handshake)
		if errors.Is(err, context.DeadlineExceeded) {
			err = ErrNoAnswer
		}
		return func() { l.dialled(conn, early, err) }
	})
	return l
}

func (l *Link) dialled(conn net.Conn, early []byte, err error) {
	if err == nil {
		l.socket, err = l.bot.Adopt(conn, (*socketHandler)(l))
	} else if _, answered := errors.AsType[ws.StatusError](err); answered {
		l.bot.Meter.Connected()
	}
	switch {
	case err != nil:
		l.end(err)
	case l.closed:
		l.socket.Close()
	default:
		l.handler.Opened()
		if len(early) > 0 {
			(*socketHandler)(l).Received(early, time.Now())
		}
	}
}

// Send sends one message. text matters only on a WebSocket. A link that is not open discards it.
func (l *Link) Send(data []byte, text bool) {
	if l.socket == nil {
		return
	}
	if l.webSocket != nil {
		if text {
			l.frame = wsframe.Client.AppendText(l.frame[:0], data)
		} else {
			l.frame = wsframe.Client.AppendBinary(l.frame[:0], data)
		}
		data = l.frame
	}
	if err := l.socket.Write(data); err != nil {
		l.end(errors.New("the server stopped reading"))
	}
}

// Close ends the link in good order.
func (l *Link) Close() {
	l.closed = true
	switch {
	case l.socket == nil:
	case l.webSocket != nil:
		l.socket.Shutdown(wsframe.Client.AppendClose(nil, ws.StatusNormalClosure, ""))
	default:
		l.socket.Shutdown(nil)
	}
}

func (l *Link) end(err error) {
	if !l.closed {
		l.Close()
		l.handler.Ended(err)
	}
}

// socketHandler is a Link as its socket sees it.
type socketHandler Link

func (h *socketHandler) Received(data []byte, at time.Time) {
	l, moment := (*Link)(h), h.bot.Moment(at)
	deliver := func(message wsframe.Message) error {
		if l.closed {
			return net.ErrClosed
		}
		return l.handler.Received(message, moment)
	}
	var err error
	if l.webSocket == nil {
		err = deliver(wsframe.Message{Data: data})
	} else {
		err = l.webSocket.Feed(data, deliver, l.socket.Write)
	}
	if err != nil {
		if broken, ok := errors.AsType[wsframe.Violation](err); ok && !l.closed {
			l.bot.Meter.Violation("a bad WebSocket frame", broken.Problem, moment)
		}
		l.end(err)
	}
}

func (h *socketHandler) Closed(err error) { (*Link)(h).end(err) }
