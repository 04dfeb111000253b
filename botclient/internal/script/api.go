package script

import (
	"errors"
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/text/display"
)

const maxTimers = 1000 // pending, for each bot

// needsOnStart guards the methods that take the place of arena's own protocol.
func (b *bot) needsOnStart(method string) {
	if b.native != nil {
		b.runtime.throw("bot.%s is for a script with onStart: without one, arena speaks its own protocol for the bot", method)
	}
}

// moment is when the message in hand arrived, or else now.
func (b *bot) moment() time.Duration {
	if b.arrival == noMessage {
		return b.session.Now()
	}
	return b.arrival
}

func (b *bot) random(goja.FunctionCall) goja.Value {
	return b.runtime.vm.ToValue(b.session.Random.Float64())
}

func (b *bot) after(call goja.FunctionCall) {
	rt := b.runtime
	action, ok := goja.AssertFunction(call.Argument(1))
	if !ok {
		rt.throw("bot.after takes the milliseconds and then a function, as in bot.after(500, () => bot.close())")
	}
	delay := milliseconds(rt.number(call.Argument(0), "bot.after's delay", -maxMilliseconds, maxMilliseconds))
	if b.timers == maxTimers {
		rt.throw("a bot can have %d calls of bot.after pending, and this is one more", maxTimers)
	}
	b.timers++
	entry := b.entry
	b.session.After(delay, func() {
		b.timers--
		b.resume(entry, noMessage, func() error {
			_, err := action(goja.Undefined())
			return err
		})
	})
}

func (b *bot) join(call goja.FunctionCall) {
	room := ""
	if given := call.Argument(0); !absent(given) {
		room = b.runtime.label(given, "bot.joined's room")
	}
	if b.native != nil || b.joined || b.over() {
		return
	}
	b.joined = true
	b.runtime.output.trace(b.session, "joined room %q", room)
	b.session.Joined(room, b.moment())
}

func (b *bot) tick(call goja.FunctionCall) {
	rt := b.runtime
	b.needsOnStart("ticked")
	if b.arrival == noMessage {
		// On the harness's clock, states would come on time whatever the server did.
		rt.throw("bot.ticked says that a message is a state: call it in onMessage, or right after a fetch")
	}
	var state measure.State
	if fields := rt.options(call.Argument(0), "bot.ticked's argument"); fields != nil {
		if tick := fields.Get("tick"); !absent(tick) {
			state.Tick, state.HasTick = rt.integer(tick, "bot.ticked's tick"), true
		}
		if ack := fields.Get("ack"); !absent(ack) {
			// Without onInput no seq has gone out, so the server owes no ack.
			state.Ack, state.HasAck = rt.integer(ack, "bot.ticked's ack"), rt.onInput.run != nil
		}
		if work := fields.Get("tickMs"); !absent(work) {
			state.Work = milliseconds(rt.number(work, "bot.ticked's tickMs", 0, maxMilliseconds))
		}
	}
	if rt.output.tracing() {
		rt.output.trace(b.session, "ticked %s", b.describe(state))
	}
	b.ticked = true
	b.session.Meter.Ticked(state, b.arrival)
}

func (b *bot) describe(state measure.State) string {
	fields := b.runtime.vm.NewObject()
	if state.HasTick {
		set(fields, "tick", b.runtime.vm.ToValue(state.Tick))
	}
	if state.HasAck {
		set(fields, "ack", b.runtime.vm.ToValue(state.Ack))
	}
	if state.Work > 0 {
		set(fields, "tickMs", b.runtime.vm.ToValue(display.Milliseconds(state.Work)))
	}
	if !b.joined {
		return b.runtime.show(fields) + ", which counts only after bot.joined"
	}
	return b.runtime.show(fields)
}

func (b *bot) refused(call goja.FunctionCall) {
	b.lose(errors.New(b.runtime.reason(call, "the server refused the bot")))
}

func (b *bot) fail(call goja.FunctionCall) {
	text := b.runtime.reason(call, "the script called bot.fail")
	b.runtime.output.trace(b.session, "violation: %s", text)
	b.session.Meter.Violation(text, "", b.moment())
}

func (b *bot) record(call goja.FunctionCall) {
	rt := b.runtime
	name := rt.text(call.Argument(0), "bot.record's name")
	value := milliseconds(rt.number(call.Argument(1), "bot.record's time", 0, maxMilliseconds))
	if err := b.session.Meter.Record(name, value, b.session.Now()); err != nil {
		rt.throw("%s", err)
	}
}

func (b *bot) count(call goja.FunctionCall) {
	rt := b.runtime
	name, n := rt.text(call.Argument(0), "bot.count's name"), int64(1)
	if len(call.Arguments) > 1 {
		if n = rt.integer(call.Argument(1), "bot.count's amount"); n < 0 || n > math.MaxUint32 {
			rt.throw("bot.count's amount must be from 0 to %d, not %d", uint32(math.MaxUint32), n)
		}
	}
	if err := b.session.Meter.Count(name, n); err != nil {
		rt.throw("%s", err)
	}
}
