package external

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/arena/arena/internal/judge/track"
)

// verb is what a line reports. Each means what the script's method of that name means.
type verb uint8

const (
	frame verb = iota + 1
	joined
	waiting
	input
	ticked
	finished
	refused
	fail
	record
	count
)

// maxMilliseconds is a day, which bounds tickMs and a recorded time.
const maxMilliseconds = 24 * 60 * 60 * 1000

// line is one event from a process, as in "7 ticked tick=81 ack=11".
type line struct {
	verb   verb
	bot    int           // for all but frame
	text   []byte        // a room, a reason or a name; it is part of the datagram
	number int64         // a seq, or the amount to count
	time   time.Duration // to record
	state  track.State
}

// Each of these ends the sentence "arena cannot read the line …".
var (
	errNotUTF8  = errors.New("it is not UTF-8")
	errNoBot    = errors.New(`a line is "frame", or starts with a bot's number, as in "7 waiting"`)
	errVerb     = errors.New("after the bot's number comes joined, waiting, input, ticked, finished, refused, fail, record or count")
	errTrailing = errors.New("nothing may follow frame, waiting or finished")
	errInput    = errors.New(`input takes one whole number, as in "7 input 12"`)
	errTicked   = errors.New(`ticked takes a whole tick and ack, and a tickMs of 0 or more, as in "7 ticked tick=81 ack=11 tickMs=0.7"`)
	errRecord   = errors.New(`record takes a name and milliseconds of 0 or more, as in "7 record login 41.5"`)
	errCount    = errors.New(`count takes a name and a whole number of 0 or more, as in "7 count kills 1"`)
)

// parse reads one line, which has no space at either end. It allocates nothing.
func (l *line) parse(text []byte) error {
	*l = line{}
	first, rest := cutWord(text)
	if string(first) == "frame" {
		return l.bare(frame, rest)
	}
	bot, ok := parseInteger(first)
	if !ok || bot < 0 || bot > math.MaxInt32 {
		return errNoBot
	}
	l.bot = int(bot)
	name, rest := cutWord(rest)
	switch string(name) {
	case "ticked":
		l.verb = ticked
		return l.parseState(rest)
	case "input":
		l.verb = input
		l.number, ok = parseInteger(rest)
		return errorUnless(ok, errInput)
	case "waiting":
		return l.bare(waiting, rest)
	case "finished":
		return l.bare(finished, rest)
	case "joined":
		return l.withText(joined, rest)
	case "refused":
		return l.withText(refused, rest)
	case "fail":
		return l.withText(fail, rest)
	case "record":
		name, value := cutWord(rest)
		if l.time, ok = parseMilliseconds(value); !ok {
			return errRecord
		}
		return l.withText(record, name)
	case "count":
		name, value := cutWord(rest)
		if l.number, ok = 1, len(name) > 0; len(value) > 0 {
			l.number, ok = parseInteger(value)
		}
		if !ok || l.number < 0 || l.number > math.MaxUint32 {
			return errCount
		}
		return l.withText(count, name)
	default:
		return errVerb
	}
}

func (l *line) bare(v verb, rest []byte) error {
	l.verb = v
	return errorUnless(len(rest) == 0, errTrailing)
}

func (l *line) withText(v verb, text []byte) error {
	l.verb, l.text = v, text
	return errorUnless(utf8.Valid(text), errNotUTF8)
}

func (l *line) parseState(fields []byte) error {
	for s := &l.state; len(fields) > 0; {
		var field []byte
		field, fields = cutWord(fields)
		name, value, _ := bytes.Cut(field, []byte("="))
		ok := false
		switch string(name) {
		case "tick":
			s.Tick, ok = parseInteger(value)
			s.HasTick = true
		case "ack":
			s.Ack, ok = parseInteger(value)
			s.HasAck = true
		case "tickMs":
			s.Work, ok = parseMilliseconds(value)
		}
		if !ok {
			return errTicked
		}
	}
	return nil
}

func cutWord(text []byte) (word, rest []byte) {
	end := 0
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	word, rest = text[:end], text[end:]
	for len(rest) > 0 && isBlank(rest[0]) {
		rest = rest[1:]
	}
	return word, rest
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// parseInteger takes 64 bits, signed or not. An unsigned number past 2^63 turns negative, which keeps the differences that matter.
func parseInteger(text []byte) (int64, bool) {
	if len(text) > 0 && text[0] == '-' {
		n, err := strconv.ParseInt(string(text), 10, 64)
		return n, err == nil
	}
	n, err := strconv.ParseUint(string(text), 10, 64)
	return int64(n), err == nil
}

func parseMilliseconds(text []byte) (time.Duration, bool) {
	ms, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(0 <= ms && ms <= maxMilliseconds) {
		return 0, false
	}
	return time.Duration(math.Round(ms * float64(time.Millisecond))), true
}

func errorUnless(ok bool, err error) error {
	if ok {
		return nil
	}
	return err
}
