package script

import (
	"math"

	"github.com/dop251/goja"
)

// The methods here feed a script's own measures.

func (b *bot) fail(call goja.FunctionCall) {
	text := b.reason(call, "the script called bot.fail")
	b.runtime.output.trace(b.session, "violation: %s", text)
	b.session.Meter.Violation(text, "", b.moment())
}

func (b *bot) record(call goja.FunctionCall) {
	rt := b.runtime
	name := rt.text(call.Argument(0), "bot.record's name")
	value := milliseconds(rt.number(call.Argument(1), "bot.record's time", 0, maxMilliseconds))
	rt.hints.measures = true
	if err := b.session.Meter.Record(name, value, b.session.Now()); err != nil {
		rt.throw("%s", err)
	}
}

func (b *bot) count(call goja.FunctionCall) {
	rt := b.runtime
	name, n := rt.text(call.Argument(0), "bot.count's name"), int64(1)
	if len(call.Arguments) > 1 {
		n = rt.integerIn(call.Argument(1), "bot.count's amount", 0, math.MaxUint32)
	}
	if err := b.session.Meter.Count(name, n); err != nil {
		rt.throw("%s", err)
	}
}
