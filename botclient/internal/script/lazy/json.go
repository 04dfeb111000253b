package lazy

import (
	"errors"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/scan"
)

// ScanJSON reports whether text is JSON that is nested no deeper than scan.MaxDepth.
func ScanJSON(text string) (*Document, bool) {
	var scanned scan.Document
	if rest, err := scanned.ScanJSON(text); err != nil || rest != "" {
		return nil, false
	}
	return NewDocument(&scanned, jsonFormat{}), true
}

// ReplaceJSONParse makes JSON.parse lazy. Revivers and bad input still go to goja's own, so its errors stay the same.
func (b *Builder) ReplaceJSONParse() {
	holder := b.VM.Get("JSON").ToObject(b.VM)
	eager := builtIn(holder, "parse")
	var scanned scan.Document
	parse := b.VM.ToValue(func(call goja.FunctionCall) goja.Value {
		text := call.Argument(0)
		if !goja.IsString(text) {
			return eager(call)
		}
		rest, err := scanned.ScanJSON(text.String())
		switch {
		case errors.Is(err, scan.ErrTooDeep): // goja's parser has no limit, and would overflow the stack
			panic(b.VM.NewTypeError("the JSON is nested over %d deep", scan.MaxDepth))
		case err == nil && rest == "" && goja.IsUndefined(call.Argument(1)):
			return NewDocument(&scanned, jsonFormat{}).Value(b)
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

// Value makes no BigInt, as JSON.parse makes none.
func (jsonFormat) Value(b *Builder, scalar scan.Value) goja.Value {
	scalar.Exact = false
	return b.Scalar(scalar)
}

func (jsonFormat) Key(scalar scan.Value) string { return scalar.Text }
