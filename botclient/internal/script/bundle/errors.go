package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/arena/arena/internal/text/display"
)

const maxErrorsShown = 5

// AwaitRemedy is for an await outside any async function.
const AwaitRemedy = `await works only inside an async function, as in "async function onStart(bot)"`

var unresolved = regexp.MustCompile(`^Could not resolve "(.*)"$`)

// nodeRemedies say what takes the place of Node's best-known modules.
var nodeRemedies = map[string]string{
	"fs":         `a script cannot read files, so import its data, as in: import rows from "./accounts.csv"`,
	"http":       "use fetch",
	"https":      "use fetch",
	"net":        `use bot.connect("tcp://…")`,
	"tls":        `use bot.connect("tls://…")`,
	"dgram":      `use bot.connect("udp://…")`,
	"crypto":     "use crypto.subtle and crypto.getRandomValues, or a package for browsers, such as @noble/hashes",
	"zlib":       `import { inflate } from "arena"`,
	"process":    "give values with --env, and read them from bot.env",
	"url":        "URL and URLSearchParams are globals",
	"timers":     "setTimeout and setInterval are globals",
	"perf_hooks": "performance is a global",
	"buffer":     `use Uint8Array, or run "npm install buffer" and import "buffer"`,
	"events":     `run "npm install events" and import "events"`,
}

const clientRemedy = "import a build for browsers or only the network code, or run the whole client on Node with --exec"

// explain words esbuild's errors, one to a line. A package that cannot run here gets one line, for the user's own import of it.
func (b *builder) explain(messages []api.Message) error {
	var lines []string
	refused := map[importer]bool{}
	refuse := func(packageName, why string) {
		own, found := b.packages.ownImport(packageName)
		if !found {
			own = importer{file: b.entry, path: packageName}
		}
		if !refused[own] {
			refused[own] = true
			lines = append(lines, fmt.Sprintf("%s: the import %q %s: %s", b.shown(own.file), own.path, why, clientRemedy))
		}
	}
	tooLarge := false
	for _, m := range messages {
		module, ofNode := nodeModule(m)
		switch {
		case m.Text == errPackagesTooLarge.Error():
			tooLarge = true
		case ofNode && m.Location != nil && InPackage(m.Location.File):
			refuse(packageOf(m.Location.File), fmt.Sprintf("needs Node's %q, at %s, and scripts run as in a browser", module, b.place(m)))
		default:
			lines = append(lines, b.place(m)+": "+problem(m))
		}
	}
	if largest := b.packages.largest(); tooLarge {
		refuse(largest, fmt.Sprintf("%s, most of them from %s", errPackagesTooLarge, largest))
	}
	if more := len(lines) - maxErrorsShown; more > 0 {
		lines = append(lines[:maxErrorsShown], "and "+display.Plural(more, "more error"))
	}
	for i, line := range lines {
		lines[i] = display.Printable(line)
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (b *builder) place(m api.Message) string {
	if at := m.Location; at != nil {
		return fmt.Sprintf("%s:%d:%d", b.shown(at.File), at.Line, at.Column+1)
	}
	return b.file
}

func (b *builder) isInScript(m api.Message) bool {
	return m.Location != nil && b.shown(m.Location.File) == b.file
}

// nodeModule returns the path that a message could not resolve, and whether that is one of Node's own modules.
func nodeModule(m api.Message) (path string, ofNode bool) {
	match := unresolved.FindStringSubmatch(m.Text)
	if match == nil {
		return "", false
	}
	saysSo := func(n api.Note) bool { return strings.Contains(n.Text, "built into node") }
	return match[1], strings.HasPrefix(match[1], "node:") || slices.ContainsFunc(m.Notes, saysSo)
}

func problem(m api.Message) string {
	switch path, ofNode := nodeModule(m); {
	case path != "":
		return importProblem(path, ofNode)
	case strings.HasPrefix(m.Text, "Top-level await"), strings.HasPrefix(m.Text, `"await" can only be used`):
		return AwaitRemedy
	case strings.HasPrefix(m.Text, "No loader is configured"):
		return "this kind of file cannot be imported: a script imports JavaScript, TypeScript, .json, .csv and .proto"
	default:
		return m.Text
	}
}

func importProblem(path string, ofNode bool) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, "node:"), "/")
	switch {
	case ofNode:
		remedy := cmp.Or(nodeRemedies[name], "use the web's globals, or a package for browsers")
		return fmt.Sprintf("%q is part of Node, and scripts run as in a browser: %s", path, remedy)
	case strings.HasPrefix(path, ".") || strings.HasPrefix(path, "/"):
		return fmt.Sprintf("cannot find %q: an import's path is relative to the file that it stands in", path)
	default:
		const remedy = `run "npm install" for it in the script's folder; a file's path starts with "./"`
		return fmt.Sprintf("cannot find the package %q: %s", path, remedy)
	}
}
