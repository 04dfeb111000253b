package lazy

import (
	"fmt"
	"reflect"

	"github.com/dop251/goja"
)

// The functions here are for Go code that reads a script's values, which may be lazy.

// MaxEncoded is the most bytes that an encoder makes. No watchdog can stop one.
const MaxEncoded = 16 << 20

// ErrTooLarge is an encoder's error past MaxEncoded.
var ErrTooLarge = fmt.Errorf("it takes over %d MiB", MaxEncoded>>20)

// IsArray is JavaScript's Array.isArray. Unlike ClassName, it knows a lazy array.
func IsArray(o *goja.Object) bool {
	if o.ClassName() == "Array" {
		return true
	}
	return o.ExportType() == reflect.TypeFor[goja.Proxy]() && IsArray(o.Export().(goja.Proxy).Target())
}

// Length returns that of an array.
func Length(array *goja.Object) int64 { return array.Get("length").ToInteger() }

// AsBytes returns the memory of an ArrayBuffer, a typed array or a DataView.
func (b *Builder) AsBytes(v goja.Value) (data []byte, ok bool) {
	o, ok := v.(*goja.Object)
	if !ok {
		return nil, false
	}
	if o.ExportType() == reflect.TypeFor[[]byte]() {
		return o.Export().([]byte), true
	}
	// A plain object or an array would export too, whatever it holds.
	if o.ClassName() == "Array" || !goja.IsNumber(o.Get("byteLength")) {
		return nil, false
	}
	var view []byte
	err := b.VM.ExportTo(o, &view)
	return view, err == nil
}

// Entry is a key and its value.
type Entry struct{ Key, Value goja.Value }

// Entries lists a Map's entries, or any other object's own enumerable properties.
func Entries(vm *goja.Runtime, o *goja.Object) (entries []Entry) {
	if o.ExportType() == reflect.TypeFor[[][2]any]() {
		vm.ForOf(o, func(entry goja.Value) bool {
			pair := entry.ToObject(vm)
			entries = append(entries, Entry{pair.GetIdx(0), pair.GetIdx(1)})
			return true
		})
		return entries
	}
	for _, key := range o.Keys() {
		entries = append(entries, Entry{vm.ToValue(key), o.Get(key)})
	}
	return entries
}
