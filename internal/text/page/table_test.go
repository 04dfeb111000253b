package page

import (
	"strings"
	"testing"
)

func rooms() Table {
	t := NewTable("lrl", "room", "bots", "result")
	t.Add(Good, "東京都", "7", "PASS")
	t.Add(Plain, "cafe\u0301", "12345", "")
	t.Add(Plain, "a|\nb", "0", "-")
	return t
}

func TestColumnsLineUpAsATerminalShowsThem(t *testing.T) {
	var got strings.Builder
	err := rooms().WriteText(&got, true)
	want := "┌────────┬───────┬────────┐\n" +
		"│ room   │  bots │ result │\n" +
		"├────────┼───────┼────────┤\n" +
		"│ 東京都 │     7 │ \x1b[1;32mPASS\x1b[0m   │\n" +
		"│ cafe\u0301   │ 12345 │        │\n" +
		"│ a|\\nb  │     0 │ -      │\n" +
		"└────────┴───────┴────────┘\n"
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &got, want)
	}
}

func TestMarkdownKeepsEachCellInItsColumn(t *testing.T) {
	var got strings.Builder
	err := rooms().writeMarkdown(&got)
	want := "| room    |  bots | result  |\n" +
		"|:--------|------:|:--------|\n" +
		"| 東京都  |     7 | ✅ PASS |\n" +
		"| cafe\u0301    | 12345 |         |\n" +
		"| a\\|\\\\nb |     0 | -       |\n"
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &got, want)
	}
}

func TestALongCellStaysWholeOnOneLine(t *testing.T) {
	long := strings.Repeat("word ", 500) + "end"
	table := NewTable("l", long)
	table.Add(Plain, long)
	var got strings.Builder
	if err := table.WriteText(&got, false); err != nil || strings.Count(got.String(), long) != 2 {
		t.Errorf("got %v and\n%s", err, &got)
	}
}
