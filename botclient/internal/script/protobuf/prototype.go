package protobuf

import (
	"slices"

	"github.com/dop251/goja"
)

// prototype is what messages of type t inherit. An unset field that is optional or in a oneof has its default there,
// as in protobufjs, so that Object.hasOwn tells whether it is set, and encoding the message again leaves it unset.
// A type with no such field makes plain objects.
func (c *Codec) prototype(t *Type) *goja.Object {
	if known := c.prototypes[t]; known != nil {
		return known
	}
	vm := c.builder.VM
	prototype := vm.NewObject()
	// A new object takes any property.
	for _, f := range t.fields {
		if f.presence && f.message == nil {
			_ = prototype.DefineDataProperty(f.name, c.defaultValue(f), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		}
	}
	for _, o := range t.oneofs {
		which := vm.ToValue(func(call goja.FunctionCall) goja.Value { return o.chosen(vm, call.This.ToObject(vm)) })
		_ = prototype.DefineAccessorProperty(o.name, which, nil, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	if len(prototype.GetOwnPropertyNames()) == 0 {
		prototype = c.builder.ObjectPrototype
	}
	c.prototypes[t] = prototype
	return prototype
}

// chosen names the member of o that is set in message.
func (o oneof) chosen(vm *goja.Runtime, message *goja.Object) goja.Value {
	keys := message.Keys()
	for _, member := range o.members {
		if slices.Contains(keys, member.name) && !absent(message.Get(member.name)) {
			return vm.ToValue(member.name)
		}
	}
	return goja.Undefined()
}

func absent(v goja.Value) bool { return v == nil || goja.IsUndefined(v) || goja.IsNull(v) }
