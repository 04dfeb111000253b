package external

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/arena/arena/internal/text/secret"
)

const (
	maxLineBytes = 4000
	keptLines    = 8
	summaryBytes = 200 // a report keeps 300 of a cause's detail
)

// stackFrame matches a line of a stack trace from Node, .NET or Godot. Those would push the error itself out of a summary.
var stackFrame = regexp.MustCompile(`^\s+[Aa]t:? `)

// output takes what a process prints, on stdout and stderr alike, and keeps only its last lines.
type output struct {
	secrets secret.Mask
	show    func(line string) // gets every line, masked; may be nil

	mu      sync.Mutex
	current []byte            // the line that has not yet ended
	last    [keptLines][]byte // a ring. Few of these are ever shown, so they are masked only then.
	lines   int
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	limit := maxLineBytes + o.secrets.Longest() // so that a secret which the cut would split is found
	for part := range bytes.Lines(data) {
		o.current = append(o.current, part[:min(len(part), max(0, limit-len(o.current)))]...)
		if part[len(part)-1] == '\n' {
			o.endLine()
		}
	}
	return len(data), nil
}

func (o *output) endLine() {
	line := bytes.TrimRight(o.current, " \t\r\n")
	o.current = o.current[:0]
	if len(line) == 0 {
		return
	}
	if o.show != nil {
		o.show(o.excerpt(line, maxLineBytes))
	}
	if !stackFrame.Match(line) {
		slot := &o.last[o.lines%keptLines]
		*slot = append((*slot)[:0], line...)
		o.lines++
	}
}

// flush ends a last line that has no line ending.
func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.endLine()
}

func (o *output) excerpt(line []byte, limit int) string {
	text := strings.ToValidUTF8(o.secrets.Excerpt(string(line), limit), "")
	if len(line) > limit {
		text += "…"
	}
	return text
}

// summary gives the last lines on one line, for a report.
func (o *output) summary() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	var lines []string
	for i := max(0, o.lines-keptLines); i < o.lines; i++ {
		lines = append(lines, strings.TrimSpace(o.excerpt(o.last[i%keptLines], summaryBytes*3/4)))
	}
	text := strings.Join(lines, " | ")
	switch {
	case text == "":
		return "it printed nothing"
	case len(text) > summaryBytes:
		text = "…" + strings.ToValidUTF8(text[len(text)-summaryBytes:], "")
	}
	return "its last output: " + text
}
