package script

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/offload"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/internal/text/display"
)

// The methods here tell arena how a bot's session goes.

// arrival is when the message that the bot is handling came, or noMessage.
func (b *bot) arrival() time.Duration {
	if b.runtime.caller != b {
		return noMessage
	}
	return b.runtime.event.arrival
}

// moment is when the message in hand arrived, or else now.
func (b *bot) moment() time.Duration {
	if arrival := b.arrival(); arrival != noMessage {
		return arrival
	}
	return b.session.Now()
}

func (b *bot) join(call goja.FunctionCall) {
	room := b.runtime.roomName(call.Argument(0))
	if b.native != nil || b.over() || (b.session.Playing() && room == b.room) {
		return
	}
	b.beginOffloadedRound()
	b.room = room
	b.runtime.hints.admitted, b.history.admitted, b.history.playing = true, true, true
	b.runtime.output.trace(b.session, "joined room %q", room)
	b.session.Joined(room, b.moment())
}

func (rt *Runtime) roomName(given goja.Value) string {
	if absent(given) {
		return ""
	}
	// Rooms whose ids round to the same number would be judged as one.
	if goja.IsNumber(given) && math.Abs(given.ToFloat()) >= maxInteger {
		rt.throw("bot.joined's room is a number past 2^53, which JavaScript has rounded: " +
			"pass the id as a string or a BigInt, taken from the message before JSON.parse rounds it")
	}
	return rt.label(given, "bot.joined's room")
}

func (b *bot) wait(goja.FunctionCall) {
	b.needsOnStart("bot.waiting")
	if b.over() || (b.session.Admitted() && !b.session.Playing()) {
		return
	}
	b.measureStateInHand()
	b.endOffloadedRound()
	b.runtime.hints.admitted, b.history.admitted, b.history.playing = true, true, false
	b.runtime.output.trace(b.session, "waiting")
	b.session.Waiting(b.moment())
}

func (b *bot) finish(goja.FunctionCall) {
	if !b.over() {
		b.finished = true
		b.endAfterCall()
	}
}

func (b *bot) refused(call goja.FunctionCall) {
	b.lose(errors.New(b.reason(call, "the server refused the bot")))
}

func (b *bot) tick(call goja.FunctionCall) {
	rt, arrival := b.runtime, b.arrival()
	b.needsOnStart("bot.ticked")
	if rt.caller != b && rt.event.arrival != noMessage {
		rt.throw("bot.ticked was called for a message that came to another bot: " +
			"give each bot a client of its own in onStart, with forceNew for socket.io")
	}
	if arrival == noMessage {
		// On arena's own clock, states would come on time whatever the server did.
		rt.throw("bot.ticked says that a message is a state: call it in onMessage, in a WebSocket's or SDK's handler, or right after a fetch")
	}
	var state offload.State
	var asked askedFields
	if fields := rt.options(call.Argument(0), "bot.ticked's argument"); fields != nil {
		state, asked = rt.readState(fields)
		rt.hints.noteState(fields, state)
	}
	switch {
	case !rt.output.tracing():
	case b.session.Playing():
		rt.output.trace(b.session, "ticked %s", describeNumbers(state))
	default:
		rt.output.trace(b.session, "ticked %s, which counts only after bot.joined", describeNumbers(state))
	}
	if b.offloading.states.inHand {
		b.checkStateInHand(state)
		return
	}
	b.offloading.states.ticked++
	b.ticked(state, asked, arrival)
}

// askedFields says which numbers were looked for in a state, whether or not it had them.
type askedFields struct{ tick, ack bool }

// ticked measures a state, whether the script or bot.offload has read it.
func (b *bot) ticked(state offload.State, asked askedFields, arrival time.Duration) {
	rt := b.runtime
	rt.hints.measures = true
	b.offloading.states.misses.Hit()
	owesAck := rt.onInput.run != nil // without onInput no seq has gone out
	b.session.Ticked(track.State{
		Tick: state.Tick, HasTick: state.HasTick, EmptyTick: asked.tick && !state.HasTick,
		Ack: state.Ack, HasAck: owesAck && state.HasAck, EmptyAck: owesAck && asked.ack && !state.HasAck, Work: state.Work,
	}, arrival)
}

func (rt *Runtime) readState(fields *goja.Object) (state offload.State, asked askedFields) {
	tick, ack := fields.Get("tick"), fields.Get("ack")
	if !absent(tick) {
		state.Tick, state.HasTick = rt.counter(tick, "bot.ticked's tick"), true
	}
	if !absent(ack) {
		state.Ack, state.HasAck = rt.counter(ack, "bot.ticked's ack"), true
	}
	if work := fields.Get("tickMs"); !absent(work) {
		state.Work = milliseconds(rt.number(work, "bot.ticked's tickMs", 0, maxMilliseconds))
	}
	return state, askedFields{tick != nil, ack != nil}
}

// counter reads a tick or an ack. An unsigned one past 2^63 turns negative, which keeps the differences that matter.
func (rt *Runtime) counter(v goja.Value, what string) int64 {
	if !goja.IsBigInt(v) {
		return rt.integer(v, what)
	}
	n := v.Export().(*big.Int)
	if n.IsUint64() {
		return int64(n.Uint64())
	}
	if !n.IsInt64() {
		rt.throw("%s must fit in 64 bits, and %.40s does not", what, n)
	}
	return n.Int64()
}

func describeNumbers(state offload.State) string {
	var fields []string
	if state.HasTick {
		fields = append(fields, fmt.Sprintf(`"tick":%d`, state.Tick))
	}
	if state.HasAck {
		fields = append(fields, fmt.Sprintf(`"ack":%d`, state.Ack))
	}
	if state.Work > 0 {
		fields = append(fields, fmt.Sprintf(`"tickMs":%v`, display.Milliseconds(state.Work)))
	}
	return "{" + strings.Join(fields, ",") + "}"
}
