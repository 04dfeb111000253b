package script

import (
	"maps"
	"slices"

	"github.com/dop251/goja"
)

// botObject is a bot as a script sees it; cmd/arena/arena.d.ts declares it. As
// an ordinary object with its own functions, it would cost cache misses in every call.
type botObject bot

var botFields = []string{"index", "addr", "room", "token", "env", "data"}

func (rt *Runtime) defineMethods() {
	rt.methods = map[string]goja.Value{}
	for name, method := range map[string]func(*bot, goja.FunctionCall) goja.Value{
		"random": (*bot).random, "fetch": (*bot).fetch, "connect": (*bot).connect,
	} {
		rt.methods[name] = rt.vm.ToValue(func(call goja.FunctionCall) goja.Value { return method(rt.thisBot(call), call) })
	}
	for name, method := range map[string]func(*bot, goja.FunctionCall){
		"press": (*bot).press, "send": (*bot).send, "close": (*bot).close, "after": (*bot).after,
		"joined": (*bot).join, "waiting": (*bot).wait, "finished": (*bot).finish, "ticked": (*bot).tick, "refused": (*bot).refused,
		"record": (*bot).record, "count": (*bot).count, "fail": (*bot).fail, "offload": (*bot).offload,
	} {
		rt.methods[name] = rt.procedure(func(call goja.FunctionCall) { method(rt.thisBot(call), call) })
	}
}

// thisBot is the bot that a method was called on. A method that was taken off its bot acts on the running one.
func (rt *Runtime) thisBot(call goja.FunctionCall) *bot {
	actor := rt.actor()
	if this, ok := call.This.(*goja.Object); ok && this != actor.object && this.ExportType() == actor.object.ExportType() {
		return (*bot)(this.Export().(*botObject))
	}
	return actor
}

// needsOnStart guards what takes the place of arena's own protocol.
func (b *bot) needsOnStart(what string) {
	if b.native != nil {
		b.runtime.throw("%s is for a script with onStart: without one, arena speaks its own protocol for the bot", what)
	}
}

func (b *bot) random(goja.FunctionCall) goja.Value {
	return b.runtime.vm.ToValue(b.session.Random.Float64())
}

func (o *botObject) Get(key string) goja.Value {
	rt := o.runtime
	if added, ok := o.added[key]; ok {
		return added
	}
	switch key {
	case "data":
		return o.data
	case "index":
		return rt.vm.ToValue(o.session.Index)
	case "addr":
		return rt.vm.ToValue(o.session.Addr)
	case "room":
		return rt.vm.ToValue(o.session.Room)
	case "token":
		return rt.vm.ToValue(rt.token)
	case "env":
		return rt.env
	default:
		return rt.methods[key]
	}
}

func (o *botObject) Set(key string, value goja.Value) bool {
	switch {
	case key == "data":
		o.data = value
	case o.added == nil:
		o.added = map[string]goja.Value{key: value}
	default:
		o.added[key] = value
	}
	return true
}

func (o *botObject) Has(key string) bool { return o.Get(key) != nil }

func (o *botObject) Delete(key string) bool {
	delete(o.added, key)
	return !o.Has(key)
}

func (o *botObject) Keys() []string {
	keys := slices.AppendSeq(slices.AppendSeq(slices.Clone(botFields), maps.Keys(o.runtime.methods)), maps.Keys(o.added))
	slices.Sort(keys)
	return slices.Compact(keys)
}
