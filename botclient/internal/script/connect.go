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
	t := b.team
	b.needsOnStart("connect")
	u := t.url(call.Argument(0), "bot.connect's URL", "ws", "wss", "tcp", "udp")
	if port, err := strconv.ParseUint(u.Port(), 10, 16); (err != nil || port == 0) && (u.Port() != "" || !dial.IsWebSocket(u)) {
		t.throw("bot.connect's URL needs a port from 1 to 65535, as in %s://127.0.0.1:7777", u.Scheme)
	}
	c := &connection{bot: b, host: u.Host, limit: dial.MaxMessage, opened: b.stay.Now()}
	handshake := c.configure(u, call.Argument(1))
	if b.connection != nil {
		t.throw("a bot has one connection at a time: call bot.close() before the next bot.connect")
	}
	promise, pending := b.newPending()
	if !b.over() {
		t.output.trace(b.stay, "connect %s", dial.Redacted(u.String()))
		c.pending, b.connection = pending, c
		c.link = link.Open(b.stay, u, handshake, c)
	}
	return promise
}

func (c *connection) configure(u *url.URL, given goja.Value) (handshake dial.Handshake) {
	t := c.bot.team
	options := t.options(given, "bot.connect's options", "framing", "headers", "protocols")
	switch u.Scheme {
	case "tcp":
		if name := option(options, "framing"); name != nil {
			c.framing = framings[name.String()]
		}
		if c.framing == nil {
			t.throw("tcp:// needs a framing, as in bot.connect(url, {framing: \"line\"}): one of %s", framingNames)
		}
		c.limit = c.framing.limit()
	case "udp":
		c.limit = maxDatagram
	default:
		handshake.Header = t.headers(option(options, "headers"))
		handshake.Protocols = t.protocols(option(options, "protocols"))
	}
	return handshake
}

func (t *Team) protocols(given goja.Value) (names []string) {
	if given == nil {
		return nil
	}
	if goja.IsString(given) {
		given = t.vm.NewArray(given)
	}
	t.vm.ForOf(given, func(name goja.Value) bool {
		if !httpToken.MatchString(t.text(name, "a subprotocol")) {
			t.throw("a subprotocol must be one word, with no space or comma: list several in an array")
		}
		names = append(names, name.String())
		return true
	})
	return names
}

func (b *bot) send(call goja.FunctionCall) {
	t, c := b.team, b.connection
	b.needsOnStart("send")
	data, text := t.payload(call.Argument(0), "what bot.send sends")
	switch {
	case c != nil && c.pending == nil:
		c.send(data, text)
	case b.connected || b.over(): // inputs go on between two connections, and onStop follows a failed join too
		t.output.traceMessage(b.stay, "not connected, so not sent:", data, text)
	default:
		t.throw("bot.send needs a connection: \"await bot.connect(url)\" first")
	}
}

func (c *connection) send(data []byte, text bool) {
	t := c.bot.team
	if len(data) > c.limit {
		t.throw("bot.send got %d bytes, and a message on this connection has at most %d", len(data), c.limit)
	}
	t.output.traceMessage(c.bot.stay, "->", data, text)
	if c.framing != nil {
		t.frame = c.framing.append(t.frame[:0], data)
		data = t.frame
	}
	c.link.Send(data, text)
}

func (b *bot) close(goja.FunctionCall) {
	b.needsOnStart("close")
	if !b.over() {
		b.team.output.trace(b.stay, "close")
		b.hungUp = b.stay.Now()
	}
	b.hangUp()
}

func (c *connection) Opened() {
	b, waiting := c.bot, c.pending
	c.pending, b.connected = nil, true
	b.team.output.trace(b.stay, "connected")
	waiting.resolve(noMessage, goja.Undefined)
}

func (c *connection) Received(message wsframe.Message, at time.Duration) (err error) {
	if c.framing == nil {
		c.deliver(message.Data, message.Text, at)
		return nil
	}
	c.partial, err = c.framing.feed(c.partial, message.Data, func(data []byte) { c.deliver(data, c.framing.isText(), at) })
	if err != nil && c.bot.connection == c {
		c.bot.stay.Meter.Violation(err.Error(), "is the framing the right one?", at)
	}
	return err
}

func (c *connection) deliver(data []byte, text bool, at time.Duration) {
	b, t := c.bot, c.bot.team
	if b.connection != c {
		return // closed by an earlier message of the same read
	}
	b.heard = true
	t.output.traceMessage(b.stay, "<-", data, text)
	switch {
	case t.onMessage.run == nil:
	case text:
		b.run(&t.onMessage, at, t.newString(data))
	case t.fault == nil:
		b.run(&t.onMessage, at, t.newBytes(bytes.Clone(data)))
	default:
		t.retire(b)
	}
}

func (c *connection) Ended(err error) {
	b := c.bot
	b.connection = nil
	switch {
	case c.pending != nil:
		c.pending.reject(newRefusal(c.host, err))
	case errors.Is(err, syscall.ECONNREFUSED): // UDP learns this only after sending
		b.lose(newRefusal(c.host, err))
	default:
		b.lose(err)
	}
}
