package script

import (
	"fmt"
	"reflect"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/offload"
	"github.com/arena/arena/internal/judge/measure"
)

// offloading is a bot's part in bot.offload. While the bot plays, Go measures its states and repeats its inputs.
type offloading struct {
	offloadRules
	states offloadedStates
	inputs offloadedInputs
	place  string // of the first call of bot.offload
}

// offloaded is what a runtime's bots share in that.
type offloaded struct {
	rules          offloadRules // the latest
	states, inputs bool         // a rule for them has matched a message
	input          []byte       // reused for each input that is repeated
}

func (b *bot) offload(call goja.FunctionCall) {
	rt, o := b.runtime, &b.offloading
	b.needsOnStart("bot.offload")
	rules := rt.offloadRules(call.Argument(0))
	if rules.input != nil && rt.onInput.run == nil {
		rt.throw("bot.offload's input repeats what onInput sends, and the script has no onInput")
	}
	if o.place == "" {
		o.place = rt.place(rt.vm.CaptureCallStack(maxCallDepth, nil), rt.event.entry)
	}
	// A script may call this for every message that it gets, so a rule that is only replaced keeps its pace.
	if o.state == nil || rules.state == nil {
		o.states.beginRound(b.moment())
	}
	if o.input == nil || rules.input == nil {
		o.inputs.beginRound(b.moment())
	}
	// Most bots have the same rules, and one copy of them stays in the CPU's cache.
	if !reflect.DeepEqual(rules, rt.offloaded.rules) {
		rt.offloaded.rules = rules
	}
	o.offloadRules = rt.offloaded.rules
	rt.costs.offloadsStates, rt.costs.offloadsInputs = rules.state != nil, rules.input != nil
}

// beginOffloadedRound is for bot.joined. A state in hand is the new round's first.
func (b *bot) beginOffloadedRound() {
	b.endOffloadedRound()
	b.offloading.states.beginRound(b.moment())
	b.offloading.inputs.beginRound(b.moment())
}

// endOffloadedRound fails the script if its rules fitted none of the messages of the round that is ending.
func (b *bot) endOffloadedRound() {
	o, end := &b.offloading, b.moment()
	switch {
	case !b.history.playing:
	case o.state != nil && missedAll(&o.states.misses, end, b.runtime.offloaded.states):
		b.misread("%d messages came in a round, and none counted as a state. The closest one %s. If the rule is right, the server sent none",
			o.states.misses.Count, o.states.misses.Closest)
	case o.input != nil && missedAll(&o.inputs.misses, end, b.runtime.offloaded.inputs):
		b.misread("the script sent %d messages in a round, and none counted as an input. The closest one %s",
			o.inputs.misses.Count, o.inputs.misses.Closest)
	}
}

// missedAll lets rules that have worked miss in a short round, such as one that the end of the run cut off.
func missedAll(misses *offload.Misses, end time.Duration, hasWorked bool) bool {
	if hasWorked {
		return misses.AllThrough(end, time.Second)
	}
	return misses.AllThrough(end, 0)
}

// misread fails the script for rules that do not fit its messages. Nothing that was measured with them can count against the server.
func (b *bot) misread(format string, args ...any) {
	rt := b.runtime
	if rt.fault == nil {
		rt.fault = &fault{cause: measure.WrongOffload, place: b.offloading.place, problem: fmt.Sprintf(format, args...), fatal: true}
	}
	if rt.caller == nil {
		rt.retire(b)
	}
}
