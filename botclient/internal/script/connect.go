package script

import (
	"bytes"
	"errors"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/link"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/wsframe"
)

const maxDatagram = 65507

// connection is one call of bot.connect, and the handler of its link.
type connection struct {
	bot     *bot
	link    *link.Link
	host    string
	limit   int      // of a message to send
	framing *framing // nil unless it is TCP
	partial []byte
	pending *pending // nil once it is open
	opened  time.Duration
}

func (b *bot) connect(call goja.FunctionCall) goja.Value {
	rt := b.runtime
	b.needsOnStart("connect")
	u := rt.url(call.Argument(0), "bot.connect's URL", "ws", "wss", "tcp", "udp")
	if port, err := strconv.ParseUint(u.Port(), 10, 16); (err != nil || port == 0) && (u.Port() != "" || !dial.IsWebSocket(u)) {
		rt.throw("bot.connect's URL needs a port from 1 to 65535, as in %s://127.0.0.1:7777", u.Scheme)
	}
	c := &connection{bot: b, host: u.Host, limit: dial.MaxMessage, opened: b.session.Now()}
	handshake := c.configure(u, call.Argument(1))
	if b.connection != nil {
		rt.throw("a bot has one connection at a time: call bot.close() before the next bot.connect")
	}
	promise, pending := b.newPending()
	if !b.over() {
		rt.output.trace(b.session, "connect %s", dial.Redacted(u.String()))
		c.pending, b.connection = pending, c
		c.link = link.Open(b.session, u, handshake, c)
	}
	return promise
}

func (c *connection) configure(u *url.URL, given goja.Value) (handshake dial.Handshake) {
	rt := c.bot.runtime
	options := rt.options(given, "bot.connect's options", "framing", "headers", "protocols")
	switch u.Scheme {
	case "tcp":
		if name := option(options, "framing"); name != nil {
			c.framing = framings[name.String()]
		}
		if c.framing == nil {
			rt.throw("tcp:// needs a framing, as in bot.connect(url, {framing: \"line\"}): one of %s", framingNames)
		}
		c.limit = c.framing.limit()
	case "udp":
		c.limit = maxDatagram
	default:
		handshake.Header = rt.headers(option(options, "headers"))
		handshake.Protocols = rt.protocols(option(options, "protocols"))
	}
	return handshake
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
	if c.framing != nil {
		rt.frame = c.framing.append(rt.frame[:0], data)
		data = rt.frame
	}
	c.link.Send(data, text)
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

func (c *connection) Received(message wsframe.Message, at time.Duration) (err error) {
	if c.framing == nil {
		c.deliver(message.Data, message.Text, at)
		return nil
	}
	c.partial, err = c.framing.feed(c.partial, message.Data, func(data []byte) { c.deliver(data, c.framing.isText(), at) })
	if err != nil && c.bot.connection == c {
		c.bot.session.Meter.Violation(err.Error(), "is the framing the right one?", at)
	}
	return err
}

func (c *connection) deliver(data []byte, text bool, at time.Duration) {
	b, rt := c.bot, c.bot.runtime
	if b.connection != c {
		return // closed by an earlier message of the same read
	}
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

func (c *connection) Ended(err error) {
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
