package script

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/internal/net/errno"
	"github.com/arena/arena/internal/net/prefetch"
)

const maxConnections = 64 // at once, for each bot

// receiver is a connection's side in the script: bot.connect's or a WebSocket's.
type receiver interface {
	opened()
	received(conn.Message)
	// failed says why the connection could not be opened.
	failed(*networkError)
	// closed says why an open connection has ended.
	closed(error)
}

// connection is one of a bot's connections, and the handler of its Conn.
type connection struct {
	bot      *bot
	conn     *conn.Conn
	receiver receiver
	scheme   *conn.Scheme
	host     string
	limit    int    // of a message to send
	entry    string // the hook that opened it
	number   int    // in its session, from 1
	began    time.Duration
	open     bool
}

// dial starts to connect, unless the session is over.
func (c *connection) dial(b *bot, r receiver, address, given goja.Value) {
	rt := b.runtime
	u := rt.url(address, "bot.connect's URL", conn.SchemeNames()...)
	scheme := conn.Lookup(u.Scheme)
	options := rt.connectOptions(scheme, given)
	_, options.NeedsProtocol = r.(*webSocket)
	if err := scheme.Check(u, options); err != nil {
		rt.throw("%s", err)
	}
	if len(b.connections) == maxConnections {
		rt.throw("a bot can hold %d connections, and this is one more: close those that it is done with", maxConnections)
	}
	b.history.connections++
	*c = connection{
		bot: b, receiver: r, scheme: scheme, host: u.Host, limit: scheme.Limit(options),
		entry: rt.event.entry, number: b.history.connections, began: b.session.Now(),
	}
	if b.over() {
		return
	}
	b.history.overlapped = b.history.overlapped || len(b.connections) > 0
	b.connections = append(b.connections, c)
	b.session.Secrets.AddRequest(u, options.Header)
	c.trace("connect %s", b.shown(u))
	c.conn = b.client.Open(u, options, c)
	prefetch.Add(&b.session.Hot, c)
}

// send discards the message unless the connection is open.
func (c *connection) send(m conn.Message) {
	b := c.bot
	if len(m.Data) > c.limit {
		b.runtime.throw("send got %d bytes, and a message on this connection has at most %d", len(m.Data), c.limit)
	}
	if !c.open {
		c.traceMessage("not connected, so not sent:", m)
		return
	}
	if err := c.conn.CheckSend(m); err != nil {
		b.runtime.throw("%s", err)
	}
	c.traceMessage("->", m)
	c.keepIfInput(m)
	c.conn.Send(m)
}

func (c *connection) close(code int, reason string) {
	b := c.bot
	if !slices.Contains(b.connections, c) {
		return
	}
	if !b.over() {
		c.trace("close")
		b.history.closedAt = b.session.Now()
	}
	c.forget()
	c.conn.Close(code, reason)
}

func (c *connection) forget() {
	c.open = false
	c.bot.connections = slices.DeleteFunc(c.bot.connections, func(other *connection) bool { return other == c })
}

func (c *connection) Opened() {
	b := c.bot
	c.open, b.history.failure = true, nil
	c.trace("connected")
	b.session.Opened(&c.conn.Path)
	c.receiver.opened()
}

func (c *connection) Received(m conn.Message) {
	c.bot.history.noteMessage(m.At)
	if c.bot.offloading.state != nil && c.bot.runtime.fault == nil {
		c.receivedOffloading(m)
		return
	}
	c.traceMessage("<-", m)
	c.receiver.received(m)
}

func (c *connection) Closed(err error) {
	b, wasOpen := c.bot, c.open
	c.forget()
	tell := func() {
		switch {
		case !wasOpen:
			c.receiver.failed(b.failedToReach(c.host, err))
		case isOwnLimit(err):
			b.lose(err)
		case errors.Is(err, errno.ConnRefused): // UDP learns this only after sending
			c.receiver.closed(b.newNetworkError(c.host, err))
		default:
			c.receiver.closed(err)
		}
	}
	if b.runtime.caller == nil {
		tell()
	} else {
		b.session.After(0, tell) // a send has failed, and hooks do not nest
	}
}

// lost is for a failure or a close that the script does not hear about. It ends the session, unless the states have moved on.
func (c *connection) lost(err error) {
	if c.conn == nil || !c.bot.session.Replaced(&c.conn.Path) {
		c.bot.lose(err)
	}
}

// disconnected is for a close that the script hears about, and may recover from.
func (c *connection) disconnected(err error) {
	c.trace("closed: %s", err)
	c.bot.session.Disconnected(&c.conn.Path, err)
}

// label tells connections apart in a trace, once the bot has held two at a time.
func (c *connection) label() string {
	if !c.bot.history.overlapped {
		return ""
	}
	return fmt.Sprintf("[%d] ", c.number)
}

func (c *connection) trace(format string, args ...any) {
	c.bot.runtime.output.trace(c.bot.session, c.label()+format, args...)
}

func (c *connection) traceMessage(direction string, m conn.Message) {
	if output := &c.bot.runtime.output; output.tracing() {
		output.traceMessage(c.bot.session, c.label()+direction, m.Data, m.Text)
	}
}
