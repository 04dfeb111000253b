package scenarios

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/arena/arena/internal/text/suggest"
)

//go:embed builtin
var builtin embed.FS

var scriptLine = regexp.MustCompile(`(?m)^    script: (\S+)$`)

// Names lists the built-in scenarios.
func Names() []string {
	names, _ := fs.Glob(builtin, "builtin/*.yaml") // fails only for a bad pattern
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".yaml")
	}
	return names
}

// Text returns a built-in scenario as one file, with its script inside it.
func Text(name string) (string, error) {
	text, err := builtin.ReadFile("builtin/" + name + ".yaml")
	if err != nil {
		return "", fmt.Errorf("there is no built-in scenario %q: %s", name, suggest.Among(name, Names()))
	}
	line := scriptLine.FindSubmatch(text)
	if line == nil {
		return string(text), nil
	}
	script, err := builtin.ReadFile("builtin/" + string(line[1]))
	indented := strings.ReplaceAll("\n"+strings.TrimSpace(string(script)), "\n", "\n      ")
	return strings.Replace(string(text), string(line[0]), "    source: |"+indented, 1), err
}
