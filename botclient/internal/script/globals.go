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
func (t *Team) defineGlobals() {
	vm, global := t.vm, t.vm.GlobalObject()
	t.uint8Array, _ = goja.AssertConstructor(vm.Get("Uint8Array"))

	console := vm.NewObject()
	for _, level := range []string{"log", "info", "warn", "error", "debug"} {
		set(console, level, t.procedure(t.log))
	}
	set(global, "console", console)

	performance, began := vm.NewObject(), time.Now()
	set(performance, "now", vm.ToValue(func() float64 { return display.Milliseconds(time.Since(began)) }))
	set(global, "performance", performance)

	set(global, "TextEncoder", t.class("encode", t.encode, func(goja.ConstructorCall) {}))
	set(global, "TextDecoder", t.class("decode", t.decode, t.checkEncoding))
	set(global, "btoa", vm.ToValue(t.btoa))
	set(global, "atob", vm.ToValue(t.atob))
}

// class makes a constructor whose objects have one method and no state.
func (t *Team) class(name string, method func(goja.FunctionCall) goja.Value, check func(goja.ConstructorCall)) goja.Value {
	constructor := t.vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		check(call)
		return nil
	}).ToObject(t.vm)
	set(constructor.Get("prototype").ToObject(t.vm), name, t.vm.ToValue(method))
	return constructor
}

func (t *Team) log(call goja.FunctionCall) {
	if !t.output.admits() {
		return
	}
	words := []string{t.file + ":"}
	if t.current != nil {
		words[0] = fmt.Sprintf("bot %d:", t.current.stay.Index)
	}
	for _, argument := range call.Arguments {
		words = append(words, t.show(argument))
	}
	t.output.print(strings.Join(words, " "))
}

func (t *Team) encode(call goja.FunctionCall) goja.Value {
	if goja.IsUndefined(call.Argument(0)) {
		return t.newBytes([]byte{})
	}
	return t.newBytes([]byte(call.Argument(0).String()))
}

func (t *Team) checkEncoding(call goja.ConstructorCall) {
	if label := call.Argument(0); !absent(label) && !slices.Contains([]string{"utf-8", "utf8"}, strings.ToLower(label.String())) {
		t.throw("TextDecoder reads only UTF-8, not %.40q", label.String())
	}
}

func (t *Team) decode(call goja.FunctionCall) goja.Value {
	if goja.IsUndefined(call.Argument(0)) {
		return t.vm.ToValue("")
	}
	data, _ := t.payload(call.Argument(0), "what TextDecoder decodes")
	return t.newString(data)
}

// newString reads UTF-8 as the web does: without a byte order mark, and with U+FFFD for bad bytes.
func (t *Team) newString(data []byte) goja.Value {
	text := strings.TrimPrefix(string(data), "\ufeff")
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	return t.vm.ToValue(text)
}

func (t *Team) btoa(call goja.FunctionCall) goja.Value {
	var data []byte
	for _, r := range t.label(call.Argument(0), "btoa's argument") {
		if r > unicode.MaxLatin1 {
			t.throw("btoa takes characters up to U+00FF: for any text, use new TextEncoder().encode(text).toBase64()")
		}
		data = append(data, byte(r))
	}
	return t.vm.ToValue(base64.StdEncoding.EncodeToString(data))
}

func (t *Team) atob(call goja.FunctionCall) goja.Value {
	text := strings.Join(strings.Fields(t.text(call.Argument(0), "atob's argument")), "")
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		t.throw("atob's argument is not base64: for the URL alphabet, use Uint8Array.fromBase64(text, {alphabet: \"base64url\"})")
	}
	characters := make([]rune, len(data))
	for i, b := range data {
		characters[i] = rune(b)
	}
	return t.vm.ToValue(string(characters))
}
