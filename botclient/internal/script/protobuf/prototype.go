package protobuf

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/protoscan"
)

// prototype is what messages of type t inherit. An unset field that is optional or in a oneof has its default there,
// as in protobufjs, so that Object.hasOwn tells whether it is set, and encoding the message again leaves it unset.
// A type with no such field makes plain objects.
func (c *Codec) prototype(t *protoscan.Type) *goja.Object {
	if known := c.prototypes[t]; known != nil {
		return known
	}
	vm := c.builder.VM
	prototype := vm.NewObject()
	// A new object takes any property.
	for _, f := range t.Fields {
		if f.Presence && f.Message == nil {
			_ = prototype.DefineDataProperty(f.Name, c.builder.Scalar(f.Default), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		}
	}
	for _, o := range t.Oneofs {
		which := vm.ToValue(func(call goja.FunctionCall) goja.Value { return chosen(o, vm, call.This.ToObject(vm)) })
		_ = prototype.DefineAccessorProperty(o.Name, which, nil, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	if len(prototype.GetOwnPropertyNames()) == 0 {
		prototype = c.builder.ObjectPrototype
	}
	c.prototypes[t] = prototype
	return prototype
}

// chosen names the member of o that is set in message.
func chosen(o protoscan.Oneof, vm *goja.Runtime, message *goja.Object) goja.Value {
	keys := message.Keys()
	for _, member := range o.Members {
		if slices.Contains(keys, member.Name) && !absent(message.Get(member.Name)) {
			return vm.ToValue(member.Name)
		}
	}
	return goja.Undefined()
}

func absent(v goja.Value) bool { return v == nil || goja.IsUndefined(v) || goja.IsNull(v) }
