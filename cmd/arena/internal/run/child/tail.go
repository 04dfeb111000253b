package child

import (
	"slices"
	"strings"
)

const (
	keptBytes = 64 << 10
	keptLines = 20
)

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-keptBytes):]
	return len(data), nil
}

// lines returns the last lines. After a crash it returns those around the cause, which a stack trace would push out.
func (t *tail) lines() []string {
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(t.text), ""), func(r rune) bool { return r == '\n' || r == '\r' })
	first := len(lines) - keptLines
	if crash := slices.IndexFunc(lines, isCrash); crash >= 0 {
		first = min(first, crash-keptLines/4)
	}
	lines = lines[max(0, first):]
	return lines[:min(len(lines), keptLines)]
}

func isCrash(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}
