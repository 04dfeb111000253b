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

// MaxEventBytes bounds a match's log.
const MaxEventBytes = 32 << 20

// MaxEventOverhead is the most that the log needs for an event besides its detail, in a match of up to an hour.
const MaxEventOverhead = 8

// Match is one finished match.
type Match struct {
	ID        uint32
	Game      string
	Room      string
	Ended     time.Time
	Setup     game.Setup
	Steps     int
	Standings []proto.Standing
	// Events holds each event as the steps since the previous one (uvarint), and then what AppendEvent writes.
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
		m.Events = AppendEvent(m.Events, e)
		m.lastEventStep = m.Steps
	}
}

var errDamaged = errors.New("its log of events is damaged")

// EachStep calls step with the events of each step in turn, and stops at an error.
func (m *Match) EachStep(step func([]game.Event) error) error {
	var events []game.Event
	rest, last := m.Events, 0
	for current := 1; current <= m.Steps; current++ {
		events = events[:0]
		for ; len(rest) > 0; last = current {
			wait, n := binary.Uvarint(rest)
			if wait != uint64(current-last) {
				break
			}
			e, after, ok := CutEvent(rest[max(n, 0):])
			if n <= 0 || !ok {
				return errDamaged
			}
			events, rest = append(events, e), after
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
