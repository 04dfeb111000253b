package lazy

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

// ReplaceJSONParse makes JSON.parse lazy. Revivers and bad input still go to goja's own, so its errors stay the same.
func (b *Builder) ReplaceJSONParse() {
	holder := b.VM.Get("JSON").ToObject(b.VM)
	eager := builtIn(holder, "parse")
	var index Index
	parse := b.VM.ToValue(func(call goja.FunctionCall) goja.Value {
		text := call.Argument(0)
		if !goja.IsString(text) {
			return eager(call)
		}
		document, ok := scanJSON(&index, text.String())
		switch {
		case index.tooDeep: // goja's parser has no limit, and would overflow the stack
			panic(b.VM.NewTypeError("the JSON is nested over %d deep", MaxDepth))
		case ok && goja.IsUndefined(call.Argument(1)):
			return document.Value(b)
		default:
			return eager(call)
		}
	}).ToObject(b.VM)
	// These properties are all configurable or writable, so none of this fails.
	_ = parse.DefineDataProperty("name", b.VM.ToValue("parse"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	_ = parse.DefineDataProperty("length", b.VM.ToValue(2), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	_ = holder.Set("parse", parse)
}

type jsonFormat struct{}

func (jsonFormat) Next(text string, from uint32) (token Token, end uint32) {
	at := skipSpace(text, int(from))
	if text[at] == ',' || text[at] == ':' {
		at = skipSpace(text, at+1)
	}
	switch text[at] {
	case '[':
		return Token{Kind: Array}, 0
	case '{':
		return Token{Kind: Object}, 0
	}
	start, end := uint32(at), uint32(skipValue(nil, text, at, 0))
	if text[at] == '"' && strings.IndexByte(text[start:end], '\\') < 0 {
		return Token{Kind: Text, Start: start + 1, End: end - 1}, end
	}
	return Token{Kind: Scalar, Start: start, End: end}, end
}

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
