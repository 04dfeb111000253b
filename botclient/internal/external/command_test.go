package external

import (
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/internal/subprocess"
)

func TestCommandsAreSplitAndThenFilledIn(t *testing.T) {
	for _, c := range []struct {
		text, addr string
		want       []string
	}{
		{"./game -connect {addr} -name bot{index}", "game:7777", []string{"./game", "-connect", "game:7777", "-name", "bot12"}},
		{`'My Game' "a b" c\ d '' "C:\temp\new"`, "", []string{"My Game", "a b", "c d", "", `C:\temp\new`}},
		{"game $HOME ~ *.txt `id` a;b {other}", "", []string{"game", "$HOME", "~", "*.txt", "`id`", "a;b", "{other}"}},
		{"game \\\n  -fast\n", "", []string{"game", "-fast"}},
		{`sh -c 'game | tee log' '>'`, "", []string{"sh", "-c", "game | tee log", ">"}},
		{"game {addr}", `a b' "c"; {index}`, []string{"game", `a b' "c"; {index}`}},
		{"game {host} {port}", "[::1]:7777", []string{"game", "::1", "7777"}},
		{"game {host} {port}", "wss://user:pass@game.example/play?x=1", []string{"game", "game.example", "443"}},
		{"game {host}", "game", []string{"game", "game"}},
	} {
		command, err := ParseCommand(c.text, c.addr)
		if got := command.args(12); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%q at %q: got %q and %v, want %q", c.text, c.addr, got, err, c.want)
		}
	}
}

func TestCommandsThatCannotWork(t *testing.T) {
	for text, want := range map[string]string{
		" ":                      "names no program",
		"'' x":                   "names no program",
		"game 'open":             "ends inside quotes",
		"game > log.txt":         `without a shell, so ">"`,
		"game 2>&1":              `without a shell, so "2>&1"`,
		"cd build && ./game":     `without a shell, so "&&"`,
		"game {port}":            "write host:port",
		"./no-such-game":         `cannot run "./no-such-game"`,
		"no-such-game":           "as in ./MyGame",
		"PASSWORD=sesame ./game": "set a variable with --env",
	} {
		command, err := ParseCommand(text, "game")
		if err == nil {
			err = command.Find(subprocess.SystemOf(t.Context()))
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
