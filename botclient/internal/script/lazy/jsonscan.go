package lazy

import (
	"math"
	"strings"
)

// ScanJSON reports whether text is JSON that is nested no deeper than MaxDepth.
func ScanJSON(text string) (*Document, bool) { return scanJSON(new(Index), text) }

func scanJSON(index *Index, text string) (*Document, bool) {
	if uint64(len(text)) > math.MaxUint32 {
		return nil, false
	}
	index.Reset()
	end := skipSpace(text, skipValue(index, text, skipSpace(text, 0), 0))
	if end != len(text) {
		return nil, false
	}
	return index.Document(text, jsonFormat{}), true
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

func skipValue(index *Index, text string, at, depth int) int {
	switch peek(text, at) {
	case '"':
		return skipString(text, at)
	case '{':
		return skipContainer(index, text, at, depth, '}')
	case '[':
		return skipContainer(index, text, at, depth, ']')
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

func skipContainer(index *Index, text string, at, depth int, closer byte) int {
	if depth == MaxDepth {
		index.tooDeep = true
		return invalid
	}
	place, members := index.Open(at+1), 0
	for at = skipSpace(text, at+1); peek(text, at) != closer; members++ {
		if members > 0 {
			if peek(text, at) != ',' {
				return invalid
			}
			at = skipSpace(text, at+1)
		}
		if closer == '}' {
			at = skipSpace(text, skipString(text, at))
			if peek(text, at) != ':' {
				return invalid
			}
			at = skipSpace(text, at+1)
		}
		at = skipSpace(text, skipValue(index, text, at, depth+1))
	}
	index.Close(place, members, at+1)
	return at + 1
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
func skipDigits(text string, start int) int {
	at := start
	for peek(text, at)-'0' <= 9 {
		at++
	}
	if at == start {
		return invalid
	}
	return at
}
