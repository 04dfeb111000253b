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
		b.team.throw("bot.%s is for a script with onStart: without one, arena speaks its own protocol for the bot", method)
	}
}

// moment is when the message in hand arrived, or else now.
func (b *bot) moment() time.Duration {
	if b.arrival == noMessage {
		return b.stay.Now()
	}
	return b.arrival
}

func (b *bot) random(goja.FunctionCall) goja.Value { return b.team.vm.ToValue(b.stay.Random.Float64()) }

func (b *bot) after(call goja.FunctionCall) {
	t := b.team
	action, ok := goja.AssertFunction(call.Argument(1))
	if !ok {
		t.throw("bot.after takes the milliseconds and then a function, as in bot.after(500, () => bot.close())")
	}
	delay := milliseconds(t.number(call.Argument(0), "bot.after's delay", -maxMilliseconds, maxMilliseconds))
	if b.timers == maxTimers {
		t.throw("a bot can have %d calls of bot.after pending, and this is one more", maxTimers)
	}
	b.timers++
	entry := b.entry
	b.stay.After(delay, func() {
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
		room = b.team.label(given, "bot.joined's room")
	}
	if b.native != nil || b.joined || b.over() {
		return
	}
	b.joined = true
	b.team.output.trace(b.stay, "joined room %q", room)
	b.stay.Joined(room, b.moment())
}

func (b *bot) tick(call goja.FunctionCall) {
	t := b.team
	b.needsOnStart("ticked")
	if b.arrival == noMessage {
		// On the harness's clock, states would come on time whatever the server did.
		t.throw("bot.ticked says that a message is a state: call it in onMessage, or right after a fetch")
	}
	var state measure.State
	if fields := t.options(call.Argument(0), "bot.ticked's argument"); fields != nil {
		if tick := fields.Get("tick"); !absent(tick) {
			state.Tick, state.HasTick = t.integer(tick, "bot.ticked's tick"), true
		}
		if ack := fields.Get("ack"); !absent(ack) {
			// Without onInput no seq has gone out, so the server owes no ack.
			state.Ack, state.HasAck = t.integer(ack, "bot.ticked's ack"), t.onInput.run != nil
		}
		if work := fields.Get("tickMs"); !absent(work) {
			state.Work = milliseconds(t.number(work, "bot.ticked's tickMs", 0, maxMilliseconds))
		}
	}
	if t.output.tracing() {
		t.output.trace(b.stay, "ticked %s", b.describe(state))
	}
	b.ticked = true
	b.stay.Meter.Ticked(state, b.arrival)
}

func (b *bot) describe(state measure.State) string {
	fields := b.team.vm.NewObject()
	if state.HasTick {
		set(fields, "tick", b.team.vm.ToValue(state.Tick))
	}
	if state.HasAck {
		set(fields, "ack", b.team.vm.ToValue(state.Ack))
	}
	if state.Work > 0 {
		set(fields, "tickMs", b.team.vm.ToValue(display.Milliseconds(state.Work)))
	}
	if !b.joined {
		return b.team.show(fields) + ", which counts only after bot.joined"
	}
	return b.team.show(fields)
}

func (b *bot) refused(call goja.FunctionCall) {
	b.lose(errors.New(b.team.reason(call, "the server refused the bot")))
}

func (b *bot) fail(call goja.FunctionCall) {
	text := b.team.reason(call, "the script called bot.fail")
	b.team.output.trace(b.stay, "violation: %s", text)
	b.stay.Meter.Violation(text, "", b.moment())
}

func (b *bot) record(call goja.FunctionCall) {
	t := b.team
	name := t.text(call.Argument(0), "bot.record's name")
	value := milliseconds(t.number(call.Argument(1), "bot.record's time", 0, maxMilliseconds))
	if err := b.stay.Meter.Record(name, value, b.stay.Now()); err != nil {
		t.throw("%s", err)
	}
}

func (b *bot) count(call goja.FunctionCall) {
	t := b.team
	name, n := t.text(call.Argument(0), "bot.count's name"), int64(1)
	if len(call.Arguments) > 1 {
		if n = t.integer(call.Argument(1), "bot.count's amount"); n < 0 || n > math.MaxUint32 {
			t.throw("bot.count's amount must be from 0 to %d, not %d", uint32(math.MaxUint32), n)
		}
	}
	if err := b.stay.Meter.Count(name, n); err != nil {
		t.throw("%s", err)
	}
}
