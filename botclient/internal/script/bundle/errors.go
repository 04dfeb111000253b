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
	"crypto":     "use crypto.getRandomValues, or a package for browsers, such as @noble/hashes",
	"process":    "give values with --env, and read them from bot.env",
	"url":        "URL and URLSearchParams are globals",
	"timers":     "setTimeout and setInterval are globals",
	"perf_hooks": "performance is a global",
	"buffer":     `use Uint8Array, or run "npm install buffer" and import "buffer"`,
	"events":     `run "npm install events" and import "events"`,
}

// explain words esbuild's errors, one to a line.
func (b *builder) explain(messages []api.Message) error {
	var lines []string
	for _, m := range messages[:min(len(messages), maxErrorsShown)] {
		place := b.file
		if at := m.Location; at != nil {
			place = fmt.Sprintf("%s:%d:%d", b.shown(at.File), at.Line, at.Column+1)
		}
		lines = append(lines, display.Printable(place+": "+problem(m)))
	}
	if more := len(messages) - maxErrorsShown; more > 0 {
		lines = append(lines, "and "+display.Plural(more, "more error"))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func problem(m api.Message) string {
	if match := unresolved.FindStringSubmatch(m.Text); match != nil {
		return importProblem(match[1], m)
	}
	switch {
	case strings.HasPrefix(m.Text, "Top-level await"), strings.HasPrefix(m.Text, `"await" can only be used`):
		return AwaitRemedy
	case strings.HasPrefix(m.Text, "No loader is configured"):
		return "this kind of file cannot be imported: a script imports JavaScript, TypeScript, .json, .csv and .proto"
	default:
		return m.Text
	}
}

func importProblem(path string, m api.Message) string {
	name, hasPrefix := strings.CutPrefix(path, "node:")
	name, _, _ = strings.Cut(name, "/")
	ofNode := hasPrefix || slices.ContainsFunc(m.Notes, func(n api.Note) bool { return strings.Contains(n.Text, "built into node") })
	switch {
	case ofNode && m.Location != nil && InPackage(m.Location.File):
		const remedy = "use its build for browsers, or another package"
		return fmt.Sprintf("this package needs Node's %q, and scripts run as in a browser: %s", path, remedy)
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
