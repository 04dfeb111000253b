package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const sample = "testdata/format1.yaml"

func mustLoad(t testing.TB, name string) Scenario {
	t.Helper()
	s, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFormat1(t *testing.T) {
	want := Scenario{
		Name: "evening-peak", Description: "every key of format 1", Addr: "ws://127.0.0.1:8080/ws", Insecure: true, Seed: 1<<64 - 1,
		TickRate: 30, StateRate: 7.5, Ramp: 20 * time.Second, Duration: 2 * time.Minute,
		Stages: []Stage{{90 * time.Second, 400}, {10 * time.Second, 0}},
		Groups: []Group{
			{
				Name: "finalists", Count: 180, Behavior: "chaser", Room: "match/café", PerRoom: 6,
				InputRate: 10, TickRate: 60, StateRate: 20,
				Deltas: true, MatchLength: 15 * time.Second, Churn: Churn{Stay: 30 * time.Second, Away: 2 * time.Second, Resume: true},
			},
			{Count: 19, Script: filepath.Join("testdata", "bot.js"), Source: read(t, "testdata/bot.js")},
			{Count: 1, Script: sample, Source: strings.Repeat("\n", 29) + "function onInput() {}\n"}, // on line 30, as in the file
		},
		Require: []string{"arrival.p99 <= 60ms", "tick off"},
	}
	if got := mustLoad(t, sample); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFormat1WithNetworks(t *testing.T) {
	want := Scenario{
		Name: "three-links", Description: "the keys and limits for simulated networks and traffic", Seed: 7, Duration: 6 * time.Second,
		Groups: []Group{
			{Name: "cable", Count: 3},
			{Name: "mobile", Count: 3, Network: Network{Delay: 35 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 1, Rate: 10e6}},
			{Name: "far away", Count: 2, Network: Network{Delay: 150 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 2, Rate: 1e6}},
		},
		Require: []string{"input_ack.p90 <= 60ms in mobile", "down_bytes_per_s <= 50kB"},
	}
	if got := mustLoad(t, "testdata/format1-networks.yaml"); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	scenario, script := read(t, sample), read(t, "testdata/bot.js")
	t.Chdir(t.TempDir())
	load := func(saved func(string) string) Scenario {
		write(t, "s.yaml", saved(scenario))
		write(t, "bot.js", saved(script))
		s := mustLoad(t, "s.yaml")
		s.Groups[1].Source = strings.TrimSpace(s.Groups[1].Source)
		return s
	}
	want := load(strings.Clone)
	for name, saved := range map[string]func(string) string{
		"BOM":       func(text string) string { return "\ufeff" + text },
		"CRLF":      strings.NewReplacer("\n", "\r\n").Replace,
		"no end":    strings.TrimSpace,
		"UTF-16 LE": utf16(unicode.LittleEndian),
		"UTF-16 BE": utf16(unicode.BigEndian),
	} {
		if got := load(saved); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

const oneBot = "groups:\n  - count: 1\n"

func TestErrorsNameTheFileTheLineAndTheRemedy(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"":                                   `s.yaml is empty: "arena scenarios steady" prints`,
		"name: caf\xe9":                      "s.yaml is not UTF-8",
		"groups:\n\t- count: 1":              "s.yaml:2: this is not valid YAML",
		"name:\u00a0a\n" + oneBot:            "s.yaml:2: this is not valid YAML (mapping values are not allowed in this context): line 1 has a no-break space",
		"name:\n" + oneBot:                   "s.yaml:1: name has no value: write one",
		"count:1":                            `s.yaml:1: a scenario must be "key: value" lines`,
		"name: a":                            "s.yaml:1: there are no bots: add groups",
		"groups:\n  count: 1":                `s.yaml:2: groups must be a list: start each entry`,
		"groups:\n  - count: 1,000":          `s.yaml:2: count must be a whole number, as in 2000, not "1,000"`,
		"groups:\n  - room: a":               "s.yaml:2: count must be from 1",
		oneBot + "---\n" + oneBot:            "s.yaml:3: a second YAML document",
		oneBot + "future: 1\nformat: 2":      "s.yaml:4: this scenario has format 2, and this arena reads up to 1: upgrade arena",
		oneBot + "format: 0":                 "s.yaml:3: format must be above zero",
		oneBot + "duraton: 1s":               `s.yaml:3: there is no key "duraton" here: did you mean "duration"?`,
		oneBot + "duration: 60":              `s.yaml:3: duration must be a time with its unit, as in 500ms, 30s or 2m, not "60"`,
		oneBot + "duration: 0s":              "s.yaml:3: duration must be above zero: leave it out",
		oneBot + "tick_rate: 0":              "s.yaml:3: tick_rate must be above zero: leave it out",
		oneBot + "tick_rate: NaN":            "s.yaml:3: tick_rate must be from 0.01 to 500",
		oneBot + "ramp: 1s\nramp: 2s":        "s.yaml:4: ramp is already set on line 3: remove one",
		oneBot + "stages:\n- duration: 1s":   "s.yaml:4: a stage needs a count",
		oneBot + "stages:\n- count: 1":       "s.yaml:4: a stage needs a duration",
		oneBot + "require:\n- tik off":       `s.yaml:4: cannot require "tik off": there is no measure "tik": did you mean "tick"?`,
		oneBot + "require:\n- tick: off":     "s.yaml:4: an entry of require must be one piece of text",
		oneBot + "    input_rate: 0":         "s.yaml:3: input_rate must be above zero",
		oneBot + "    behaviour: idle":       `s.yaml:3: there is no key "behaviour" here: did you mean "behavior"?`,
		oneBot + "    behavior: chase":       `s.yaml:3: there is no behavior "chase": did you mean "chaser"?`,
		oneBot + "    script: gone.js":       "s.yaml:3: cannot read gone.js",
		oneBot + "    script: ''":            "s.yaml:3: script is empty",
		oneBot + "    per_room: 2":           "s.yaml:3: per_room numbers a room's name: add one",
		oneBot + "    match_length: 5s":      "s.yaml:3: match_length is for a match: add",
		oneBot + "    churn: {away: 1s}":     "s.yaml:3: churn needs a stay",
		oneBot + "    churn: {resume: true}": "s.yaml:3: only a match holds a seat to resume",
	} {
		write(t, "s.yaml", text)
		if _, err := Load("s.yaml"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q:\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestEachLimitAtItsEdgeAndJustPastIt(t *testing.T) {
	t.Chdir(t.TempDir())
	list := func(key, entry string) func(int) string {
		return func(n int) string { return key + ":\n" + strings.Repeat("  - "+entry+"\n", n) }
	}
	value := func(format string) func(int) string { return func(n int) string { return fmt.Sprintf(format, n) } }
	filled := func(format string) func(int) string {
		return func(n int) string { return fmt.Sprintf(format, strings.Repeat("a", n)) }
	}
	for _, c := range []struct {
		text       func(int) string
		edge, past int
		says       string
	}{
		{list("groups", "count: 1"), 64, 65, "over 64 groups"},
		{list(oneBot+"stages", "{count: 1, duration: 1s}"), 1000, 1001, "over 1000 entries"},
		{list(oneBot+"require", "tick off"), 100, 101, "over 100 requirements"},
		{value("groups: [{count: %d}]"), 2_000_000, 2_000_001, "from 1 to 2000000"},
		{value(oneBot + "  - count: %d"), 1_999_999, 2_000_000, "add up to over 2000000"},
		{value(oneBot + "stages: [{duration: 1s, count: %d}]"), 0, -1, "from 0 to 2000000"},
		{value(oneBot + "duration: 720h%dns"), 0, 1, "30 days"},
		{value(oneBot + "ramp: %dns"), 0, -1, "from 0s"},
		{value(oneBot + "tick_rate: 500.00%d"), 0, 1, "to 500"},
		{value(oneBot + "state_rate: %de-3"), 10, 9, "from 0.01"},
		{value(oneBot + "    churn: {stay: %dms}"), 100, 99, "at least 100ms"},
		{value(oneBot + "    room: match/a\n    match_length: %ds"), 3600, 3601, "to 1h"},
		{filled(oneBot + "    room: %s"), 255, 256, "room"},
		{filled(oneBot + "    per_room: 1\n    room: %s"), 247, 248, "room"},
		{filled(oneBot + "#%s"), 4<<20 - len(oneBot) - 1, 4<<20 - len(oneBot), "4 MiB"},
	} {
		write(t, "s.yaml", c.text(c.edge))
		mustLoad(t, "s.yaml")
		write(t, "s.yaml", c.text(c.past))
		if _, err := Load("s.yaml"); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.80q: got %v, want %q", c.text(c.past), err, c.says)
		}
	}
}

func TestEachBuiltinLoadsTheSameOncePrintedAndSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range Names() {
		builtin := mustLoad(t, name)
		text, _ := Text(name)
		write(t, name, strings.Replace(text, "description: ", "description: my ", 1))
		saved := mustLoad(t, name) // a file comes before a built-in
		builtin.Description = "my " + builtin.Description
		if builtin.Name != name || !reflect.DeepEqual(saved, builtin) {
			t.Errorf("%s is %+v, and saved %+v", name, builtin, saved)
		}
	}
}

func TestYAMLLeavesSecretsOut(t *testing.T) {
	groups := []Group{{Count: 1, Script: "bot.js", Source: "secret"}}
	text := Scenario{Addr: "wss://ada:secret@example.com/ws?key=secret", Groups: groups}.YAML()
	if strings.Contains(text, "secret") || !strings.Contains(text, "wss://example.com/ws") {
		t.Error(text)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range Names() {
		text, _ := Text(name)
		f.Add(text)
	}
	f.Add(strings.Replace(read(f, sample), "script: bot.js", "behavior: idle", 1))
	f.Add("groups: &loop [*loop]")
	scriptKey := regexp.MustCompile(`\bscript\W*:`)
	located := regexp.MustCompile(`^s\.yaml(:[1-9]\d*: | is )`)
	f.Fuzz(func(t *testing.T, text string) {
		if scriptKey.MatchString(text) {
			t.Skip("it would read any file")
		}
		s, err := parse("s.yaml", text, nil)
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatalf("an error without its place: %v", err)
			}
			return
		}
		s = s.WithDefaults()
		for i := range s.Groups {
			s.Groups[i].Script, s.Groups[i].Source = "", ""
		}
		if again, err := parse("s.yaml", s.YAML(), nil); err != nil || again.Peak() != s.Peak() || again.Duration != s.Duration {
			t.Fatalf("%v, from its own YAML:\n%s", err, s.YAML())
		}
	})
}
