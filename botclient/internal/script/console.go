package script

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/dop251/goja"
)

func (rt *Runtime) newConsole() *goja.Object {
	console := rt.vm.NewObject()
	for _, name := range []string{"log", "info", "warn", "error", "debug", "trace", "dir", "table"} {
		set(console, name, rt.procedure(func(call goja.FunctionCall) { rt.log(call.Arguments) }))
	}
	set(console, "assert", rt.procedure(func(call goja.FunctionCall) {
		if !call.Argument(0).ToBoolean() {
			rt.log(append([]goja.Value{rt.vm.ToValue("Assertion failed:")}, call.Arguments[min(1, len(call.Arguments)):]...))
		}
	}))
	return console
}

func (rt *Runtime) log(values []goja.Value) {
	if !rt.output.admits() {
		return
	}
	who := rt.file + ":"
	if rt.current != nil {
		who = fmt.Sprintf("bot %d:", rt.current.session.Index)
	}
	var text strings.Builder
	for _, value := range values {
		text.WriteString(" " + rt.show(value))
	}
	rt.output.print(who + rt.hide(rt.actor(), text.String()))
}

// show words any value for people: objects as JSON, and bytes as hex.
func (rt *Runtime) show(v goja.Value) string {
	o, isObject := v.(*goja.Object)
	if !isObject || o.ClassName() == "Error" || o.ClassName() == "Function" {
		return v.String()
	}
	if text, ok := showBytes(o); ok {
		return text
	}
	text := v
	// A cycle makes it throw, and then the object's own toString must do.
	_ = rt.vm.Try(func() { text = rt.stringify(goja.FunctionCall{Arguments: []goja.Value{v, rt.vm.ToValue(rt.showable)}}) })
	return text.String()
}

func showBytes(o *goja.Object) (text string, ok bool) {
	switch o.ExportType() {
	case reflect.TypeFor[[]byte]():
		return fmt.Sprintf("<% x>", o.Export()), true
	case reflect.TypeFor[goja.ArrayBuffer]():
		return fmt.Sprintf("<% x>", o.Export().(goja.ArrayBuffer).Bytes()), true
	}
	return "", false
}

// showable is a replacer for JSON.stringify, which refuses a BigInt and makes bytes hard to read.
func (rt *Runtime) showable(call goja.FunctionCall) goja.Value {
	value := call.Argument(1)
	if goja.IsBigInt(value) {
		return rt.vm.ToValue(value.String() + "n")
	}
	if o, isObject := value.(*goja.Object); isObject {
		if text, ok := showBytes(o); ok {
			return rt.vm.ToValue(text)
		}
	}
	return value
}
