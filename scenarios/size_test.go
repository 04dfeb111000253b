package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

// Each of these would outlast the test's own timeout if reading it took quadratic time.
func TestHugeFilesAreRefused(t *testing.T) {
	var keys strings.Builder
	for i := range 300_000 {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	for text, want := range map[string]string{
		keys.String():                         `there is no key "k0"`,
		"groups: " + strings.Repeat("[", 1e6): "not valid YAML",
	} {
		if _, err := parse("s.yaml", text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s…: got %.200v, want %q", text, err, want)
		}
	}
}
