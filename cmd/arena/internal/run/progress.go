package run

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/internal/text/display"
)

const (
	logPeriod = 10 * time.Second
	barWidth  = 20
	eraseLine = "\r\x1b[K"
)

// progress shows a run on stderr: as a bar that is redrawn on a terminal, and as a line now and then in a log.
type progress struct {
	mu     sync.Mutex
	out    io.Writer
	width  int // 0 if out is no terminal
	logged time.Duration
}

func newProgress(c *console.Console) *progress {
	return &progress{out: c.Stderr, width: c.Width(c.Stderr)}
}

func (p *progress) show(now botclient.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.width > 0:
		filled := int(barWidth * min(1, float64(now.Elapsed)/float64(now.Planned)))
		line := []rune(strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled) + " " + figures(now))
		fmt.Fprint(p.out, eraseLine+string(line[:min(len(line), p.width-1)]))
	case now.Elapsed/logPeriod > p.logged/logPeriod:
		p.logged = now.Elapsed
		fmt.Fprintln(p.out, figures(now))
	}
}

func figures(now botclient.Progress) string {
	elapsed := fmt.Sprintf("%s of %s", now.Elapsed.Round(time.Second), now.Planned.Round(time.Second))
	parts := []string{elapsed, display.Plural(now.Bots, "bot")}
	if now.Lost > 0 {
		parts = append(parts, fmt.Sprintf("%d lost", now.Lost))
	}
	if now.TickRate > 0 {
		parts = append(parts, fmt.Sprintf("%.1f ticks/s", now.TickRate))
	} else {
		parts = append(parts, fmt.Sprintf("%.1f states/s", now.StateRate))
	}
	if now.ArrivalP99 > 0 {
		parts = append(parts, "arrival.p99 "+display.Duration(now.ArrivalP99))
	}
	if now.TickP99 > 0 {
		parts = append(parts, "tick.p99 "+display.Duration(now.TickP99))
	}
	return strings.Join(parts, ", ")
}

// Write puts whole lines of a log where the bar was. The next show draws the bar below them.
func (p *progress) Write(lines []byte) (int, error) {
	p.clear()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.Write(lines)
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		fmt.Fprint(p.out, eraseLine)
	}
}
