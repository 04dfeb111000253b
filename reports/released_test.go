package reports

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
)

// Released versions of arena wrote these files, so they must never be edited or made anew.
func TestEveryReleasedReportOpensWhole(t *testing.T) {
	paths := must(filepath.Glob("testdata/format*.json"))(t)
	if len(paths) < 8 {
		t.Fatalf("want a plain run, a soak, two searches, workers, a dead server, simulated networks and real loss; have %v", paths)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			report := must(ReadFile(path))(t)
			rewritten := leaves(t, []byte(drawn(t, report.WriteJSON)))
			for key, want := range leaves(t, must(os.ReadFile(path))(t)) {
				if got := rewritten[key]; got != want {
					t.Errorf("%s was %s, and is now %q", key, want, got)
				}
			}
			for _, write := range []func(io.Writer) error{report.WriteHTML, report.WriteMarkdown, report.WriteJUnit, report.WriteHlog} {
				drawn(t, write)
			}
		})
	}
}

// leaves returns each string, number and boolean of a JSON text under its path.
func leaves(t *testing.T, text []byte) map[string]string {
	found := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			for i, inner := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), inner)
			}
		case string, float64, bool:
			found[path] = fmt.Sprintf("%#v", value)
		}
	}
	var root any
	walk("", *must(&root, json.Unmarshal(text, &root))(t))
	return found
}
