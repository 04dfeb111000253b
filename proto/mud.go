package proto

import "fmt"

// Place is one of the MUD's nine places, numbered row by row in a 3×3 grid.
type Place uint8

// TownSquare is the middle of the map, where everyone starts.
const TownSquare Place = 4

const mapSide = 3

var placeNames = [mapSide * mapSide]string{
	"Forest Path", "Hilltop", "Abandoned Tower",
	"Dark Forest", "Town Square", "Temple Courtyard",
	"Riverbank", "Old Bridge", "Graveyard",
}

func (p Place) String() string {
	if int(p) < len(placeNames) {
		return placeNames[p]
	}
	return fmt.Sprintf("place %d", uint8(p))
}

// Exits returns the places beside, above and below p, in ascending order.
func (p Place) Exits() (exits []Place) {
	for to := range Place(len(placeNames)) {
		rows, columns := int(to/mapSide)-int(p/mapSide), int(to%mapSide)-int(p%mapSide)
		if rows*rows+columns*columns == 1 && int(p) < len(placeNames) {
			exits = append(exits, to)
		}
	}
	return exits
}

// Move asks to walk to a neighbouring place. The answer is Moved or Refused.
type Move struct{ To Place }

// Append adds m's frame to dst.
func (m Move) Append(dst []byte) []byte { return appendRaw(dst, TypeMove, []byte{byte(m.To)}) }

// Decode reads a Move's body.
func (m *Move) Decode(body []byte) error {
	r := reader{rest: body}
	m.To = Place(r.u8())
	return r.finish("Move")
}

// Walker is one player of the MUD.
type Walker struct {
	ID    uint16
	Place Place
	Name  string
}

func (w *writer) walker(v Walker) {
	w.u16(v.ID)
	w.u8(uint8(v.Place))
	w.str(v.Name)
}

func (r *reader) walker() Walker { return Walker{ID: r.u16(), Place: Place(r.u8()), Name: r.str()} }

// Roster is the MUD's snapshot. It replaces all that the client knew.
type Roster struct{ Walkers []Walker }

// Append adds m's frame to dst.
func (m Roster) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeRoster)
	w.u16(uint16(len(m.Walkers)))
	for _, walker := range m.Walkers {
		w.walker(walker)
	}
	return w.finish()
}

// Decode reads a Roster's body.
func (m *Roster) Decode(body []byte) error {
	r := reader{rest: body}
	m.Walkers = list(&r, r.walker)
	return r.finish("Roster")
}

// Entered tells everyone in the MUD of a newcomer.
type Entered struct{ Walker Walker }

// Append adds m's frame to dst.
func (m Entered) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeEntered)
	w.walker(m.Walker)
	return w.finish()
}

// Decode reads an Entered's body.
func (m *Entered) Decode(body []byte) error {
	r := reader{rest: body}
	m.Walker = r.walker()
	return r.finish("Entered")
}

// Moved tells everyone in the MUD where a player has walked.
type Moved struct {
	ID uint16
	To Place
}

// Append adds m's frame to dst.
func (m Moved) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeMoved)
	w.u16(m.ID)
	w.u8(uint8(m.To))
	return w.finish()
}

// Decode reads a Moved's body.
func (m *Moved) Decode(body []byte) error {
	r := reader{rest: body}
	*m = Moved{ID: r.u16(), To: Place(r.u8())}
	return r.finish("Moved")
}
