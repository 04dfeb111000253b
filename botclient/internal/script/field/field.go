// Package field reads or rewrites one field of an encoded message, without decoding the others and without allocating.
// The exception is a JSON string with an escape in it, which is copied if a path has to compare it.
package field

import (
	"strconv"
	"strings"

	"github.com/arena/arena/botclient/internal/script/scan"
)

// Codec works on one message at a time, so each goroutine needs its own.
type Codec interface {
	// Name is the format's, for messages.
	Name() string
	// Resolve prepares a path for Get and Set, or says why no message can have a value there.
	Resolve(Path) error
	// Read checks a whole message, as the script's decoder would. Get and Set then work on it, while it does not change.
	Read(message []byte) error
	// Get returns the value that the script's decoder would give.
	Get(Path) scan.Value
	// Set appends the message to out, with n in place of the number at the path. It fails if the message holds none there.
	Set(out []byte, path Path, n int64) (_ []byte, ok bool)
}

// Path leads from a message to one of its values.
type Path []Step

// Step is a key, a position in a list, or a search of a list.
type Step struct {
	key     string
	literal scan.Value  // the key as an integer or a boolean, if it spells one
	where   []Condition // nil unless it is a search

	resolved resolvedField // by a protobuf Codec
	layout   layout        // by the Codec of Bytes
}

// Condition holds if there is a certain value at a path.
type Condition struct {
	Path Path
	Want scan.Value
}

// Key returns the step to an object's property or, for digits, to a list's element.
func Key(key string) Step {
	step := Step{key: key}
	if n, err := strconv.ParseInt(key, 10, 64); err == nil && strconv.FormatInt(n, 10) == key {
		step.literal = scan.Int(n)
	} else if n, err := strconv.ParseUint(key, 10, 64); err == nil && strconv.FormatUint(n, 10) == key {
		step.literal = scan.Uint(n)
	} else if key == "true" || key == "false" {
		step.literal = scan.Truth(key == "true")
	}
	return step
}

// Search returns the step to the first element of a list that meets all the conditions, of which there must be some.
func Search(where []Condition) Step { return Step{where: where} }

// Split reads keys and list positions that are joined by dots.
func Split(dotted string) (path Path) {
	for key := range strings.SplitSeq(dotted, ".") {
		path = append(path, Key(key))
	}
	return path
}

// names reports whether the step is to the property with this key.
func (s *Step) names(key scan.Value) bool {
	if key.Kind == scan.String {
		return s.namesText(key.Text)
	}
	return key.Equal(s.literal)
}

func (s *Step) namesText(key string) bool { return key == s.key && s.where == nil }

// position returns the step's place in a list of the given length.
func (s *Step) position(length int) (i int, ok bool) {
	return int(s.literal.Int), s.literal.Exact && s.literal.Int >= 0 && s.literal.Int < int64(length)
}

// Accepts reports whether the value at the condition's path meets it. A wanted null also accepts a field that is not set.
func (c *Condition) Accepts(v scan.Value) bool {
	return v.Equal(c.Want) || (c.Want.Kind == scan.Null && !v.Present())
}
