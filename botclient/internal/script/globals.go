package script

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/arena/arena/internal/text/display"
)

// defineGlobals adds the few names from the web that protocols need. None reaches a file or a process.
func (rt *Runtime) defineGlobals() {
	vm, global := rt.vm, rt.vm.GlobalObject()
	rt.uint8Array, _ = goja.AssertConstructor(vm.Get("Uint8Array"))

	console := vm.NewObject()
	for _, level := range []string{"log", "info", "warn", "error", "debug"} {
		set(console, level, rt.procedure(rt.log))
	}
	set(global, "console", console)

	performance, began := vm.NewObject(), time.Now()
	set(performance, "now", vm.ToValue(func() float64 { return display.Milliseconds(time.Since(began)) }))
	set(global, "performance", performance)

	set(global, "TextEncoder", rt.class("encode", rt.encode, func(goja.ConstructorCall) {}))
	set(global, "TextDecoder", rt.class("decode", rt.decode, rt.checkEncoding))
	set(global, "btoa", vm.ToValue(rt.btoa))
	set(global, "atob", vm.ToValue(rt.atob))
}

// class makes a constructor whose objects have one method and no state.
func (rt *Runtime) class(name string, method func(goja.FunctionCall) goja.Value, check func(goja.ConstructorCall)) goja.Value {
	constructor := rt.vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		check(call)
		return nil
	}).ToObject(rt.vm)
	set(constructor.Get("prototype").ToObject(rt.vm), name, rt.vm.ToValue(method))
	return constructor
}

func (rt *Runtime) log(call goja.FunctionCall) {
	if !rt.output.admits() {
		return
	}
	words := []string{rt.file + ":"}
	if rt.current != nil {
		words[0] = fmt.Sprintf("bot %d:", rt.current.session.Index)
	}
	for _, argument := range call.Arguments {
		words = append(words, rt.show(argument))
	}
	rt.output.print(strings.Join(words, " "))
}

func (rt *Runtime) encode(call goja.FunctionCall) goja.Value {
	if goja.IsUndefined(call.Argument(0)) {
		return rt.newBytes([]byte{})
	}
	return rt.newBytes([]byte(call.Argument(0).String()))
}

func (rt *Runtime) checkEncoding(call goja.ConstructorCall) {
	if label := call.Argument(0); !absent(label) && !slices.Contains([]string{"utf-8", "utf8"}, strings.ToLower(label.String())) {
		rt.throw("TextDecoder reads only UTF-8, not %.40q", label.String())
	}
}

func (rt *Runtime) decode(call goja.FunctionCall) goja.Value {
	if goja.IsUndefined(call.Argument(0)) {
		return rt.vm.ToValue("")
	}
	data, _ := rt.payload(call.Argument(0), "what TextDecoder decodes")
	return rt.newString(data)
}

// newString reads UTF-8 as the web does: without a byte order mark, and with U+FFFD for bad bytes.
func (rt *Runtime) newString(data []byte) goja.Value {
	text := strings.TrimPrefix(string(data), "\ufeff")
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	return rt.vm.ToValue(text)
}

func (rt *Runtime) btoa(call goja.FunctionCall) goja.Value {
	var data []byte
	for _, r := range rt.label(call.Argument(0), "btoa's argument") {
		if r > unicode.MaxLatin1 {
			rt.throw("btoa takes characters up to U+00FF: for any text, use new TextEncoder().encode(text).toBase64()")
		}
		data = append(data, byte(r))
	}
	return rt.vm.ToValue(base64.StdEncoding.EncodeToString(data))
}

func (rt *Runtime) atob(call goja.FunctionCall) goja.Value {
	text := strings.Join(strings.Fields(rt.text(call.Argument(0), "atob's argument")), "")
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		rt.throw("atob's argument is not base64: for the URL alphabet, use Uint8Array.fromBase64(text, {alphabet: \"base64url\"})")
	}
	characters := make([]rune, len(data))
	for i, b := range data {
		characters[i] = rune(b)
	}
	return rt.vm.ToValue(string(characters))
}
