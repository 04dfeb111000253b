package scenarios

import (
	"strings"
	"testing"
)

func TestAGroupWithACommand(t *testing.T) {
	s, err := parse("s.yaml", "groups:\n  - count: 3\n    exec: ./game -connect {addr} -password sesame\n", nil)
	if err != nil {
		t.Fatal(err)
	}
	if g := s.WithDefaults().Groups[0]; g.Name != "1: exec" || g.Behavior != "" || g.PerProcess != 1 || !strings.HasSuffix(g.Exec, "sesame") {
		t.Errorf("got %+v", g)
	}
	if text := s.YAML(); !strings.Contains(text, "exec: ./game …\n") {
		t.Errorf("the arguments are in:\n%s", text)
	}
}

func TestWhatACommandCannotHave(t *testing.T) {
	for settings, want := range map[string]string{
		`exec: " "`:                                "exec is empty",
		"exec: [game, -fast]":                      "exec must be one piece of text",
		"exec: " + strings.Repeat("a", 32<<10+1):   "over 32768 bytes",
		"per_process: 2":                           "per_process is for a command",
		"exec: a, per_process: 0":                  "per_process must be above zero",
		"exec: a, per_process: 10001":              "per_process must be from 1 to 10000",
		"exec: a, behavior: idle":                  "a command, a script or a behavior",
		"exec: a, source: x":                       "a command, a script or a behavior",
		"exec: a, network: 4g":                     "cannot simulate a network",
		"exec: a, room: b":                         "cannot pass room on",
		"exec: a, deltas: true":                    "cannot pass deltas on",
		"exec: a, churn: {stay: 5s, resume: true}": "cannot pass churn.resume on",
	} {
		_, err := parse("s.yaml", "groups:\n  - {count: 1, "+settings+"}", nil)
		if err == nil || !strings.HasPrefix(err.Error(), "s.yaml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %q", settings, err, want)
		}
	}
}
