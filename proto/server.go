package proto

import "fmt"

// Welcome grants a seat. It is the server's first frame, unless that is Close.
type Welcome struct {
	ID            uint16 // unique in the room
	TickRate      uint8
	Width, Height uint16
	Room          string
	ResumeToken   string
}

// Append adds m's frame to dst.
func (m Welcome) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeWelcome)
	w.u16(m.ID)
	w.u8(m.TickRate)
	w.u16(m.Width)
	w.u16(m.Height)
	w.str(m.Room)
	w.str(m.ResumeToken)
	return w.finish()
}

// Decode reads a Welcome's body.
func (m *Welcome) Decode(body []byte) error {
	r := reader{rest: body}
	*m = Welcome{ID: r.u16(), TickRate: r.u8(), Width: r.u16(), Height: r.u16(), Room: r.str(), ResumeToken: r.str()}
	return r.finish("Welcome")
}

// PlayerLeft tells a room that one of its players has gone.
type PlayerLeft struct {
	ID     uint16
	Reason Reason
}

// Append adds m's frame to dst.
func (m PlayerLeft) Append(dst []byte) []byte {
	w := beginFrame(dst, TypePlayerLeft)
	w.u16(m.ID)
	w.u8(uint8(m.Reason))
	return w.finish()
}

// Decode reads a PlayerLeft's body.
func (m *PlayerLeft) Decode(body []byte) error {
	r := reader{rest: body}
	*m = PlayerLeft{ID: r.u16(), Reason: Reason(r.u8())}
	return r.finish("PlayerLeft")
}

// Close is the server's last frame. It is also the error for a connection that ended with it.
type Close struct {
	Reason Reason
	Text   string // for people; Append cuts it to 255 bytes
}

// Append adds m's frame to dst.
func (m Close) Append(dst []byte) []byte {
	w := beginFrame(dst, TypeClose)
	w.u8(uint8(m.Reason))
	w.str(m.Text)
	return w.finish()
}

// Decode reads a Close's body.
func (m *Close) Decode(body []byte) error {
	r := reader{rest: body}
	*m = Close{Reason: Reason(r.u8()), Text: r.str()}
	return r.finish("Close")
}

// Error quotes the text, which comes from the other end of a socket.
func (m Close) Error() string { return fmt.Sprintf("Close(%s) %q", m.Reason, m.Text) }

// Reason says why a player left or a connection was closed.
type Reason uint8

// The reasons, in the order of their numbers on the wire.
const (
	ReasonLeft Reason = iota
	ReasonMalformed
	ReasonVersion
	ReasonCapacity
	ReasonIdle
	ReasonSlow
	ReasonFlood
	ReasonShutdown
	ReasonDenied
	ReasonUnknownGame
	ReasonReplaced
	ReasonRoomFailed
)

var reasonNames = [...]string{
	"left", "malformed", "version", "capacity", "idle", "slow",
	"flood", "shutdown", "denied", "unknown game", "replaced", "room failed",
}

func (r Reason) String() string {
	if int(r) < len(reasonNames) {
		return reasonNames[r]
	}
	return fmt.Sprintf("reason %d", uint8(r))
}
