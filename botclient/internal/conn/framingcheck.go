package conn

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// Servers write whole messages, so most reads end where a message does. These many reads that do not are evidence.
const (
	readsToBeSure  = 4  // if they all fit one other framing
	readsToSuspect = 20 // if they fit none
	shortestClue   = 3  // bytes; a shorter read fits too many framings
)

// framingCheck notices a stream that is read with the wrong framing, which would otherwise look like a slow server.
type framingCheck struct {
	reads, aligned int       // aligned reads left no part of a message over
	cut            bool      // the first read that counts may not be the start of a message
	others         []Options // the framings that every read fits, while none fits the chosen one
}

func (c *framingCheck) read(chosen framing, data []byte, aligned bool) {
	if !aligned && len(data) == segmentSize {
		c.others, c.cut = nil, true
		return // a long message, cut by the network
	}
	c.reads++
	if aligned {
		c.aligned++
	}
	if c.reads == 1 && !aligned && !c.cut {
		c.others = allFramings()
	}
	if len(c.others) > 0 {
		noClue := len(data) < shortestClue || chosen.fits(data)
		c.others = slices.DeleteFunc(c.others, func(o Options) bool { return noClue || !framingOf(o).fits(data) })
	}
}

func (c *framingCheck) sure() bool { return len(c.others) > 0 && c.reads >= readsToBeSure }

// takeHint returns advice on the framing, once, or nothing if the stream gives no cause for any.
func (c *framingCheck) takeHint() string {
	defer func() { *c = framingCheck{} }()
	switch {
	case len(c.others) > 0 && c.others[0].LengthIncludesItself:
		return fmt.Sprintf("what the server sends fits {framing: %q, lengthIncludesItself: true}", c.others[0].Framing)
	case len(c.others) > 0:
		return "what the server sends fits {framing: " + strconv.Quote(c.others[0].Framing) + "}"
	case c.reads >= readsToSuspect && c.aligned < c.reads/10:
		return `what the server sends seldom ends where a message does: check the framing, or see the bytes with {framing: "raw"}`
	}
	return ""
}

// allFramings puts lines last, since a message with a length before it may end in a newline too.
func allFramings() (all []Options) {
	for _, name := range slices.Sorted(maps.Keys(framings)) {
		if framings[name].size > 0 {
			all = append(all, Options{Framing: name}, Options{Framing: name, LengthIncludesItself: true})
		}
	}
	return append(all, Options{Framing: "varint"}, Options{Framing: "line"})
}

// fits reports whether data is nothing but whole messages.
func (f framing) fits(data []byte) bool {
	rest, err := f.feed(nil, data, func([]byte) {})
	return err == nil && len(rest) == 0
}
