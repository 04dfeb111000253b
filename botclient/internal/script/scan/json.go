package scan

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
)

var errNotJSON = errors.New("it is cut short, or breaks the grammar")

// ScanJSON checks the value that text begins with, and returns what follows it and its white space.
func (d *Document) ScanJSON(text string) (rest string, err error) {
	if uint64(len(text)) > math.MaxUint32 {
		return "", errTooLong
	}
	d.reset(text, true)
	end := skipSpace(text, skipValue(d, text, skipSpace(text, 0), 0))
	switch {
	case d.tooDeep:
		return "", ErrTooDeep
	case end == invalid:
		return "", errNotJSON
	default:
		return text[end:], nil
	}
}

// nextJSON returns the first token from a position on, and where it ends. Of an array or object it knows only the start.
func nextJSON(text string, from uint32) (token Token, end uint32) {
	at := skipSpace(text, int(from))
	if text[at] == ',' || text[at] == ':' {
		at = skipSpace(text, at+1)
	}
	start := uint32(at)
	switch text[at] {
	case '[':
		return Token{Kind: Array, Start: start}, 0
	case '{':
		return Token{Kind: Object, Start: start}, 0
	}
	end = uint32(skipValue(nil, text, at, 0))
	if text[at] == '"' && strings.IndexByte(text[start:end], '\\') < 0 {
		return Token{Kind: String, Start: start + 1, End: end - 1}, end
	}
	return Token{Kind: Encoded, Start: start, End: end}, end
}

func jsonValue(scalar string) Value {
	switch scalar[0] {
	case '"':
		var text string
		_ = json.Unmarshal([]byte(scalar), &text) // the scan has checked it
		return Text(text)
	case 't', 'f':
		return Truth(scalar[0] == 't')
	case 'n':
		return Value{Kind: Null}
	default:
		return jsonNumber(scalar)
	}
}

func jsonNumber(scalar string) Value {
	digits, negative := strings.CutPrefix(scalar, "-")
	if skipDigits(digits, 0) == len(digits) {
		n, err := strconv.ParseUint(digits, 10, 64)
		switch {
		case err != nil:
		case !negative:
			return Uint(n)
		case n > 0 && n <= 1<<63: // only a float can hold -0
			return Int(-int64(n))
		}
	}
	n, _ := strconv.ParseFloat(scalar, 64) // out of range is infinite, as in JavaScript
	return Float(n)
}

// The functions below check the grammar of RFC 8259. Each takes a position, and returns the one after what it read.
// If that is wrong it returns invalid, which the next one passes on.
const invalid = -1

// peek returns 0 outside of text, which is valid nowhere.
func peek(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

func skipSpace(text string, at int) int {
	const spaces uint64 = 1<<' ' | 1<<'\n' | 1<<'\r' | 1<<'\t'
	for spaces>>peek(text, at)&1 != 0 {
		at++
	}
	return at
}

func skipValue(d *Document, text string, at, depth int) int {
	switch peek(text, at) {
	case '"':
		return skipString(text, at)
	case '{':
		return skipContainer(d, text, at, depth, '}')
	case '[':
		return skipContainer(d, text, at, depth, ']')
	case 't':
		return skipWord(text, at, "true")
	case 'f':
		return skipWord(text, at, "false")
	case 'n':
		return skipWord(text, at, "null")
	default:
		return skipNumber(text, at)
	}
}

// skipContainer is most of the cost of a scan. So it reads plain keys, strings and numbers without a call, if no space is around them.
func skipContainer(d *Document, text string, at, depth int, closer byte) int {
	if depth == MaxDepth {
		d.tooDeep = true
		return invalid
	}
	place, members := d.open(at+1), 0
	if first := skipSpace(text, at+1); peek(text, first) == closer {
		d.close(place, 0, first+1)
		return first + 1
	}
	for {
		at, members = at+1, members+1 // past the bracket or the comma
		if closer == '}' {
			end := skipPlainString(text, at)
			if peek(text, end) != ':' {
				if end = skipSpace(text, skipString(text, skipSpace(text, at))); peek(text, end) != ':' {
					return invalid
				}
			}
			at = end + 1
		}
		var end int
		if peek(text, at)-'1' > 8 {
			end = skipPlainString(text, at)
		} else if end = skipAnyDigits(text, at+1); peek(text, end) == '.' {
			end = skipDigits(text, end+1)
		}
		next := peek(text, end)
		if next != ',' && next != closer {
			end = skipSpace(text, skipValue(d, text, skipSpace(text, at), depth+1))
			next = peek(text, end)
		}
		if at = end; next == closer {
			d.close(place, members, at+1)
			return at + 1
		} else if next != ',' {
			return invalid
		}
	}
}

// skipPlainString takes only a string without escapes.
func skipPlainString(text string, at int) int {
	if peek(text, at) != '"' {
		return invalid
	}
	for at++; uint(at) < uint(len(text)); at++ {
		if c := text[at]; c == '"' {
			return at + 1
		} else if !plainInString[c] {
			break
		}
	}
	return invalid
}

func skipWord(text string, at int, word string) int {
	if !strings.HasPrefix(text[at:], word) {
		return invalid
	}
	return at + len(word)
}

// plainInString marks the bytes that stand for themselves.
var plainInString = func() (plain [256]bool) {
	for c := range plain {
		plain[c] = c >= ' ' && c != '"' && c != '\\'
	}
	return plain
}()

func skipString(text string, at int) int {
	if peek(text, at) != '"' {
		return invalid
	}
	for at++; ; at += 2 {
		for uint(at) < uint(len(text)) && plainInString[text[at]] {
			at++
		}
		if peek(text, at) == '"' {
			return at + 1
		}
		if !isEscape(text, at) {
			return invalid
		}
	}
}

func isEscape(text string, at int) bool {
	if peek(text, at) != '\\' {
		return false
	}
	if peek(text, at+1) != 'u' {
		return strings.IndexByte(`"\/bfnrt`, peek(text, at+1)) >= 0
	}
	for i := range 4 {
		if strings.IndexByte("0123456789abcdefABCDEF", peek(text, at+2+i)) < 0 {
			return false
		}
	}
	return true
}

func skipNumber(text string, at int) int {
	if peek(text, at) == '-' {
		at++
	}
	if peek(text, at) == '0' {
		at++
	} else {
		at = skipDigits(text, at)
	}
	if peek(text, at) == '.' {
		at = skipDigits(text, at+1)
	}
	if c := peek(text, at); c != 'e' && c != 'E' {
		return at
	}
	if sign := peek(text, at+1); sign == '+' || sign == '-' {
		at++
	}
	return skipDigits(text, at+1)
}

// skipDigits reads one or more.
func skipDigits(text string, at int) int {
	if peek(text, at)-'0' > 9 {
		return invalid
	}
	return skipAnyDigits(text, at+1)
}

func skipAnyDigits(text string, at int) int {
	for uint(at) < uint(len(text)) && text[at]-'0' <= 9 {
		at++
	}
	return at
}
