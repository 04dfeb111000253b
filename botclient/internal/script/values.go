package script

import (
	"fmt"
	"math"
	"math/big"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/suggest"
)

// The functions here read a script's arguments. None converts between types as
// JavaScript would: a NaN or "undefined" that slipped through could become a PASS.

const (
	maxMilliseconds = 1e12
	maxInteger      = 1 << 53
)

var httpToken = regexp.MustCompile("^[!#$%&'*+.^_`|~0-9A-Za-z-]+$")

// throw raises a TypeError at the script's line.
func (rt *Runtime) throw(format string, args ...any) {
	panic(rt.ownError(rt.secretsOf(rt.actor()).Sprintf(format, args...)))
}

// procedure wraps a function that returns nothing.
func (rt *Runtime) procedure(run func(goja.FunctionCall)) goja.Value {
	return rt.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		run(call)
		return goja.Undefined()
	})
}

// set gives a fresh object a property, which cannot fail.
func set(o *goja.Object, name string, value goja.Value) {
	_ = o.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

func absent(v goja.Value) bool { return v == nil || goja.IsUndefined(v) || goja.IsNull(v) }

// kind names a wrong value. It shows no string, which could be a secret.
func kind(v goja.Value) string {
	if _, isObject := v.(*goja.Object); isObject {
		return "an object"
	} else if goja.IsString(v) {
		return "a string"
	}
	return fmt.Sprint(v)
}

func milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

func (rt *Runtime) number(v goja.Value, what string, least, most float64) float64 {
	var n float64
	switch {
	case goja.IsNumber(v) && !goja.IsNaN(v):
		n = v.ToFloat()
	case goja.IsBigInt(v):
		n, _ = v.Export().(*big.Int).Float64()
	default:
		rt.throw("%s must be a number, not %s", what, kind(v))
	}
	if n < least || n > most {
		rt.throw("%s must be from %s to %s, not %s", what, display.Number(least), display.Number(most), v)
	}
	return n
}

func (rt *Runtime) integer(v goja.Value, what string) int64 {
	n := rt.number(v, what, -maxInteger, maxInteger)
	if n != math.Trunc(n) {
		rt.throw("%s must be a whole number, not %s", what, v)
	}
	return int64(n)
}

func (rt *Runtime) integerIn(v goja.Value, what string, least, most int64) int64 {
	n := rt.integer(v, what)
	if n < least || n > most {
		rt.throw("%s must be from %d to %d, not %d", what, least, most, n)
	}
	return n
}

func (rt *Runtime) text(v goja.Value, what string) string {
	if !goja.IsString(v) {
		rt.throw("%s must be a string, not %s", what, kind(v))
	}
	return v.String()
}

// label is text that may also be given as a number.
func (rt *Runtime) label(v goja.Value, what string) string {
	if (goja.IsNumber(v) && !goja.IsNaN(v)) || goja.IsBigInt(v) {
		return v.String()
	}
	return rt.text(v, what)
}

func (b *bot) reason(call goja.FunctionCall, otherwise string) string {
	rt := b.runtime
	if absent(call.Argument(0)) || call.Argument(0).SameAs(rt.vm.ToValue("")) {
		return otherwise
	}
	return rt.hide(b, rt.show(call.Argument(0)))
}

// options returns nil if there are none. With known names given, it refuses any other.
func (rt *Runtime) options(v goja.Value, what string, known ...string) *goja.Object {
	if absent(v) {
		return nil
	}
	o, ok := v.(*goja.Object)
	if !ok {
		rt.throw("%s must be an object, not %s", what, kind(v))
	}
	if len(known) > 0 {
		for _, key := range o.Keys() {
			if !slices.Contains(known, key) {
				rt.throw("%s have no %.40q: %s", what, key, suggest.Among(key, known))
			}
		}
	}
	return o
}

// option returns one of the options, or nil.
func option(options *goja.Object, name string) goja.Value {
	if options != nil {
		if v := options.Get(name); !absent(v) {
			return v
		}
	}
	return nil
}

// flag reports whether options, which may be any value, have one set.
func flag(options goja.Value, name string) bool {
	object, _ := options.(*goja.Object)
	value := option(object, name)
	return value != nil && value.ToBoolean()
}

func (rt *Runtime) headers(v goja.Value) http.Header {
	header := http.Header{}
	fields := rt.options(v, "headers")
	if fields == nil {
		return header
	}
	for _, name := range fields.Keys() {
		value := rt.label(fields.Get(name), "the header "+name)
		if !httpToken.MatchString(name) || strings.ContainsFunc(value, func(r rune) bool { return (r < ' ' && r != '\t') || r == 0x7f }) {
			rt.throw("the header %.40q has a character in its name or value that HTTP forbids", name)
		}
		header.Set(name, value)
	}
	return header
}

// payload returns a string as UTF-8, and anything else as bytes.
func (rt *Runtime) payload(v goja.Value, what string) (data []byte, text bool) {
	if goja.IsString(v) {
		return []byte(v.String()), true
	}
	return rt.bytes(v, what), false
}

// bytes may return the script's own memory.
func (rt *Runtime) bytes(v goja.Value, what string) (data []byte) {
	o, ok := v.(*goja.Object)
	switch {
	case !ok:
	case lazy.IsArray(o):
		rt.vm.ForOf(o, func(element goja.Value) bool {
			data = append(data, byte(rt.integerIn(element, "a byte", 0, math.MaxUint8)))
			return true
		})
		return data
	case o.ExportType() == reflect.TypeFor[[]byte]():
		return o.Export().([]byte)
	case o.Get("byteLength") != nil && rt.vm.ExportTo(o, &data) == nil:
		return data
	}
	rt.throw("%s must be a string or bytes, not %s: use JSON.stringify, or a Uint8Array", what, kind(v))
	return nil
}

// newBytes hands data over to the script.
func (rt *Runtime) newBytes(data []byte) goja.Value { return rt.builder.Bytes(data) }
