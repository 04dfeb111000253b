package script

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"
)

// The text codecs are in Go, since many scripts use them for every message.

const byteOrderMark = "\ufeff"

func (rt *Runtime) defineText(global *goja.Object) {
	vm := rt.vm
	encoder := vm.ToValue(func(goja.ConstructorCall) *goja.Object { return nil }).ToObject(vm)
	prototype := encoder.Get("prototype").ToObject(vm)
	set(prototype, "encoding", vm.ToValue("utf-8"))
	set(prototype, "encode", vm.ToValue(rt.encode))
	set(prototype, "encodeInto", vm.ToValue(rt.encodeInto))
	set(global, "TextEncoder", encoder)

	decoders := textDecoders{rt, goja.NewSymbol("decoder")}
	decoder := vm.ToValue(decoders.construct).ToObject(vm)
	prototype = decoder.Get("prototype").ToObject(vm)
	set(prototype, "encoding", vm.ToValue("utf-8"))
	set(prototype, "fatal", vm.ToValue(false))
	set(prototype, "ignoreBOM", vm.ToValue(false))
	set(prototype, "decode", vm.ToValue(decoders.decode))
	set(global, "TextDecoder", decoder)

	set(global, "btoa", vm.ToValue(rt.btoa))
	set(global, "atob", vm.ToValue(rt.atob))
}

func (rt *Runtime) encode(call goja.FunctionCall) goja.Value {
	if goja.IsUndefined(call.Argument(0)) {
		return rt.newBytes([]byte{})
	}
	return rt.newBytes([]byte(call.Argument(0).String()))
}

func (rt *Runtime) encodeInto(call goja.FunctionCall) goja.Value {
	text := call.Argument(0).String()
	into, ok := call.Argument(1).Export().([]byte)
	if !ok {
		rt.throw("encodeInto writes into a Uint8Array, not %s", kind(call.Argument(1)))
	}
	read, written := 0, 0
	for _, r := range text {
		if written+utf8.RuneLen(r) > len(into) {
			break
		}
		read += utf16.RuneLen(r)
		written += utf8.EncodeRune(into[written:], r)
	}
	result := rt.vm.NewObject()
	set(result, "read", rt.vm.ToValue(read))
	set(result, "written", rt.vm.ToValue(written))
	return result
}

// textDecoders is the class TextDecoder. One with the default settings has no state until it streams.
type textDecoders struct {
	runtime *Runtime
	state   *goja.Symbol // under this key, an object holds its *textDecoder
}

type textDecoder struct {
	name             string
	encoding         encoding.Encoding
	fatal, ignoreBOM bool

	decoder *encoding.Decoder // nil between streams
	partial []byte            // the start of a character
	begun   bool              // the stream has given text
}

func (ds textDecoders) construct(call goja.ConstructorCall) *goja.Object {
	if len(call.Arguments) == 0 {
		return nil
	}
	rt, d := ds.runtime, &textDecoder{encoding: textunicode.UTF8}
	if label := call.Argument(0); !absent(label) {
		var err error
		d.encoding, err = htmlindex.Get(label.String())
		if err != nil || d.encoding == encoding.Replacement {
			problem, _ := rt.vm.New(rt.vm.Get("RangeError"), rt.vm.ToValue(fmt.Sprintf("TextDecoder knows no encoding %.40q", label)))
			panic(problem)
		}
	}
	d.name, _ = htmlindex.Name(d.encoding) // it came from that index
	d.fatal, d.ignoreBOM = flag(call.Argument(1), "fatal"), flag(call.Argument(1), "ignoreBOM")
	set(call.This, "encoding", rt.vm.ToValue(d.name))
	set(call.This, "fatal", rt.vm.ToValue(d.fatal))
	set(call.This, "ignoreBOM", rt.vm.ToValue(d.ignoreBOM))
	_ = call.This.SetSymbol(ds.state, d) // cannot fail on a fresh object
	return nil
}

// stateOf may return nil for a decoder that needs none.
func (ds textDecoders) stateOf(this goja.Value, stream bool) *textDecoder {
	object, ok := this.(*goja.Object)
	if !ok {
		return nil
	}
	if state := object.GetSymbol(ds.state); state != nil {
		d, _ := state.Export().(*textDecoder)
		return d
	}
	if !stream {
		return nil
	}
	d := &textDecoder{name: "utf-8", encoding: textunicode.UTF8}
	_ = object.SetSymbol(ds.state, d) // a frozen one cannot stream
	return d
}

func (ds textDecoders) decode(call goja.FunctionCall) goja.Value {
	rt, stream := ds.runtime, flag(call.Argument(1), "stream")
	var data []byte
	if !goja.IsUndefined(call.Argument(0)) {
		data, _ = rt.payload(call.Argument(0), "what TextDecoder decodes")
	}
	d := ds.stateOf(call.This, stream)
	if d == nil {
		return rt.newString(data)
	}
	text, valid := d.decode(data, stream)
	if !valid {
		rt.throw("the bytes are not valid %s", d.name)
	}
	return rt.vm.ToValue(text)
}

func (d *textDecoder) decode(data []byte, stream bool) (text string, valid bool) {
	if d.decoder == nil {
		d.decoder, d.partial, d.begun = d.encoding.NewDecoder(), nil, false
	}
	if len(d.partial) > 0 {
		data = append(d.partial, data...)
	}
	// No byte gives more than three. So the only error is for a partial character, which is kept.
	out := make([]byte, 3*len(data)+utf8.UTFMax)
	written, read, _ := d.decoder.Transform(out, data, !stream)
	out, d.partial = out[:written], bytes.Clone(data[read:])

	valid = !d.fatal || !d.replaced(data[:read], out)
	if !stream || !valid {
		d.decoder = nil
	}
	text = string(out)
	if !d.begun && !d.ignoreBOM && strings.HasPrefix(d.name, "utf-") {
		text = strings.TrimPrefix(text, byteOrderMark)
	}
	d.begun = d.begun || written > 0
	return text, valid
}

// replaced reports whether a U+FFFD in the text stands for bad bytes, and was not in the data itself.
func (d *textDecoder) replaced(data, text []byte) bool {
	if !bytes.Contains(text, []byte("\ufffd")) {
		return false
	}
	again, err := d.encoding.NewEncoder().Bytes(text)
	return err != nil || !bytes.Equal(again, data)
}

// newString reads UTF-8 as the web does: without a byte order mark, and with U+FFFD for bad bytes.
func (rt *Runtime) newString(data []byte) goja.Value {
	if !utf8.Valid(data) {
		data, _ = textunicode.UTF8.NewDecoder().Bytes(data) // it replaces, and does not fail
	}
	return rt.vm.ToValue(strings.TrimPrefix(string(data), byteOrderMark))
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
