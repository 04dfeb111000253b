package record

import (
	"encoding/binary"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

// AppendEvent adds e's kind (u8), its player (u16), a length (uvarint) and that much detail.
// Stored matches have this form, so it must not change. Nodes are sent the same.
func AppendEvent(dst []byte, e game.Event) []byte {
	dst = append(dst, byte(e.Kind))
	dst = binary.BigEndian.AppendUint16(dst, e.Player)
	switch e.Kind {
	case game.Joined:
		dst = binary.AppendUvarint(dst, uint64(len(e.Name)))
		return append(dst, e.Name...)
	case game.Left:
		return append(dst, 1, byte(e.Reason))
	case game.Pressed:
		return append(dst, 1, byte(e.Keys))
	case game.Sent:
		dst = binary.AppendUvarint(dst, uint64(1+len(e.Message.Body)))
		dst = append(dst, byte(e.Message.Type))
		return append(dst, e.Message.Body...)
	default:
		return append(dst, 0)
	}
}

// CutEvent reads the event that data starts with. A message's body stays part of data.
func CutEvent(data []byte) (e game.Event, rest []byte, ok bool) {
	const head = 3
	length, n := binary.Uvarint(data[min(head, len(data)):])
	if n <= 0 || length > uint64(len(data)-head-n) {
		return e, nil, false
	}
	e = game.Event{Kind: game.Kind(data[0]), Player: binary.BigEndian.Uint16(data[1:])}
	data = data[head+n:]
	detail := data[:length:length]
	switch {
	case len(detail) == 0:
	case e.Kind == game.Joined:
		e.Name = string(detail)
	case e.Kind == game.Left:
		e.Reason = proto.Reason(detail[0])
	case e.Kind == game.Pressed:
		e.Keys = proto.Keys(detail[0])
	case e.Kind == game.Sent:
		e.Message = proto.Frame{Type: proto.Type(detail[0]), Body: detail[1:]}
	}
	return e, data[length:], true
}
