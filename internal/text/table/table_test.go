package table

import (
	"strings"
	"testing"
)

func TestColumnsLineUpAsATerminalShowsThem(t *testing.T) {
	const green = "\x1b[1;32mPASS\x1b[0m"
	var got strings.Builder
	err := Write(&got, "lrl", []string{"room", "bots", "result"}, [][]string{{"東京都", "7", green}, {"cafe\u0301", "12345"}})
	want := "┌────────┬───────┬────────┐\n" +
		"│ room   │  bots │ result │\n" +
		"├────────┼───────┼────────┤\n" +
		"│ 東京都 │     7 │ " + green + "   │\n" +
		"│ cafe\u0301   │ 12345 │        │\n" +
		"└────────┴───────┴────────┘\n"
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &got, want)
	}
}
