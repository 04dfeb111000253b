package lazy

import (
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

// maxKeySearches keeps the reading of a whole object linear: each search goes through all of its keys.
const maxKeySearches = 24

// handler is the handler of one proxy, as a goja.DynamicObject. goja asks it for a trap at every
// operation, and applies the operation to the target if there is none.
type handler struct {
	builder    *Builder
	target     *goja.Object
	elements   Elements   // nil once the target is filled
	properties Properties // nil for an array

	built    objects
	searches int
}

func (h *handler) Get(trap string) goja.Value {
	if h.elements == nil {
		return nil
	}
	switch trap {
	case "get":
		h.builder.trapped = h
		return h.builder.getTrap
	case "has":
		h.builder.trapped = h
		return h.builder.hasTrap
	case "getPrototypeOf", "isExtensible": // an empty target has the answer too
		return nil
	default:
		h.fill()
		return nil
	}
}

// No script can reach a handler, so nothing calls these.

func (*handler) Set(string, goja.Value) bool { return false }
func (*handler) Has(string) bool             { return false }
func (*handler) Delete(string) bool          { return false }
func (*handler) Keys() []string              { return nil }

// get is a trap. Its arguments are those of Reflect.get, which finds what is inherited.
func (h *handler) get(call goja.FunctionCall) goja.Value {
	key := call.Argument(1)
	if h.properties == nil && goja.IsString(key) && key.String() == "length" {
		return h.builder.VM.ToValue(h.elements.Len())
	}
	i, found := h.find(key)
	if !found {
		return h.builder.reflectGet(call)
	}
	value := h.value(i)
	if object, ok := value.(*goja.Object); ok {
		h.built.add(i, object)
	}
	return value
}

func (h *handler) has(call goja.FunctionCall) goja.Value {
	if _, found := h.find(call.Argument(1)); found {
		return h.builder.VM.ToValue(true)
	}
	return h.builder.reflectHas(call)
}

// find looks a key up in the data. If it is not found, the target has the answer.
func (h *handler) find(key goja.Value) (i int, found bool) {
	if !goja.IsString(key) {
		return 0, false
	}
	name := key.String()
	if h.properties == nil {
		i, found = arrayIndex(name)
		return i, found && i < h.elements.Len()
	}
	h.searches++
	// In a Go string, U+FFFD may also stand for a lone surrogate.
	if h.searches > maxKeySearches || strings.Contains(name, "\uFFFD") {
		h.fill()
		return 0, false
	}
	for i := h.properties.Len() - 1; i >= 0; i-- {
		if h.properties.Key(i) == name {
			return i, true
		}
	}
	return 0, false
}

// arrayIndex takes only the plain spelling: "01" and "+1" are other keys than "1".
func arrayIndex(name string) (int, bool) {
	if name == "" || name[0] < '1' || name[0] > '9' {
		return 0, name == "0"
	}
	i, err := strconv.Atoi(name)
	return i, err == nil
}

func (h *handler) value(i int) goja.Value {
	if object := h.built.find(i); object != nil {
		return object
	}
	return h.elements.Value(h.builder, i)
}

// fill makes the target whole. The large values within it are still lazy.
func (h *handler) fill() {
	if h.properties == nil {
		values := make([]goja.Value, h.elements.Len())
		for i := range values {
			values[i] = h.value(i)
		}
		h.builder.push(goja.FunctionCall{This: h.target, Arguments: values})
	} else {
		// Without a prototype no setter runs, not even that of "__proto__". The target is new, so nothing fails.
		prototype := h.target.Prototype()
		_ = h.target.SetPrototype(nil)
		for i := range h.properties.Len() {
			_ = h.target.Set(h.builder.key(h.properties.Key(i)), h.value(i))
		}
		_ = h.target.SetPrototype(prototype)
	}
	h.elements, h.properties, h.built = nil, nil, objects{}
}

// objects holds the members that were read and must stay the same objects. Most bots read one, which needs no map.
type objects struct {
	first   *goja.Object
	firstAt int
	others  map[int]*goja.Object
}

func (o *objects) add(i int, object *goja.Object) {
	switch {
	case o.first == nil || o.firstAt == i:
		o.first, o.firstAt = object, i
	case o.others == nil:
		o.others = map[int]*goja.Object{i: object}
	default:
		o.others[i] = object
	}
}

func (o *objects) find(i int) *goja.Object {
	if i == o.firstAt {
		return o.first
	}
	return o.others[i]
}
