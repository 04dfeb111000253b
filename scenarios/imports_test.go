package scenarios

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Users import this package to read or build a scenario, and must not get the rest of arena's libraries with it.
func TestPullsInFewModules(t *testing.T) {
	allowed := []string{"github.com/arena/arena", "github.com/agnivade/levenshtein", "go.yaml.in/yaml/v4", "golang.org/x/text"}
	const moduleAndPackage = "{{with .Module}}{{.Path}} {{$.ImportPath}}{{end}}"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", moduleAndPackage, ".").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list printed %q: %v", out, err)
	}
	for line := range strings.Lines(string(out)) {
		module, pkg, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !slices.Contains(allowed, module) {
			t.Errorf("scenarios depends on %s", pkg)
		}
	}
}
