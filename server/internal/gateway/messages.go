package gateway

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

// maxMessagesPerTick bounds what one seat can add to a batch.
const maxMessagesPerTick = 64

// handle acts on one frame from a seated client. An error ends the connection.
func (c *client) handle(f proto.Frame) error {
	c.heardAt = c.room.loop.awake
	if err := c.charge(); err != nil {
		return err
	}
	switch f.Type {
	case proto.TypeInput:
		return c.input(f.Body)
	case proto.TypeKeepAlive:
		return new(proto.KeepAlive).Decode(f.Body)
	case proto.TypeLeave:
		if err := new(proto.Leave).Decode(f.Body); err != nil {
			return err
		}
		return errLeft
	case proto.TypeSubscribe:
		return c.subscribe(f.Body)
	case proto.TypeConfigure, proto.TypeStart:
		return c.direct(f)
	case proto.TypeMove:
		if err := new(proto.Move).Decode(f.Body); err != nil {
			return err
		}
		c.forward(f)
		return nil
	case proto.TypeCommand:
		c.forward(f)
		return nil
	case proto.TypeJoin, proto.TypeResume:
		return fmt.Errorf("%w: Join or Resume comes first and once", proto.ErrMalformed)
	default:
		return fmt.Errorf("%w: no client message has type %#02x", proto.ErrMalformed, uint8(f.Type))
	}
}

func (c *client) input(body []byte) error {
	var m proto.Input
	switch err := m.Decode(body); {
	case err != nil:
		return err
	case c.room.game.EventDriven:
		c.refuse(proto.TypeInput, c.room.game.Name+" takes no Input: send KeepAlive to stay")
	case m.Seq > c.seq && m.Keys.Valid():
		c.seq, c.seat.keys = m.Seq, m.Keys
	}
	return nil
}

func (c *client) subscribe(body []byte) error {
	var m proto.Subscribe
	if err := m.Decode(body); err != nil {
		return err
	}
	c.view.SetDeltas(m.Deltas)
	if m.Names && !c.wantsNames {
		var frames []byte
		for _, s := range c.room.seats {
			frames = proto.Named{ID: s.id, Name: s.name}.Append(frames)
		}
		c.send(frames, len(c.room.seats))
	}
	c.wantsNames = m.Names
	return nil
}

// direct handles the host's two messages.
func (c *client) direct(f proto.Frame) (err error) {
	var configure proto.Configure
	if f.Type == proto.TypeConfigure {
		err = configure.Decode(f.Body)
	} else {
		err = new(proto.Start).Decode(f.Body)
	}
	switch m := c.room.match; {
	case err != nil:
		return err
	case m == nil:
		c.refuse(f.Type, c.room.game.Name+" has no lobby")
	case m.currentHost() != c.seat:
		c.refuse(f.Type, "only the host may do this")
	case m.stage != waiting:
		c.refuse(f.Type, "a match is under way: wait for its results")
	case f.Type == proto.TypeStart:
		m.start()
	default:
		if invalid := configure.Settings.Validate(); invalid != nil {
			c.refuse(f.Type, invalid.Error())
		} else {
			m.settings, m.changed = configure.Settings, true
		}
	}
	return nil
}

// forward passes a message on to the game.
func (c *client) forward(f proto.Frame) {
	switch r := c.room; {
	case !slices.Contains(r.game.Takes, f.Type):
		c.refuse(f.Type, r.game.Name+" does not take this message")
	case !r.playing():
		c.refuse(f.Type, "the match has not started")
	case c.seat.messages == maxMessagesPerTick:
		c.refuse(f.Type, fmt.Sprintf("a game takes at most %d messages a tick from one player", maxMessagesPerTick))
	default:
		c.seat.messages++
		r.tell(game.Event{Kind: game.Sent, Player: c.seat.id, Message: proto.Frame{Type: f.Type, Body: bytes.Clone(f.Body)}})
	}
}

func (c *client) refuse(t proto.Type, why string) {
	c.room.config.Monitor.Refused(t)
	c.say(proto.Refused{Type: t, Text: why})
}
