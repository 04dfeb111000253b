package native

import (
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/internal/net/prefetch"
	"github.com/arena/arena/proto"
)

// Controller decides what one bot does in the coin game.
type Controller interface {
	// See gets each state, valid until the next one. me is the bot's own player.
	See(me proto.Player, state *proto.State)
	// Keys returns the keys of the input numbered seq.
	Keys(seq int64) proto.Keys
}

// NewDriver returns the driver for one session in a coin room or a match.
func (f *Factory) NewDriver(session *swarm.Session, controller Controller) swarm.Driver {
	d := f.newDriver(session)
	game := &coins{driver: d, controller: controller}
	d.game = game
	prefetch.Add(&session.Hot, game)
	return d
}

type coins struct {
	*driver
	controller Controller
	validator  validator
	match      match
}

func (c *coins) welcomed(at time.Duration) {
	c.session.Joined(c.welcome.Room, at)
	c.validator.begin(c.welcome, c.factory.group.TickRate, &c.factory.places, c.session.Meter.Violation)
	if c.factory.group.Deltas {
		send(c.driver, proto.Subscribe{Deltas: true})
	}
}

func (c *coins) input(seq int64) {
	input := proto.Input{Seq: uint32(seq), Keys: c.controller.Keys(seq)}
	c.validator.steering.sent(input)
	send(c.driver, input)
}

// keepAlive sends an Input with an old seq, because a server of the core protocol need not know KeepAlive.
func (c *coins) keepAlive() { send(c.driver, proto.Input{}) }

func (c *coins) handle(frame proto.Frame, at time.Duration) error {
	switch {
	case frame.Type == proto.TypeState:
		return c.takeState(c.validator.blank().Decode(frame.Body), at)
	case frame.Type == proto.TypeDelta && c.factory.group.Deltas:
		return c.takeState(c.validator.copyOfPrevious().ApplyDelta(frame.Body), at)
	case frame.Type == proto.TypePlayerLeft:
		return new(proto.PlayerLeft).Decode(frame.Body)
	case c.inMatch():
		return c.handleMatch(frame, at)
	default:
		return nil
	}
}

// takeState takes the state that has just been decoded into the validator's blank one.
func (c *coins) takeState(decodeErr error, at time.Duration) error {
	if decodeErr != nil {
		return decodeErr
	}
	state := c.validator.blank()
	c.session.Ticked(track.State{
		Tick: int64(state.Tick), HasTick: true, Ack: int64(state.Ack), HasAck: true, Strict: true,
		Work: time.Duration(state.TickMicros) * time.Microsecond,
	}, at)
	if me, current := c.validator.validate(at); current {
		c.controller.See(me, state)
	}
	return nil
}
