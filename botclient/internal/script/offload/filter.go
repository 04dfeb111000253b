// Package offload holds the rules of bot.offload: which messages are states and inputs, where their numbers are, and when the script runs.
// It knows no JavaScript and no connection.
package offload

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/arena/arena/botclient/internal/script/field"
	"github.com/arena/arena/botclient/internal/script/scan"
)

// Path is a field's path, with the way that the script wrote it. The zero Path is one that the script did not give.
type Path struct {
	Steps field.Path
	Text  string
}

// Given reports whether the script gave this path.
func (p *Path) Given() bool { return p.Steps != nil }

// Condition is one entry of where.
type Condition struct {
	field.Condition
	Text string // its path, as the script wrote it
}

// Filter picks out one kind of message.
type Filter struct {
	Prefix string
	Codec  field.Codec
	Binary bool // the codec's decoder refuses a text message
	Where  []Condition
}

// Miss says why a message is not of the kind that a rule is for. The zero Miss is a message that is.
type Miss struct {
	stage stage
	err   error  // of the codec
	name  string // of the codec, or the path that failed
}

// stage is how far a message got.
type stage uint8

const (
	matched stage = iota
	overHTTP
	wrongPrefix
	isText
	malformed
	conditionFailed
	numberMissing
)

// OverHTTP is the Miss of an HTTP response, to which no rule applies.
var OverHTTP = Miss{stage: overHTTP}

// Matched reports whether nothing was amiss.
func (m Miss) Matched() bool { return m.stage == matched }

// closer returns the miss that came closer to a match, which says most about a wrong rule.
func (m Miss) closer(other Miss) Miss {
	if other.stage > m.stage {
		return other
	}
	return m
}

// String completes a sentence that begins with the message.
func (m Miss) String() string {
	switch m.stage {
	case overHTTP:
		return "came over HTTP, which bot.offload does not read: call bot.ticked for those"
	case wrongPrefix:
		return "does not start with the prefix"
	case isText:
		return "is text, and " + m.name + " needs bytes"
	case malformed:
		return fmt.Sprintf("is not valid %s: %s", m.name, m.err)
	case conditionFailed:
		return "does not have the value that where asks for at " + m.name
	case numberMissing:
		return "has no number at " + m.name
	default:
		return "matches"
	}
}

// match leaves the codec on the message's value.
func (f *Filter) match(message []byte, text bool) Miss {
	if !strings.HasPrefix(scan.View(message), f.Prefix) {
		return Miss{stage: wrongPrefix}
	}
	if text && f.Binary {
		return Miss{stage: isText, name: f.Codec.Name()}
	}
	if err := f.Codec.Read(message[len(f.Prefix):]); err != nil {
		return Miss{stage: malformed, name: f.Codec.Name(), err: err}
	}
	for i := range f.Where {
		if c := &f.Where[i]; !c.Accepts(f.Codec.Get(c.Path)) {
			return Miss{stage: conditionFailed, name: c.Text}
		}
	}
	return Miss{}
}

// describe names a value. It shows no string, which could be a secret.
func describe(v scan.Value) string {
	switch v.Kind {
	case scan.Number:
		return strconv.FormatFloat(v.Float, 'g', 16, 64)
	case scan.Bool:
		return strconv.FormatBool(v.Int != 0)
	case scan.String:
		return "a string"
	case scan.Array:
		return "a list"
	case scan.Binary:
		return "bytes"
	default:
		return "an object"
	}
}
