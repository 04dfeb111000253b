package proto

// Resume takes a held seat back. It stands in place of Join.
type Resume struct {
	Token string // from the seat's Welcome
}

// Append adds m's frame to dst.
func (m Resume) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeResume)
	w.u8(Version)
	w.str(m.Token)
	return w.finish()
}

// Decode reads a Resume's body. Another version is ErrVersion, whatever follows it.
func (m *Resume) Decode(body []byte) error {
	r, err := readVersion(body)
	if err != nil {
		return err
	}
	m.Token = r.str()
	return r.finish("Resume")
}

// Leave gives a seat up at once. Closing the connection would leave a match's seat held.
type Leave struct{}

// Append adds the frame to dst.
func (Leave) Append(dst []byte) []byte { return appendRaw(dst, TypeLeave, nil) }

// Decode checks that the body is empty.
func (*Leave) Decode(body []byte) error { return decodeEmpty(body, "Leave") }

// KeepAlive keeps a client that has nothing to say from being closed as idle.
type KeepAlive struct{}

// Append adds the frame to dst.
func (KeepAlive) Append(dst []byte) []byte { return appendRaw(dst, TypeKeepAlive, nil) }

// Decode checks that the body is empty.
func (*KeepAlive) Decode(body []byte) error { return decodeEmpty(body, "KeepAlive") }

// Subscribe chooses what this connection is sent from now on.
type Subscribe struct {
	Deltas bool // one more State, then a Delta in place of each
	Names  bool // a Named for each player in the room, and for each who joins
}

// Append adds m's frame to dst.
func (m Subscribe) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeSubscribe)
	w.flag(m.Deltas)
	w.flag(m.Names)
	return w.finish()
}

// Decode reads a Subscribe's body.
func (m *Subscribe) Decode(body []byte) error {
	r := reader{rest: body}
	*m = Subscribe{Deltas: r.flag(), Names: r.flag()}
	return r.finish("Subscribe")
}

// Named gives the name behind a player's id.
type Named struct {
	ID   uint16
	Name string
}

// Append adds m's frame to dst.
func (m Named) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeNamed)
	w.u16(m.ID)
	w.str(m.Name)
	return w.finish()
}

// Decode reads a Named's body.
func (m *Named) Decode(body []byte) error {
	r := reader{rest: body}
	*m = Named{ID: r.u16(), Name: r.str()}
	return r.finish("Named")
}

// Refused answers a well-formed message that had no effect. The connection stays open.
type Refused struct {
	Type Type   // of the message
	Text string // for people
}

// Append adds m's frame to dst.
func (m Refused) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeRefused)
	w.u8(uint8(m.Type))
	w.str(m.Text)
	return w.finish()
}

// Decode reads a Refused's body.
func (m *Refused) Decode(body []byte) error {
	r := reader{rest: body}
	*m = Refused{Type: Type(r.u8()), Text: r.str()}
	return r.finish("Refused")
}

// Missed tells a client of an event-driven game that it fell behind. A snapshot follows.
type Missed struct {
	Count uint32 // the messages that it was not sent
}

// Append adds m's frame to dst.
func (m Missed) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeMissed)
	w.u32(m.Count)
	return w.finish()
}

// Decode reads a Missed's body.
func (m *Missed) Decode(body []byte) error {
	r := reader{rest: body}
	m.Count = r.u32()
	return r.finish("Missed")
}

// Padding means nothing. It fills the buffers of a client that seems not to be reading.
type Padding struct{ Size int }

// Append adds m's frame to dst.
func (m Padding) Append(dst []byte) []byte {
	w := beginFrame(dst, TypePadding)
	for range m.Size {
		w.u8(0)
	}
	return w.finish()
}

// Decode notes the size of a Padding's body.
func (m *Padding) Decode(body []byte) error {
	m.Size = len(body)
	return nil
}

// Command is a client's message to a game of your own, in that game's format.
type Command []byte

// Append adds m's frame to dst.
func (m Command) Append(dst []byte) []byte { return appendRaw(dst, TypeCommand, m) }

// Decode copies a Command's body.
func (m *Command) Decode(body []byte) error {
	*m = append((*m)[:0], body...)
	return nil
}

// Notice is a message from a game of your own, in that game's format.
type Notice []byte

// Append adds m's frame to dst.
func (m Notice) Append(dst []byte) []byte { return appendRaw(dst, TypeNotice, m) }

// Decode copies a Notice's body.
func (m *Notice) Decode(body []byte) error {
	*m = append((*m)[:0], body...)
	return nil
}
