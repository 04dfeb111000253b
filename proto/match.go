package proto

import "fmt"

const (
	maxMatchSeconds = 3600
	maxMatchCoins   = 100
)

// Settings are what the host of a match chooses.
type Settings struct {
	Seconds uint16
	Coins   uint8
}

// Validate reports why a server would refuse s.
func (s Settings) Validate() error {
	switch {
	case s.Seconds < 1 || s.Seconds > maxMatchSeconds:
		return fmt.Errorf("a match lasts 1 to %d seconds, not %d", maxMatchSeconds, s.Seconds)
	case s.Coins < 1 || s.Coins > maxMatchCoins:
		return fmt.Errorf("a match has 1 to %d coins, not %d", maxMatchCoins, s.Coins)
	}
	return nil
}

func (w *writer) settings(s Settings) {
	w.u16(s.Seconds)
	w.u8(s.Coins)
}

func (r *reader) settings() Settings { return Settings{Seconds: r.u16(), Coins: r.u8()} }

// Configure is the host's choice for the next match.
type Configure struct{ Settings Settings }

// Append adds m's frame to dst.
func (m Configure) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeConfigure)
	w.settings(m.Settings)
	return w.finish()
}

// Decode reads a Configure's body. Settings that are not valid are no error: the server answers Refused.
func (m *Configure) Decode(body []byte) error {
	r := reader{rest: body}
	m.Settings = r.settings()
	return r.finish("Configure")
}

// Start is the host's request to begin the match.
type Start struct{}

// Append adds the frame to dst.
func (Start) Append(dst []byte) []byte { return appendRaw(dst, TypeStart, nil) }

// Decode checks that the body is empty.
func (*Start) Decode(body []byte) error { return decodeEmpty(body, "Start") }

// Member is one seat of a match's room.
type Member struct {
	ID        uint16
	Connected bool // false while the seat is held
	Name      string
}

// Lobby describes a match's room. It is sent whenever any of it changes, also during play.
type Lobby struct {
	Playing  bool   // whether States are being sent
	LastTick uint32 // the tick at which the time is up; 0 unless Playing
	Host     uint16 // 0 while nobody is connected
	Settings Settings
	Members  []Member // in order of joining
}

// Append adds m's frame to dst.
func (m Lobby) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeLobby)
	w.flag(m.Playing)
	w.u32(m.LastTick)
	w.u16(m.Host)
	w.settings(m.Settings)
	w.u16(uint16(len(m.Members)))
	for _, member := range m.Members {
		w.u16(member.ID)
		w.flag(member.Connected)
		w.str(member.Name)
	}
	return w.finish()
}

// Decode reads a Lobby's body.
func (m *Lobby) Decode(body []byte) error {
	r := reader{rest: body}
	*m = Lobby{Playing: r.flag(), LastTick: r.u32(), Host: r.u16(), Settings: r.settings()}
	m.Members = list(&r, func() Member { return Member{ID: r.u16(), Connected: r.flag(), Name: r.str()} })
	return r.finish("Lobby")
}

// Standing is one player's result.
type Standing struct {
	ID, Score uint16
	Name      string
}

// Results ends a match.
type Results struct {
	Match     uint32     // the id under which it is safely stored; 0 if it is not
	Standings []Standing // the best first
}

// Append adds m's frame to dst.
func (m Results) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeResults)
	w.u32(m.Match)
	w.u16(uint16(len(m.Standings)))
	for _, s := range m.Standings {
		w.u16(s.ID)
		w.u16(s.Score)
		w.str(s.Name)
	}
	return w.finish()
}

// Decode reads a Results' body.
func (m *Results) Decode(body []byte) error {
	r := reader{rest: body}
	m.Match = r.u32()
	m.Standings = list(&r, func() Standing { return Standing{ID: r.u16(), Score: r.u16(), Name: r.str()} })
	return r.finish("Results")
}
