package script

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"
)

// fault is why a call into a script went wrong.
type fault struct {
	place, problem string
	cause          string          // set if the judge has a name for this kind of fault
	bot            *bot            // whose code it was
	message        string          // of what was thrown, if that is an Error or a string
	networkError   *networkError   // set if the script only failed to catch this
	malformed      *malformedError // likewise
	bug            bool            // it is the kind of error that a mistake in code gives
	fatal          bool            // no script could have caught it
	unsupported    bool            // the script needs what arena does not offer
}

func (f *fault) Error() string { return f.place + ": " + f.problem }

// unsupportedError stops a script, even inside an SDK that catches what is thrown.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

const (
	pageRemedy    = "a bot has no page: import only your client's network code"
	storageRemedy = "keep a bot's values in bot.data"
	socketRemedy  = "arena offers WebSocket, fetch and bot.connect"
	fileRemedy    = "a script reads no files as it runs: import a .json or .csv file"
)

// remedies are for the globals that people know from browsers and Node.
var remedies = map[string]string{
	"require": bundleRemedy, "module": bundleRemedy, "exports": bundleRemedy,
	"document": pageRemedy, "navigator": pageRemedy, "Image": pageRemedy, "addEventListener": pageRemedy,
	"localStorage": storageRemedy, "sessionStorage": storageRemedy, "indexedDB": storageRemedy,
	"WebTransport": socketRemedy, "RTCPeerConnection": socketRemedy, "EventSource": socketRemedy,
	"__dirname": fileRemedy, "__filename": fileRemedy,

	"window":                "use globalThis or, for a library, first import a file that sets globalThis.window = globalThis",
	"global":                "use globalThis",
	"location":              "bot.addr holds the server's address",
	"Buffer":                `use Uint8Array, DataView and TextEncoder, or import { Buffer } from "buffer" after npm install buffer`,
	"process":               "a script cannot see its process, but bot.env holds what --env gives",
	"setImmediate":          "use setTimeout or queueMicrotask",
	"requestAnimationFrame": "use setInterval, or onInput for what happens at the input rate",
	"DecompressionStream":   `import { inflate } from "arena", which takes gzip, zlib or raw deflate`,
	"CompressionStream":     "use a package such as fflate",
	"FileReader":            "use a Blob's arrayBuffer() or text()",
	"ReadableStream":        "a response's body arrives whole: use its text(), json() or arrayBuffer()",
	"WebAssembly":           "scripts run only JavaScript: use the library's JavaScript build",
	"Worker":                "arena spreads the bots over its own threads: call the code directly",
	"MessageChannel":        "use setTimeout or queueMicrotask",
	"Intl":                  "use String and toFixed",
}

// explain words an error from the interpreter. That can run the script's own toString, so it needs the watchdog too.
func (rt *Runtime) explain(b *bot, err error, entry string) *fault {
	f := &fault{fatal: true}
	var stack []goja.StackFrame
	switch err := err.(type) { //nolint:errorlint // unwrapping an Exception runs JavaScript
	case *goja.InterruptedError:
		f.problem, stack = fmt.Sprint(err.Value()), err.Stack()
		_, f.unsupported = err.Value().(unsupportedError)
	case *goja.StackOverflowError:
		f.problem, stack = fmt.Sprintf("calls are nested over %d deep: look for endless recursion", maxCallDepth), err.Stack()
	case *goja.Exception:
		f, stack = rt.explainThrown(b, err.Value()), err.Stack()
	case unsupportedError:
		f.problem, f.unsupported = err.Error(), true
	default:
		f.problem = err.Error()
	}
	f.place, f.bot = rt.place(stack, entry), b
	return f
}

func (rt *Runtime) explainThrown(b *bot, value goja.Value) *fault {
	f := &fault{}
	unshowable := rt.vm.Try(func() {
		message := value
		if object, ok := value.(*goja.Object); ok {
			if mark := object.GetSymbol(rt.networkError); mark != nil {
				f.networkError, _ = mark.Export().(*networkError)
				f.malformed, _ = mark.Export().(*malformedError)
			}
			message = object.Get("message")
		}
		if goja.IsString(message) {
			f.message = message.String()
		}
		f.problem = rt.show(value)
	})
	if unshowable != nil {
		f.problem, f.message = "it threw a value that cannot be shown", rt.hide(b, f.message)
		return f
	}
	class, _, _ := strings.Cut(f.problem, ":")
	f.bug = class == "ReferenceError" || class == "TypeError"
	remedy, known := remedies[strings.TrimSuffix(f.message, " is not defined")]
	f.problem, f.message = rt.hide(b, f.problem), rt.hide(b, f.message)
	if known && class == "ReferenceError" {
		f.problem, f.unsupported = f.problem+"; "+remedy, true
	}
	return f
}

// place names the script's innermost line on a stack. Without one, it names the hook that was called.
func (rt *Runtime) place(stack []goja.StackFrame, entry string) string {
	if place := rt.locate(stack); place != "" {
		return place
	}
	line, declared := rt.lines[entry]
	switch {
	case declared:
		return fmt.Sprintf("%s:%d, in %s", rt.file, line, entry)
	case entry != "":
		return rt.file + ", in " + entry
	default:
		return rt.file
	}
}

// stuck is the fault of a call that does not even answer the watchdog.
func (rt *Runtime) stuck(entry string) *fault {
	return &fault{
		place: rt.place(nil, entry), fatal: true,
		problem: "the script is stuck inside a built-in function: look for a regular expression that backtracks, or a huge array or string",
	}
}
