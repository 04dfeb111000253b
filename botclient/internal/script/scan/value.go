package scan

import "math"

// Kind says what a Value or a Token is.
type Kind uint8

// The kinds.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Binary
	Extension // of MessagePack
	Array
	Object
	Encoded // a token that Document.Value has to decode
)

// Value is a scalar of any format, or the kind of something larger.
type Value struct {
	Kind Kind
	// Exact says that a Number was encoded as an integer, and that Int holds it. One from 2^63 up is negative there.
	Exact bool
	// Unset marks the default of a protobuf field that is optional or in a oneof, where the message does not set it.
	Unset bool
	Int   int64   // also 1 for true, and an Extension's type
	Float float64 // every Number, rounded as JavaScript would
	Text  string  // of a String, or the bytes of a Binary or an Extension. It may be part of the message.
}

// Int returns an exact Number.
func Int(n int64) Value { return Value{Kind: Number, Exact: true, Int: n, Float: float64(n)} }

// Uint returns an exact Number.
func Uint(n uint64) Value { return Value{Kind: Number, Exact: true, Int: int64(n), Float: float64(n)} }

// Float returns a Number that may have been rounded.
func Float(n float64) Value { return Value{Kind: Number, Float: n} }

// Text returns a String.
func Text(text string) Value { return Value{Kind: String, Text: text} }

// Truth returns a Bool.
func Truth(truth bool) Value {
	if truth {
		return Value{Kind: Bool, Int: 1}
	}
	return Value{Kind: Bool}
}

// Present reports whether the message gives a value other than null.
func (v Value) Present() bool { return v.Kind != Absent && v.Kind != Null && !v.Unset }

// Whole returns a Number that is exact, or is a whole float up to 2^53.
func (v Value) Whole() (n int64, ok bool) {
	if v.Exact {
		return v.Int, true
	}
	return int64(v.Float), v.Kind == Number && v.Float == math.Trunc(v.Float) && math.Abs(v.Float) <= 1<<53
}

// Equal is JavaScript's === for null, booleans, numbers and strings. Nothing else is equal to anything.
// Numbers are rounded unless both are exact, so an id that JSON.parse has rounded still matches.
func (v Value) Equal(other Value) bool {
	if v.Kind != other.Kind {
		return false
	}
	switch v.Kind {
	case Null, Bool:
		return v.Int == other.Int
	case Number:
		return v.Float == other.Float && (!v.Exact || !other.Exact || v.Int == other.Int)
	case String:
		return v.Text == other.Text
	default:
		return false
	}
}
