// Package native drives bots that speak arena's own protocol, and holds the server to its rules.
package native

import (
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/arena/arena/botclient/internal/link"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/dial"
	"github.com/arena/arena/internal/measure"
	"github.com/arena/arena/internal/wsframe"
	"github.com/arena/arena/proto"
)

// Mind decides what one bot does.
type Mind interface {
	// See gets each state, valid until the next one. me is the bot's own player.
	See(me proto.Player, state *proto.State)
	// Keys returns the keys of the input numbered seq.
	Keys(seq int64) proto.Keys
}

// Team is what the bots of one group share on one worker.
type Team struct {
	Address  *url.URL
	Token    string
	TickRate float64 // the target

	frame  []byte
	places places
}

// NewDriver returns the driver for one stay.
func (t *Team) NewDriver(bot *swarm.Bot, mind Mind) swarm.Driver {
	return &driver{team: t, bot: bot, mind: mind, framer: proto.Framer{Limit: proto.MaxServerFrame}}
}

type driver struct {
	team    *Team
	bot     *swarm.Bot
	mind    Mind
	link    *link.Link
	framer  proto.Framer
	referee referee
}

func (d *driver) Start()          { d.link = link.Open(d.bot, d.team.Address, dial.Handshake{}, d) }
func (d *driver) Stop()           { d.link.Close() }
func (d *driver) Ended(err error) { d.bot.Fail(err) }

func (d *driver) Opened() {
	d.link.Send(Join(d.bot, d.team.Token).Append(nil), false)
}

// Join is the message with which a bot asks for its seat.
func Join(bot *swarm.Bot, token string) proto.Join {
	return proto.Join{Name: "bot-" + strconv.Itoa(bot.Index), Room: bot.Room, Token: token}
}

func (d *driver) Input(seq int64) {
	input := proto.Input{Seq: uint32(seq), Keys: d.mind.Keys(seq)}
	d.team.frame = input.Append(d.team.frame[:0])
	d.link.Send(d.team.frame, false)
}

func (d *driver) Received(message wsframe.Message, at time.Duration) error {
	if message.Text {
		d.bot.Meter.Violation("a text message on the WebSocket", "frames travel in binary messages", at)
		return nil
	}
	err := d.framer.Feed(message.Data, func(frame proto.Frame) error {
		if d.bot.Ended() {
			return nil
		}
		err := d.handle(frame, at)
		if errors.Is(err, proto.ErrMalformed) {
			d.bot.Meter.Violation("a malformed frame", err.Error(), at)
			return nil // its length held, so the stream goes on
		}
		return err
	})
	if errors.Is(err, proto.ErrMalformed) {
		d.bot.Meter.Violation("a malformed frame", err.Error(), at)
	}
	return err
}

func (d *driver) handle(frame proto.Frame, at time.Duration) error {
	switch frame.Type {
	case proto.TypeState:
		return d.state(frame.Body, at)
	case proto.TypeWelcome:
		return d.welcome(frame.Body, at)
	case proto.TypePlayerLeft:
		return new(proto.PlayerLeft).Decode(frame.Body)
	case proto.TypeClose:
		var closed proto.Close
		if err := closed.Decode(frame.Body); err != nil {
			return err
		}
		return closed
	default:
		return nil
	}
}

func (d *driver) welcome(body []byte, at time.Duration) error {
	var welcome proto.Welcome
	if err := welcome.Decode(body); err != nil {
		return err
	}
	if d.bot.Playing() {
		d.bot.Meter.Violation("a second Welcome", "", at)
		return nil
	}
	d.referee = newReferee(welcome, d.team.TickRate, &d.team.places, d.bot.Meter.Violation)
	d.bot.Joined(welcome.Room, at)
	return nil
}

func (d *driver) state(body []byte, at time.Duration) error {
	if !d.bot.Playing() {
		d.bot.Meter.Violation("a State before Welcome", "", at)
		return nil
	}
	state := d.referee.blank()
	if err := state.Decode(body); err != nil {
		return err
	}
	d.bot.Meter.Ticked(measure.State{
		Tick: int64(state.Tick), HasTick: true, Ack: int64(state.Ack), HasAck: true, Work: time.Duration(state.TickMicros) * time.Microsecond,
	}, at)
	if me, current := d.referee.judge(at); current {
		d.mind.See(me, state)
	}
	return nil
}
