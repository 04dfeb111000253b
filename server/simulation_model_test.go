package server_test

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/arena/arena/proto"
)

// model is what a simulated client knows. It checks each frame against PROTOCOL.md and the validator's record.
type model struct {
	s      *simulation
	number int
	record *connection

	allowedCloses []proto.Reason // the reasons for which the server may close it
	garbled       bool
	resumes       proto.Welcome
	seq           uint32

	welcome    proto.Welcome
	welcomedAt time.Time
	closed     *proto.Close
	lobby      proto.Lobby
	guestSince time.Time // when it began to wait for a host to start; zero if it is not waiting
	state      proto.State
	step       *stepOutput // the one that the latest frames tell of
	walkers    map[uint16]proto.Walker
	departed   []uint16
}

func (m *model) fail(format string, args ...any) {
	m.s.Errorf("at %v client %d, player %d of %q, %s",
		time.Since(m.s.start), m.number, m.welcome.ID, m.welcome.Room, fmt.Sprintf(format, args...))
}

func (m *model) allowClose(reasons ...proto.Reason) {
	m.allowedCloses = append(m.allowedCloses, reasons...)
}

// isSurelySeated reports whether the server has no reason to have taken a's seat.
func (a *simClient) isSurelySeated() bool {
	return a.welcome.ID != 0 && a.closed == nil && !a.gone && len(a.allowedCloses) == 0 && !a.s.games.faulted
}

// checked decodes a body, and hands the message to check.
func checked[M any, P decoder[M]](body []byte, check func(M)) error {
	var message M
	err := P(&message).Decode(body)
	if err == nil {
		check(message)
	}
	return err
}

func (m *model) take(f proto.Frame) error {
	if m.closed != nil || f.Type != proto.TypeClose && (f.Type == proto.TypeWelcome) != (m.welcome.ID == 0) {
		return fmt.Errorf("type %#x is out of order", f.Type)
	}
	if f.Type == proto.TypeWelcome {
		return checked(f.Body, m.welcomed)
	}
	m.s.note(m.number, "gets", append([]byte{byte(f.Type)}, f.Body...))
	switch f.Type {
	case proto.TypeClose:
		return checked(f.Body, m.gotClose)
	case proto.TypeNotice:
		m.checkWalkers()
		m.step = m.s.games.steps[binary.BigEndian.Uint32(f.Body)]
		return nil
	case proto.TypeState:
		return m.advance(m.state.Decode, f.Body)
	case proto.TypeDelta:
		m.s.seen["delta"]++
		return m.advance(m.state.ApplyDelta, f.Body)
	case proto.TypePlayerLeft:
		return checked(f.Body, m.playerLeft)
	case proto.TypeLobby:
		return checked(f.Body, m.lobbyChanged)
	case proto.TypeResults:
		return checked(f.Body, m.matchEnded)
	case proto.TypeMissed:
		m.s.seen["missed"]++
		m.checkWalkers()
		m.step, m.walkers = nil, nil
		return nil
	case proto.TypeRoster, proto.TypeEntered, proto.TypeMoved:
		return follow(&m.walkers, f)
	case proto.TypeRefused:
		return checked(f.Body, func(proto.Refused) { m.s.seen["refusal"]++ })
	case proto.TypePadding:
		return nil
	case proto.TypeNamed:
		return new(proto.Named).Decode(f.Body)
	}
	return fmt.Errorf("no message has type %#x", f.Type)
}

func (m *model) welcomed(w proto.Welcome) {
	m.welcome, m.welcomedAt, m.record.room = w, time.Now(), w.Room
	m.s.note(m.number, fmt.Sprintf("is player %d of %s", w.ID, w.Room), nil)
	if !m.garbled {
		refusesJoin := func(r proto.Reason) bool { return r == proto.ReasonCapacity || r == proto.ReasonDenied }
		m.allowedCloses = slices.DeleteFunc(m.allowedCloses, refusesJoin)
	}
	switch {
	case m.resumes.ID != 0:
		if m.s.seen["resume"]++; w != m.resumes {
			m.fail("resumed %+v, not %+v", w, m.resumes)
		}
	case w.ResumeToken != "":
		m.s.welcomes = append(m.s.welcomes, w)
	}
}

func (m *model) gotClose(c proto.Close) {
	m.closed = &c
	m.checkWalkers()
	if !slices.Contains(m.allowedCloses, c.Reason) && (c.Reason != proto.ReasonRoomFailed || !m.s.games.faulted) {
		m.fail("gave no cause for %v", c)
	}
}

// ended follows the last byte. Only a client that does not read, or has hung up, may go without a reason.
func (m *model) ended() {
	if m.closed == nil && !slices.Contains(m.allowedCloses, proto.ReasonSlow) && !slices.Contains(m.allowedCloses, proto.ReasonLeft) {
		m.fail("was cut off without Close")
	}
}

// advance applies a State or a Delta. Either must give just what the game showed, as far as the player sees.
func (m *model) advance(apply func([]byte) error, body []byte) error {
	tick, ack := m.state.Tick, m.state.Ack
	if err := apply(body); err != nil {
		return err
	}
	if m.step == nil {
		return errors.New("a state came before its step's messages")
	}
	got := m.state
	players, coins := m.step.seenBy(m.welcome.ID, m.s.config.ViewRadius)
	if len(players) < len(m.step.players) {
		m.s.seen["hidden player"]++
	}
	switch {
	case !slices.Equal(got.Players, players) || !slices.Equal(got.Coins, coins):
		m.fail("sees %v and %v, not %v and %v", got.Players, got.Coins, players, coins)
	case tick != 0 && got.Tick != tick+1:
		m.fail("got tick %d after %d", got.Tick, tick)
	case got.Ack < ack || got.Ack > m.seq && !m.garbled:
		m.fail("got ack %d after %d, having sent %d", got.Ack, ack, m.seq)
	case slices.ContainsFunc(players, func(p proto.Player) bool { return slices.Contains(m.departed, p.ID) }):
		m.fail("sees %v after %v have left", players, m.departed)
	case m.welcome.ResumeToken != "" && (!m.lobby.Playing || m.step.over != (got.Tick == m.lobby.LastTick)):
		m.fail("got tick %d, but its lobby is %+v", got.Tick, m.lobby)
	}
	return nil
}

func (m *model) playerLeft(p proto.PlayerLeft) {
	if p.ID == m.welcome.ID || slices.Contains(m.departed, p.ID) {
		m.fail("is told that %d has left, after %v", p.ID, m.departed)
	}
	m.departed = append(m.departed, p.ID)
	delete(m.walkers, p.ID)
}

func (m *model) lobbyChanged(l proto.Lobby) {
	m.lobby = l
	if l.Playing || l.Host == m.welcome.ID {
		m.guestSince = time.Time{}
	} else if m.guestSince.IsZero() {
		m.guestSince = time.Now()
	}
	connected := func(id uint16) bool {
		return slices.ContainsFunc(l.Members, func(p proto.Member) bool { return p.ID == id && p.Connected })
	}
	if len(l.Members) > m.s.config.RoomSize || !connected(l.Host) || !connected(m.welcome.ID) || l.Settings.Validate() != nil {
		m.fail("got the lobby %+v", l)
	}
}

func (m *model) matchEnded(r proto.Results) {
	m.s.seen["results"]++
	if earlier, told := m.s.results[r.Match]; (r.Match != 0) != (m.s.config.DB != "") || told && !slices.Equal(earlier, r.Standings) {
		m.fail("got %+v, and another was told %v", r, earlier)
	}
	if r.Match != 0 {
		m.s.results[r.Match] = r.Standings
	}
	if m.lobby.Playing || !slices.IsSortedFunc(r.Standings, func(a, b proto.Standing) int { return cmp.Compare(b.Score, a.Score) }) {
		m.fail("got %+v in the lobby %+v", r, m.lobby)
	}
	if m.step == nil || !m.step.over {
		return // it was away at the end
	}
	for _, p := range m.step.players {
		if !slices.ContainsFunc(r.Standings, func(s proto.Standing) bool { return s.ID == p.ID && s.Score == p.Score }) {
			m.fail("got %+v, but the match ended with %v", r, m.step.players)
		}
	}
}

// checkWalkers runs between two steps' frames, when a client of the MUD must know where everyone is.
func (m *model) checkWalkers() {
	if m.step == nil || m.step.walkers == nil {
		return
	}
	if m.s.seen["walk"]++; !maps.Equal(m.walkers, m.step.walkers) {
		m.fail("knows of %v, not %v", m.walkers, m.step.walkers)
	}
}

// follow applies one of the MUD's messages to walkers.
func follow(walkers *map[uint16]proto.Walker, f proto.Frame) error {
	switch {
	case f.Type == proto.TypeRoster:
		*walkers = map[uint16]proto.Walker{}
		return checked(f.Body, func(r proto.Roster) {
			for _, w := range r.Walkers {
				(*walkers)[w.ID] = w
			}
		})
	case *walkers == nil:
		return errors.New("news came before the Roster")
	case f.Type == proto.TypeEntered:
		return checked(f.Body, func(e proto.Entered) { (*walkers)[e.Walker.ID] = e.Walker })
	default:
		return checked(f.Body, func(m proto.Moved) {
			(*walkers)[m.ID] = proto.Walker{ID: m.ID, Place: m.To, Name: (*walkers)[m.ID].Name}
		})
	}
}
