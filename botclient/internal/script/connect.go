package script

import (
	"bytes"
	"errors"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/internal/net/dial"
)

// connection is one call of bot.connect, and the handler of its Conn.
type connection struct {
	bot     *bot
	conn    *conn.Conn
	host    string
	limit   int      // of a message to send
	pending *pending // nil once it is open
	opened  time.Duration
}

func (b *bot) connect(call goja.FunctionCall) goja.Value {
	rt := b.runtime
	b.needsOnStart("connect")
	u := rt.url(call.Argument(0), "bot.connect's URL", conn.SchemeNames()...)
	scheme := conn.Lookup(u.Scheme)
	options := rt.connectOptions(scheme, call.Argument(1))
	if err := scheme.Check(u, options); err != nil {
		rt.throw("%s", err)
	}
	c := &connection{bot: b, host: u.Host, limit: scheme.Limit(options), opened: b.session.Now()}
	if b.connection != nil {
		rt.throw("a bot has one connection at a time: call bot.close() before the next bot.connect")
	}
	promise, pending := b.newPending()
	if !b.over() {
		rt.output.trace(b.session, "connect %s", dial.Redacted(u.String()))
		c.pending, b.connection = pending, c
		c.conn = b.client.Open(u, options, c)
	}
	return promise
}

func (rt *Runtime) connectOptions(scheme *conn.Scheme, given goja.Value) (o conn.Options) {
	options := rt.options(given, "bot.connect's options", conn.OptionNames()...)
	for _, name := range scheme.Options {
		value := option(options, name)
		if value == nil {
			continue
		}
		switch name {
		case "framing":
			o.Framing = value.String()
		case "lengthIncludesItself":
			o.LengthIncludesItself = value.ToBoolean()
		case "compress":
			o.Compress = value.ToBoolean()
		case "headers":
			o.Header = rt.headers(value)
		case "protocols":
			o.Protocols = rt.protocols(value)
		}
	}
	return o
}

func (rt *Runtime) protocols(given goja.Value) (names []string) {
	if given == nil {
		return nil
	}
	if goja.IsString(given) {
		given = rt.vm.NewArray(given)
	}
	rt.vm.ForOf(given, func(name goja.Value) bool {
		if !httpToken.MatchString(rt.text(name, "a subprotocol")) {
			rt.throw("a subprotocol must be one word, with no space or comma: list several in an array")
		}
		names = append(names, name.String())
		return true
	})
	return names
}

func (b *bot) send(call goja.FunctionCall) {
	rt, c := b.runtime, b.connection
	b.needsOnStart("send")
	data, text := rt.payload(call.Argument(0), "what bot.send sends")
	switch {
	case c != nil && c.pending == nil:
		c.send(data, text)
	case b.connected || b.over(): // inputs go on between two connections, and onStop follows a failed join too
		rt.output.traceMessage(b.session, "not connected, so not sent:", data, text)
	default:
		rt.throw("bot.send needs a connection: \"await bot.connect(url)\" first")
	}
}

func (c *connection) send(data []byte, text bool) {
	rt := c.bot.runtime
	if len(data) > c.limit {
		rt.throw("bot.send got %d bytes, and a message on this connection has at most %d", len(data), c.limit)
	}
	rt.output.traceMessage(c.bot.session, "->", data, text)
	c.conn.Send(conn.Message{Data: data, Text: text})
}

func (b *bot) close(goja.FunctionCall) {
	b.needsOnStart("close")
	if !b.over() {
		b.runtime.output.trace(b.session, "close")
		b.closedAt = b.session.Now()
	}
	b.disconnect()
}

func (c *connection) Opened() {
	b, waiting := c.bot, c.pending
	c.pending, b.connected = nil, true
	b.runtime.output.trace(b.session, "connected")
	waiting.resolve(noMessage, goja.Undefined)
}

func (c *connection) Received(message conn.Message) {
	b, rt := c.bot, c.bot.runtime
	data, text, at := message.Data, message.Text, message.At
	b.received = true
	rt.output.traceMessage(b.session, "<-", data, text)
	switch {
	case rt.onMessage.run == nil:
	case text:
		b.run(&rt.onMessage, at, rt.newString(data))
	case rt.fault == nil:
		b.run(&rt.onMessage, at, rt.newBytes(bytes.Clone(data)))
	default:
		rt.retire(b)
	}
}

func (c *connection) Closed(err error) {
	b := c.bot
	b.connection = nil
	switch {
	case c.pending != nil:
		c.pending.reject(newNetworkError(c.host, err))
	case errors.Is(err, syscall.ECONNREFUSED): // UDP learns this only after sending
		b.lose(newNetworkError(c.host, err))
	default:
		b.lose(err)
	}
}
