package lazy

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

const (
	// MaxDepth bounds the nesting of a Document, and so the stack of whatever reads it.
	MaxDepth = 1000
	// MaxScratch is the most tokens that a scanner keeps room for between two messages.
	MaxScratch = 1 << 16
)

// ReplaceJSONParse makes JSON.parse lazy. Revivers and bad input still go to goja's own, so its errors stay the same.
func (b *Builder) ReplaceJSONParse() {
	holder := b.VM.Get("JSON").ToObject(b.VM)
	eager := builtIn(holder, "parse")
	var scanner jsonScanner
	parse := b.VM.ToValue(func(call goja.FunctionCall) goja.Value {
		if text := call.Argument(0); goja.IsString(text) && goja.IsUndefined(call.Argument(1)) {
			if document, ok := scanner.scan(text.String()); ok {
				return document.Value(b)
			}
		}
		return eager(call)
	}).ToObject(b.VM)
	// These properties are all configurable or writable, so none of this fails.
	_ = parse.DefineDataProperty("name", b.VM.ToValue("parse"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	_ = parse.DefineDataProperty("length", b.VM.ToValue(2), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	_ = holder.Set("parse", parse)
}

// ScanJSON reports whether text is JSON that is nested no deeper than MaxDepth.
func ScanJSON(text string) (*Document, bool) { return new(jsonScanner).scan(text) }

// jsonScanner checks the grammar of RFC 8259. Each method takes a position, and returns the one after what it read, or invalid.
type jsonScanner struct {
	text   string
	tokens []Token
}

const invalid = -1

func (s *jsonScanner) scan(text string) (document *Document, ok bool) {
	if uint64(len(text)) > math.MaxUint32 {
		return nil, false
	}
	s.text = text
	if end := s.value(s.space(0), 0); end != invalid && s.space(end) == len(text) {
		document = &Document{Data: text, Tokens: slices.Clone(s.tokens), Format: jsonFormat{}}
	}
	s.text, s.tokens = "", s.tokens[:0]
	if cap(s.tokens) > MaxScratch {
		s.tokens = nil
	}
	return document, document != nil
}

// peek returns 0 at the end, which is valid nowhere.
func (s *jsonScanner) peek(at int) byte {
	if uint(at) < uint(len(s.text)) {
		return s.text[at]
	}
	return 0
}

func (s *jsonScanner) space(at int) int {
	for c := s.peek(at); c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t'); c = s.peek(at) {
		at++
	}
	return at
}

func (s *jsonScanner) add(kind Kind, start, end int) {
	s.tokens = append(s.tokens, Token{Kind: kind, Start: uint32(start), End: uint32(end)})
}

func (s *jsonScanner) value(at, depth int) int {
	switch s.peek(at) {
	case '"':
		return s.string(at)
	case '{':
		return s.container(at, depth, Object, '}')
	case '[':
		return s.container(at, depth, Array, ']')
	case 't':
		return s.word(at, "true")
	case 'f':
		return s.word(at, "false")
	case 'n':
		return s.word(at, "null")
	default:
		return s.number(at)
	}
}

func (s *jsonScanner) container(at, depth int, kind Kind, closer byte) int {
	if depth == MaxDepth {
		return invalid
	}
	self, count := len(s.tokens), 0
	s.add(kind, 0, 0)
	for at = s.space(at + 1); s.peek(at) != closer; count++ {
		if count > 0 {
			at = s.punctuation(at, ',')
		}
		if kind == Object {
			at = s.punctuation(s.string(at), ':')
		}
		at = s.space(s.value(at, depth+1))
		if at == invalid {
			return invalid
		}
	}
	s.tokens[self].Start, s.tokens[self].End = uint32(count), uint32(len(s.tokens))
	return at + 1
}

func (s *jsonScanner) punctuation(at int, mark byte) int {
	at = s.space(at)
	if s.peek(at) != mark {
		return invalid
	}
	return s.space(at + 1)
}

func (s *jsonScanner) word(at int, word string) int {
	if !strings.HasPrefix(s.text[at:], word) {
		return invalid
	}
	s.add(Scalar, at, at+len(word))
	return at + len(word)
}

func (s *jsonScanner) string(start int) int {
	if s.peek(start) != '"' {
		return invalid
	}
	text, escaped := s.text, false
	for at := start + 1; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"' && escaped:
			s.add(Scalar, start, at+1)
			return at + 1
		case c == '"':
			s.add(Text, start+1, at)
			return at + 1
		case c < ' ' || (c == '\\' && !s.isEscape(at+1)):
			return invalid
		case c == '\\':
			escaped = true
			at++
		}
	}
	return invalid
}

func (s *jsonScanner) isEscape(at int) bool {
	if s.peek(at) != 'u' {
		return strings.IndexByte(`"\/bfnrt`, s.peek(at)) >= 0
	}
	for i := at + 1; i <= at+4; i++ {
		if strings.IndexByte("0123456789abcdefABCDEF", s.peek(i)) < 0 {
			return false
		}
	}
	return true
}

func (s *jsonScanner) number(start int) int {
	at := start
	if s.peek(at) == '-' {
		at++
	}
	if s.peek(at) == '0' {
		at++
	} else {
		at = s.digits(at)
	}
	if s.peek(at) == '.' {
		at = s.digits(at + 1)
	}
	if c := s.peek(at); c == 'e' || c == 'E' {
		at++
		if sign := s.peek(at); sign == '+' || sign == '-' {
			at++
		}
		at = s.digits(at)
	}
	s.add(Scalar, start, at)
	return at
}

// digits reads one or more.
func (s *jsonScanner) digits(start int) int {
	at := start
	for s.peek(at)-'0' <= 9 {
		at++
	}
	if at == start {
		return invalid
	}
	return at
}

type jsonFormat struct{}

func (f jsonFormat) Value(b *Builder, scalar string) goja.Value {
	switch scalar[0] {
	case '"':
		return b.VM.ToValue(f.Key(scalar))
	case 't', 'f':
		return b.VM.ToValue(scalar[0] == 't')
	case 'n':
		return goja.Null()
	default:
		n, _ := strconv.ParseFloat(scalar, 64) // out of range is infinite, as in JavaScript
		return b.VM.ToValue(n)
	}
}

func (jsonFormat) Key(quoted string) (text string) {
	_ = json.Unmarshal([]byte(quoted), &text) // the scanner has checked it
	return text
}
