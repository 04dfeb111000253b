// Package lazy makes JavaScript values from encoded data, only as far as a script reads them.
//
// A bot reads a few fields of each state, and building the others would be most of its cost.
// So a large object or array is a Proxy that answers reads from the data. Whatever else is done
// to it first fills the proxy's target, an ordinary value, to which goja then passes everything.
//
// One difference is known, and is goja's: for-in skips the keys that an object inherits from a Proxy.
package lazy

import (
	"math"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/scan"
)

const (
	// eagerWeight is the number of scalars up to which building them all is no dearer than a proxy and a few reads.
	eagerWeight = 16
	// nestedWeight is how many more scalars an array or object among them counts for.
	nestedWeight = 5
)

// MaxSafeInteger is JavaScript's Number.MAX_SAFE_INTEGER.
const MaxSafeInteger = 1<<53 - 1

// Elements is the data of an array. It must never change.
type Elements interface {
	Len() int
	Value(b *Builder, i int) goja.Value
}

// Properties is the data of an object. Of two with the same key, the first gives the position and the last the value.
type Properties interface {
	Elements
	Key(i int) string
}

type function = func(goja.FunctionCall) goja.Value

// Builder makes values for one runtime.
type Builder struct {
	VM              *goja.Runtime
	ObjectPrototype *goja.Object

	// These are taken before a script can replace them.
	proxy, uint8Array, date      goja.Value
	reflectGet, reflectHas, push function

	keys [256]string // recent ones, since every message has the same

	getTrap, hasTrap goja.Value
	trapped          *handler // whose trap goja is about to call
}

// NewBuilder must be called before any script runs in vm.
func NewBuilder(vm *goja.Runtime) *Builder {
	b := &Builder{VM: vm, ObjectPrototype: vm.NewObject().Prototype()}
	b.proxy, b.uint8Array, b.date = vm.Get("Proxy"), vm.Get("Uint8Array"), vm.Get("Date")
	reflection := vm.Get("Reflect").ToObject(vm)
	b.reflectGet, b.reflectHas = builtIn(reflection, "get"), builtIn(reflection, "has")
	b.push = builtIn(vm.NewArray(), "push")
	b.getTrap = vm.ToValue(func(call goja.FunctionCall) goja.Value { return b.trapped.get(call) })
	b.hasTrap = vm.ToValue(func(call goja.FunctionCall) goja.Value { return b.trapped.has(call) })
	return b
}

func builtIn(holder *goja.Object, name string) function { return holder.Get(name).Export().(function) }

// Array returns an array of elements, of which nested are arrays or objects themselves.
func (b *Builder) Array(elements Elements, nested int) *goja.Object {
	return b.build(handler{builder: b, target: b.VM.NewArray(), elements: elements}, nested)
}

// Object is as Array.
func (b *Builder) Object(prototype *goja.Object, properties Properties, nested int) *goja.Object {
	return b.build(handler{builder: b, target: b.VM.CreateObject(prototype), elements: properties, properties: properties}, nested)
}

func (b *Builder) build(h handler, nested int) *goja.Object {
	if h.elements.Len()+nested*nestedWeight <= eagerWeight {
		h.fill()
		return h.target
	}
	return b.construct(b.proxy, h.target, b.VM.NewDynamicObject(new(h)))
}

func (b *Builder) construct(class goja.Value, arguments ...goja.Value) *goja.Object {
	object, err := b.VM.New(class, arguments...)
	if err != nil {
		panic(err) // a JavaScript exception, which goja throws on
	}
	return object
}

// String copies text, so that a string that a script keeps does not keep a whole message. A bad byte becomes U+FFFD.
func (b *Builder) String(text string) goja.Value { return b.VM.ToValue(validCopy(text)) }

// key is as String, for the name of a property.
func (b *Builder) key(text string) string {
	const longestKept = 32
	if text == "" || len(text) > longestKept {
		return validCopy(text)
	}
	kept := &b.keys[text[0]*31+text[len(text)-1]*7+byte(len(text))]
	if *kept != text {
		*kept = validCopy(text)
	}
	return *kept
}

func validCopy(text string) string {
	if utf8.ValidString(text) {
		return strings.Clone(text)
	}
	return string([]rune(text))
}

// Bytes returns a Uint8Array, which takes data over.
func (b *Builder) Bytes(data []byte) goja.Value {
	return b.construct(b.uint8Array, b.VM.ToValue(b.VM.NewArrayBuffer(data)))
}

// Date returns the Date at so many milliseconds since 1970.
func (b *Builder) Date(milliseconds float64) goja.Value {
	return b.construct(b.date, b.VM.ToValue(milliseconds))
}

// Scalar returns null, a boolean, a number, a string or a Uint8Array. An exact integer that a number would round is a BigInt.
func (b *Builder) Scalar(v scan.Value) goja.Value {
	switch {
	case v.Kind == scan.Null:
		return goja.Null()
	case v.Kind == scan.Bool:
		return b.VM.ToValue(v.Int != 0)
	case v.Kind == scan.String:
		return b.String(v.Text)
	case v.Kind == scan.Binary:
		return b.Bytes([]byte(v.Text))
	case !v.Exact || math.Abs(v.Float) <= MaxSafeInteger:
		return b.VM.ToValue(v.Float)
	case v.Float < 0:
		return b.VM.ToValue(big.NewInt(v.Int))
	default:
		return b.VM.ToValue(new(big.Int).SetUint64(uint64(v.Int)))
	}
}
