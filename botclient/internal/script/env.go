package script

import (
	"maps"
	"slices"

	"github.com/dop251/goja"
)

// newEnv makes bot.env. The bots of a runtime share it, so its values cannot be changed.
func (rt *Runtime) newEnv(values map[string]string) *goja.Object {
	env := rt.vm.CreateObject(rt.vm.NewDynamicObject(&unsetEnv{rt: rt, inherited: rt.vm.NewObject()}))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// A new object takes any property.
		_ = env.DefineDataProperty(name, rt.vm.ToValue(values[name]), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_TRUE)
	}
	return env
}

// unsetEnv is the prototype of bot.env. It is empty, and notes the names that the script looks for in vain.
type unsetEnv struct {
	rt        *Runtime
	inherited *goja.Object // has what every object has
}

func (u *unsetEnv) Get(name string) goja.Value {
	noted := &u.rt.hints.unsetEnv
	if name != "toJSON" && u.inherited.Get(name) == nil && len(*noted) < maxUnsetEnv && !slices.Contains(*noted, name) {
		*noted = append(*noted, name)
	}
	return nil
}

func (*unsetEnv) Set(string, goja.Value) bool { return false }
func (*unsetEnv) Has(string) bool             { return false }
func (*unsetEnv) Delete(string) bool          { return true }
func (*unsetEnv) Keys() []string              { return nil }
