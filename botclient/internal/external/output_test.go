package external

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/internal/text/secret"
)

const key = "-----BEGIN-----\nc2VzYW1l\n-----END-----"

func newOutput() (o *output, shown *[]string) {
	shown = new([]string)
	mask := secret.NewMask("", map[string]string{"PASSWORD": "open-sesame", "KEY": key}, "")
	return &output{secrets: mask, show: func(line string) { *shown = append(*shown, line) }}, shown
}

func TestOutputIsShownByLinesAndMasked(t *testing.T) {
	o, shown := newOutput()
	for _, part := range []string{"login with open-", "sesame\r\nand " + key + "\n", strings.Repeat("é", maxLineBytes), "more", " still\nno line ending"} {
		_, _ = io.WriteString(o, part)
	}
	o.flush()
	want := []string{"login with [env.PASSWORD]", "and [env.KEY]", "[env.KEY]", "[env.KEY]", strings.Repeat("é", maxLineBytes/2) + "…", "no line ending"}
	if !slices.Equal(*shown, want) {
		t.Errorf("got %.60q, want %.60q", *shown, want)
	}
}

func TestASummaryHasTheErrorAndNotItsStack(t *testing.T) {
	o, _ := newOutput()
	if got := o.summary(); got != "it printed nothing" {
		t.Errorf("got %q", got)
	}
	_, _ = io.WriteString(o, "Error: bad password open-sesame\n"+strings.Repeat("    at play (/game/client.js:1:1)\n", 20)+"\nNode.js v20\n")
	if got, want := o.summary(), "its last output: Error: bad password [env.PASSWORD] | Node.js v20"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputIsBoundedAndNoCutShowsPartOfASecret(t *testing.T) {
	for indent := range len("open-sesame") {
		o, shown := newOutput()
		line := strings.Repeat("x", indent) + strings.Repeat("open-sesame", 10_000) + "\n"
		for part := range slices.Chunk([]byte(strings.Repeat(line, 20)), 1000+indent) {
			_, _ = o.Write(part)
		}
		if text := o.summary() + (*shown)[0]; strings.ContainsAny(strings.TrimPrefix(text, "its last output"), "opsam") {
			t.Errorf("part of the secret is in %q", text)
		}
		if kept := len(slices.Concat(o.last[:]...)); kept > 2*keptLines*maxLineBytes || len(o.summary()) > 300 {
			t.Errorf("%d bytes are kept, and the summary is %q", kept, o.summary())
		}
	}
}
