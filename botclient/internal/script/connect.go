package script

import (
	"bytes"
	"math"
	"slices"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/conn"
)

// hookConnection is a connection from bot.connect. Its messages go to onMessage.
type hookConnection struct {
	connection
	object  *goja.Object // what the script knows it as
	pending *pending
}

func (b *bot) connect(call goja.FunctionCall) goja.Value {
	rt := b.runtime
	b.needsOnStart("bot.connect")
	c := &hookConnection{object: rt.vm.NewObject()}
	c.dial(b, c, call.Argument(0), call.Argument(1))
	set(c.object, "send", rt.procedure(func(call goja.FunctionCall) { c.send(c.message(call)) }))
	set(c.object, "close", rt.procedure(func(goja.FunctionCall) { c.close(conn.NormalClosure, "") }))
	c.pending = b.newPending()
	return c.pending.promise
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
		case "headers":
			o.Header = rt.headers(value)
		case "protocols":
			o.Protocols = rt.protocols(value)
		case "compress":
			o.Compress = value.ToBoolean()
		case "channels":
			o.Channels = int(rt.integerIn(value, "bot.connect's channels", 1, math.MaxUint8))
		case "data":
			o.Data = uint32(rt.integerIn(value, "bot.connect's data", 0, math.MaxUint32))
		}
	}
	return o
}

func (rt *Runtime) protocols(given goja.Value) (names []string) {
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

// newest returns the latest connection from bot.connect that is open or, failing that, opening. It may return nil.
func (b *bot) newest() (newest *hookConnection) {
	for _, c := range slices.Backward(b.connections) {
		hooked, ok := c.receiver.(*hookConnection)
		if ok && c.open {
			return hooked
		}
		if ok && newest == nil {
			newest = hooked
		}
	}
	return newest
}

func (b *bot) send(call goja.FunctionCall) {
	rt, c := b.runtime, b.newest()
	b.needsOnStart("bot.send")
	if c != nil && c.open {
		c.send(c.message(call))
		return
	}
	data, text := rt.payload(call.Argument(0), "what bot.send sends")
	// Inputs go on between two connections, and onStop follows a failed join too.
	if !b.history.hooked && !b.over() {
		rt.throw("bot.send needs a connection: \"await bot.connect(url)\" first")
	}
	rt.output.traceMessage(b.session, "not connected, so not sent:", data, text)
}

// message reads the arguments of send.
func (c *hookConnection) message(call goja.FunctionCall) (m conn.Message) {
	rt := c.bot.runtime
	m.Data, m.Text = rt.payload(call.Argument(0), "what bot.send sends")
	if len(call.Arguments) < 2 || !c.scheme.Channels {
		return m
	}
	options := rt.options(call.Argument(1), "send's options", "channel", "reliable")
	if channel := option(options, "channel"); channel != nil {
		m.Channel = uint8(rt.integerIn(channel, "send's channel", 0, math.MaxUint8-1))
	}
	if reliable := option(options, "reliable"); reliable != nil {
		m.Unreliable = !reliable.ToBoolean()
	}
	return m
}

func (b *bot) close(goja.FunctionCall) {
	b.needsOnStart("bot.close")
	if c := b.newest(); c != nil {
		c.close(conn.NormalClosure, "")
	}
}

func (c *hookConnection) opened() {
	c.bot.history.hooked = true
	c.pending.resolve(noMessage, func() goja.Value { return c.object })
}

func (c *hookConnection) failed(failure *networkError) { c.pending.reject(failure) }

func (c *hookConnection) received(m conn.Message) {
	b, rt := c.bot, c.bot.runtime
	switch {
	case rt.fault != nil:
		rt.retire(b)
	case rt.onMessage.run == nil:
	case m.Text:
		b.run(&rt.onMessage, m.At, rt.newString(m.Data), c.object)
	default:
		rt.call(b, event{handler: inOnMessage, entry: rt.onMessage.name, arrival: m.At}, func() error {
			// Making the array runs the interpreter, so that too must be inside the call.
			rt.arguments = append(rt.arguments[:0], b.object, rt.newBytes(bytes.Clone(m.Data)), c.object)
			_, err := rt.onMessage.run(goja.Undefined(), rt.arguments...)
			return err
		})
	}
}

func (c *hookConnection) closed(err error) {
	b, rt := c.bot, c.bot.runtime
	if rt.onClose.run == nil {
		c.lost(err)
		return
	}
	c.disconnected(err)
	if b.session.Ended() {
		return
	}
	code, reason := conn.CloseStatus(err)
	status := rt.vm.NewObject()
	set(status, "code", rt.vm.ToValue(code))
	set(status, "reason", rt.vm.ToValue(reason))
	b.run(&rt.onClose, noMessage, status, c.object)
}
