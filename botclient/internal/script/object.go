package script

import (
	"maps"
	"slices"

	"github.com/dop251/goja"
)

// botObject is a bot as a script sees it; cmd/arena/arena.d.ts declares it. As
// an ordinary object with its own functions, it would cost cache misses in every call.
type botObject bot

var botFields = []string{"index", "addr", "room", "token", "data"}

func (t *Team) defineMethods() {
	t.methods = map[string]goja.Value{}
	for name, method := range map[string]func(*bot, goja.FunctionCall) goja.Value{
		"random": (*bot).random, "fetch": (*bot).fetch, "connect": (*bot).connect,
	} {
		t.methods[name] = t.vm.ToValue(func(call goja.FunctionCall) goja.Value { return method(t.receiver(call), call) })
	}
	for name, method := range map[string]func(*bot, goja.FunctionCall){
		"press": (*bot).press, "send": (*bot).send, "close": (*bot).close, "after": (*bot).after,
		"joined": (*bot).join, "ticked": (*bot).tick, "refused": (*bot).refused,
		"record": (*bot).record, "count": (*bot).count, "fail": (*bot).fail,
	} {
		t.methods[name] = t.procedure(func(call goja.FunctionCall) { method(t.receiver(call), call) })
	}
}

// receiver is the bot that a method was called on. A method that was taken off its bot acts on the running one.
func (t *Team) receiver(call goja.FunctionCall) *bot {
	if this, ok := call.This.(*goja.Object); ok && this != t.current.object && this.ExportType() == t.current.object.ExportType() {
		return (*bot)(this.Export().(*botObject))
	}
	return t.current
}

func (o *botObject) Get(key string) goja.Value {
	t := o.team
	if added, ok := o.added[key]; ok {
		return added
	}
	switch key {
	case "data":
		return o.data
	case "index":
		return t.vm.ToValue(o.stay.Index)
	case "addr":
		return t.vm.ToValue(o.stay.Addr)
	case "room":
		return t.vm.ToValue(o.stay.Room)
	case "token":
		return t.vm.ToValue(t.token)
	default:
		return t.methods[key]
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
	keys := slices.AppendSeq(slices.AppendSeq(slices.Clone(botFields), maps.Keys(o.team.methods)), maps.Keys(o.added))
	slices.Sort(keys)
	return slices.Compact(keys)
}
