package script

import (
	"maps"
	"slices"

	"github.com/dop251/goja"
)

// newEnv makes bot.env. The bots of a runtime share it, so its values cannot be changed.
func (rt *Runtime) newEnv(values map[string]string) *goja.Object {
	env := rt.vm.CreateObject(rt.notingMissing(rt.hints.missing.noteEnv))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// A new object takes any property.
		_ = env.DefineDataProperty(name, rt.vm.ToValue(values[name]), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_TRUE)
	}
	return env
}
