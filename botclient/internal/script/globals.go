package script

import (
	"crypto/rand"
	"embed"
	"sync"
	"time"

	"github.com/dop251/goja"

	"github.com/arena/arena/internal/text/display"
)

//go:embed web/*.js
var webFiles embed.FS

// webProgram is a function of host and globals. The files in web/ are its body, so each sees the names of those before it.
var webProgram = sync.OnceValue(func() *goja.Program {
	source := []byte("(function (host, globals) {")
	for _, name := range []string{
		"events", "bytes", "subtle", "url", "form", "fetch", "xhr", "websocket", "clone", "weak", "memory", "recursion",
	} {
		file, _ := webFiles.ReadFile("web/" + name + ".js") // embedded
		source = append(source, file...)
	}
	return goja.MustCompile("arena:web", string(source)+"})", true)
})

// defineGlobals adds the names from the web that clients use. None reaches a file or a process.
func (rt *Runtime) defineGlobals() error {
	vm, global := rt.vm, rt.vm.GlobalObject()

	rt.stringify, _ = vm.Get("JSON").ToObject(vm).Get("stringify").Export().(func(goja.FunctionCall) goja.Value)
	performance := vm.NewObject()
	set(performance, "now", vm.ToValue(rt.now))
	set(global, "console", rt.newConsole())
	set(global, "performance", performance)
	rt.defineText(global)

	// The global object inherits the rest. So a script's own "var URL" starts out undefined, as it does without them.
	inherited := vm.CreateObject(global.Prototype())
	set(inherited, "self", global)
	set(inherited, "setTimeout", vm.ToValue(rt.timers.setter(false)))
	set(inherited, "setInterval", vm.ToValue(rt.timers.setter(true)))
	set(inherited, "clearTimeout", rt.procedure(rt.timers.clear))
	set(inherited, "clearInterval", rt.procedure(rt.timers.clear))
	body, err := vm.RunProgram(webProgram())
	if err != nil {
		return err
	}
	define, _ := goja.AssertFunction(body)
	if _, err := define(goja.Undefined(), rt.newHost(), inherited); err != nil {
		return err
	}
	return global.SetPrototype(inherited)
}

// newHost returns what the files in web/ need from Go.
func (rt *Runtime) newHost() *goja.Object {
	host := rt.vm.NewObject()
	for name, function := range map[string]any{
		"now":          rt.now,
		"setTimeout":   rt.timers.setter(false),
		"clearTimeout": rt.procedure(rt.timers.clear),
		"connect":      rt.connectWebSocket,
		"request":      rt.webRequest,
		"checkMemory":  rt.watchdog.memory.refusal,
		"isToken":      httpToken.MatchString,
		"encode":       rt.encode,
		"decode":       func(v goja.Value) goja.Value { return rt.newString(rt.bytes(v, "a body")) },
		"fillRandom":   func(v goja.Value) { rand.Read(rt.bytes(v, "getRandomValues' array")) },

		"parseURL": rt.parseURL, "changeURL": rt.changeURL, "throwBadURL": rt.throwBadURL,
		"escapeQuery": escapeQuery, "unescapeQuery": unescapeQuery, "digest": rt.digest, "hmac": rt.hmac,
	} {
		set(host, name, rt.vm.ToValue(function))
	}
	return host
}

// owner returns the bot that a new socket or request belongs to.
func (rt *Runtime) owner(what string) *bot {
	if rt.current == nil {
		problem := unsupportedError(what + " belongs to one bot, so the top level cannot start one: create the client in onStart")
		rt.vm.Interrupt(problem)
		rt.throw("%s", problem)
	}
	return rt.current
}

func (rt *Runtime) now(goja.FunctionCall) goja.Value { return rt.sinceStart(time.Since(rt.began)) }

func (rt *Runtime) sinceStart(d time.Duration) goja.Value {
	return rt.vm.ToValue(display.Milliseconds(d))
}
