// Package record is what is kept of a match: enough to list it and to play it again.
package record

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

// MaxEventBytes bounds a match's log. It holds an hour of 20 players who change keys at 60 Hz.
const MaxEventBytes = 32 << 20

// Match is one finished match.
type Match struct {
	ID        uint32
	Game      string
	Room      string
	Ended     time.Time
	Setup     game.Setup
	Steps     int
	Standings []proto.Standing
	// Events holds each event as: the steps since the previous event (uvarint),
	// its kind (u8), its player (u16), a length (uvarint) and that much detail.
	Events []byte

	lastEventStep int
}

// AddStep logs the events of the next step. Once over MaxEventBytes, the log stops growing.
func (m *Match) AddStep(events []game.Event) {
	m.Steps++
	for _, e := range events {
		if len(m.Events) > MaxEventBytes {
			return
		}
		m.Events = binary.AppendUvarint(m.Events, uint64(m.Steps-m.lastEventStep))
		m.Events = binary.BigEndian.AppendUint16(append(m.Events, byte(e.Kind)), e.Player)
		m.Events = appendDetail(m.Events, e)
		m.lastEventStep = m.Steps
	}
}

func appendDetail(dst []byte, e game.Event) []byte {
	switch e.Kind {
	case game.Joined:
		return append(binary.AppendUvarint(dst, uint64(len(e.Name))), e.Name...)
	case game.Left:
		return append(dst, 1, byte(e.Reason))
	case game.Pressed:
		return append(dst, 1, byte(e.Keys))
	case game.Sent:
		dst = binary.AppendUvarint(dst, uint64(1+len(e.Message.Body)))
		return append(append(dst, byte(e.Message.Type)), e.Message.Body...)
	default:
		return append(dst, 0)
	}
}

var errDamaged = errors.New("its log of events is damaged")

// EachStep calls step with the events of each step in turn, and stops at an error.
func (m *Match) EachStep(step func([]game.Event) error) error {
	var events []game.Event
	rest, last := m.Events, 0
	for current := 1; current <= m.Steps; current++ {
		for events = events[:0]; len(rest) > 0; last = current {
			wait, n := binary.Uvarint(rest)
			if wait != uint64(current-last) {
				break
			}
			e, size := readEvent(rest[max(n, 0):])
			if n <= 0 || size == 0 {
				return errDamaged
			}
			events, rest = append(events, e), rest[n+size:]
		}
		if err := step(events); err != nil {
			return err
		}
	}
	if len(rest) > 0 {
		return errDamaged
	}
	return nil
}

// readEvent returns the event that starts data and its size, which is 0 if it is damaged.
func readEvent(data []byte) (game.Event, int) {
	const head = 3
	length, n := binary.Uvarint(data[min(head, len(data)):])
	if n <= 0 || length > uint64(len(data)-head-n) {
		return game.Event{}, 0
	}
	e := game.Event{Kind: game.Kind(data[0]), Player: binary.BigEndian.Uint16(data[1:])}
	switch detail := data[head+n:][:length]; {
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
	return e, head + n + int(length)
}

// Names remembers who joined a match under which id.
type Names map[uint16]string

// Learn notes the names in events.
func (n Names) Learn(events []game.Event) {
	for _, e := range events {
		if e.Kind == game.Joined {
			n[e.Player] = e.Name
		}
	}
}

// Rank gives the standings of those players who joined: the best first, then by id.
func (n Names) Rank(players []proto.Player) (standings []proto.Standing) {
	for _, p := range players {
		if name, joined := n[p.ID]; joined {
			standings = append(standings, proto.Standing{ID: p.ID, Score: p.Score, Name: name})
		}
	}
	slices.SortFunc(standings, func(a, b proto.Standing) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID))
	})
	return standings[:min(len(standings), MaxPlayers)]
}

// MaxPlayers is the most seats of a match, so that a list of the longest names fits a frame.
const MaxPlayers = 256
