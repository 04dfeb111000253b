package room

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/record"
)

// maxMessagesPerTick bounds what one seat can add to a batch.
const maxMessagesPerTick = 64

var errLeave = errors.New("the client sent Leave")

// handle acts on one frame from the client of s. An error ends the connection.
func (r *Room) handle(s *seat, f proto.Frame) error {
	switch f.Type {
	case proto.TypeInput:
		return r.handleInput(s, f.Body)
	case proto.TypeKeepAlive:
		return new(proto.KeepAlive).Decode(f.Body)
	case proto.TypeLeave:
		return cmp.Or(new(proto.Leave).Decode(f.Body), errLeave)
	case proto.TypeSubscribe:
		return r.handleSubscribe(s.client, f.Body)
	case proto.TypeConfigure:
		return r.handleConfigure(s, f.Body)
	case proto.TypeStart:
		return r.handleStart(s, f.Body)
	case proto.TypeJoin, proto.TypeResume:
		return fmt.Errorf("%w: Join or Resume comes first and once", proto.ErrMalformed)
	default:
		return r.handleGameMessage(s, f)
	}
}

func (r *Room) handleInput(s *seat, body []byte) error {
	var m proto.Input
	if err := m.Decode(body); err != nil {
		return err
	}
	switch {
	case r.game.EventDriven:
		r.refuse(s, proto.TypeInput, r.game.Name+" takes no Input: send KeepAlive to stay")
	case m.Seq > s.client.seq && m.Keys.Valid():
		s.client.seq, s.keys = m.Seq, m.Keys
	}
	return nil
}

func (r *Room) handleSubscribe(c *client, body []byte) error {
	var m proto.Subscribe
	if err := m.Decode(body); err != nil {
		return err
	}
	c.view.SetDeltas(m.Deltas)
	if m.Names && !c.wantsNames {
		c.lastNamed, r.pacer.namesDue = 0, true
	}
	c.wantsNames = m.Names
	return nil
}

func (r *Room) handleGameMessage(s *seat, f proto.Frame) error {
	check, known := r.config.GameMessages[f.Type]
	if !known {
		return fmt.Errorf("%w: no client message has type %#02x", proto.ErrMalformed, uint8(f.Type))
	}
	if err := check(f.Body); err != nil {
		return err
	}
	switch {
	case !slices.Contains(r.game.Takes, f.Type):
		r.refuse(s, f.Type, r.game.Name+" does not take this message")
	case !r.hasGame():
		r.refuse(s, f.Type, "the match has not started")
	case s.messages == maxMessagesPerTick:
		r.refuse(s, f.Type, fmt.Sprintf("a game takes at most %d messages a tick from one player", maxMessagesPerTick))
	case s.queued:
		r.refuse(s, f.Type, "many players are entering this game: try again in a moment")
	case !r.pacer.spend(&s.log, record.MaxEventOverhead+1+len(f.Body)):
		r.refuse(s, f.Type, "this player has used its share of the match's log: send less")
	default:
		s.messages++
		r.addEvent(game.Event{Kind: game.Sent, Player: s.id, Message: proto.Frame{Type: f.Type, Body: bytes.Clone(f.Body)}})
	}
	return nil
}

func (r *Room) refuse(s *seat, t proto.Type, why string) {
	r.config.Monitor.Refused(t)
	s.client.send(proto.Refused{Type: t, Text: why})
}
