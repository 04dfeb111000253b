package main

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/arena/arena/cmd/arena/internal/console"
)

func TestHelpShowsEachFlagOnceAndGroupsLongLists(t *testing.T) {
	const longList = 12
	for _, verb := range (&process{&console.Console{Getenv: os.Getenv}}).rootCommand().Commands() {
		help := wantCommand(t, exitPass, "Usage:", verb.Name(), "--help")
		for line := range strings.SplitSeq(help, "\n") {
			if utf8.RuneCountInString(line) > helpWidth {
				t.Errorf("%s has a line that is too long: %s", verb.Name(), line)
			}
		}
		var shown, ungrouped []string
		verb.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Hidden {
				return
			}
			shown = append(shown, flag.Name)
			if flag.Annotations[headingAnnotation] == nil {
				ungrouped = append(ungrouped, flag.Name)
			}
			if n := strings.Count(help, "\n      --"+flag.Name+" "); n != 1 {
				t.Errorf("%s lists --%s %d times:\n%s", verb.Name(), flag.Name, n, help)
			}
		})
		if len(shown) > longList && (len(ungrouped) > 0 || strings.Contains(help, "\nFlags:")) {
			t.Errorf("%s: add %v before a call of groupFlags:\n%s", verb.Name(), ungrouped, help)
		}
	}
}
