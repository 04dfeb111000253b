package proto

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNameCharacters = 32

// Join asks for a seat. It is a client's first frame.
type Join struct {
	Name  string
	Room  string // empty for any open coin room, otherwise NAME or GAME/NAME
	Token string // for authentication; may be empty
}

// Validate reports why a server would refuse m as malformed.
func (m Join) Validate() error {
	characters := utf8.RuneCountInString(m.Name)
	switch {
	case !utf8.ValidString(m.Name) || !utf8.ValidString(m.Room) || !utf8.ValidString(m.Token):
		return errors.New("the name, room and token must be UTF-8")
	case characters < 1 || characters > maxNameCharacters:
		return fmt.Errorf("a name needs 1 to %d characters, not %d", maxNameCharacters, characters)
	case strings.ContainsFunc(m.Name+m.Room, unicode.IsControl):
		return errors.New("a name or room must have no control characters")
	case len(m.Room) > maxStringBytes || len(m.Token) > maxStringBytes:
		return fmt.Errorf("a room or token has at most %d bytes", maxStringBytes)
	}
	return nil
}

// Append adds m's frame to dst.
func (m Join) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeJoin)
	w.u8(Version)
	w.str(m.Name)
	w.str(m.Room)
	w.str(m.Token)
	return w.finish()
}

// Decode reads and validates a Join's body. Another version is ErrVersion, whatever follows it.
func (m *Join) Decode(body []byte) error {
	r, err := readVersion(body)
	if err != nil {
		return err
	}
	*m = Join{Name: r.str(), Room: r.str(), Token: r.str()}
	if err := r.finish("Join"); err != nil {
		return err
	}
	if err := m.Validate(); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return nil
}

// readVersion checks the version that begins a Join or a Resume, and returns a reader of the rest.
func readVersion(body []byte) (reader, error) {
	r := reader{rest: body}
	if version := r.u8(); version != Version && len(body) > 0 {
		return r, fmt.Errorf("%w %d: use version %d", ErrVersion, version, Version)
	}
	return r, nil
}

// Keys is the set of direction keys that a player holds.
type Keys uint8

// The keys. Opposite ones cancel.
const (
	Up Keys = 1 << iota
	Down
	Left
	Right
)

// Valid reports whether k has no bit besides the four keys.
func (k Keys) Valid() bool { return k <= Up|Down|Left|Right }

// Input says which keys are held from now on.
type Input struct {
	Seq  uint32 // starts at 1 and grows
	Keys Keys
}

// Append adds m's frame to dst.
func (m Input) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeInput)
	w.u32(m.Seq)
	w.u8(uint8(m.Keys))
	return w.finish()
}

// Decode reads an Input's body. Keys that are not valid are no error: the server ignores such an Input.
func (m *Input) Decode(body []byte) error {
	r := reader{rest: body}
	*m = Input{Seq: r.u32(), Keys: Keys(r.u8())}
	return r.finish("Input")
}
