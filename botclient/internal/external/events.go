package external

import (
	"bytes"
	"fmt"
	"time"

	"github.com/arena/arena/internal/text/display"
)

// Received takes one datagram from the process. Each of its lines happened at the datagram's arrival.
func (p *process) Received(datagram []byte, arrival time.Time) {
	at := p.party.Moment(arrival)
	// Some of .NET's encoders start each datagram with a byte order mark, and some C code sends a string's final zero.
	datagram = bytes.TrimPrefix(datagram, []byte("\ufeff"))
	datagram = bytes.TrimSuffix(datagram, []byte{0})
	for text := range bytes.Lines(datagram) {
		if text = bytes.TrimSpace(text); len(text) == 0 {
			continue
		}
		p.begin(at)
		p.lastLine = at
		if err := p.handle(text, at); err != nil {
			secrets := p.runner.Secrets
			p.abort("a client sent a line that arena cannot use", secrets.Sprintf("%.100q: %s", string(text), secrets.HideQuoted(err.Error())))
			return
		}
	}
}

func (p *process) handle(text []byte, at time.Duration) error {
	var l line
	err := l.parse(text)
	if err == nil && l.verb == frame {
		p.beginFrame(at)
		return nil
	}
	if p.runner.Trace != nil {
		p.trace(at, "event", p.runner.Secrets.Hide(string(text)))
	}
	if err != nil {
		return err
	}
	offset := l.bot - p.party.First
	if offset < 0 || offset >= len(p.bots) {
		return fmt.Errorf("this process plays %s from number %d, as ARENA_COUNT and ARENA_INDEX say",
			display.Plural(len(p.bots), "bot"), p.party.First)
	}
	return p.bots[offset].handle(&l, at)
}

// trace shows one line of "arena client". Any goroutine may call it, with text that is already masked.
func (p *process) trace(at time.Duration, kind, text string) {
	r := p.runner
	if r.Trace == nil {
		return
	}
	r.tracing.Lock()
	defer r.tracing.Unlock()
	fmt.Fprintf(r.Trace, "%7.3fs client %d  %-6s  %s\n", at.Seconds(), p.party.First, kind, display.Printable(text))
}
