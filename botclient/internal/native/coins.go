package native

import (
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/prefetch"
	"github.com/arena/arena/proto"
)

// Controller decides what one bot does in the coin game.
type Controller interface {
	// See gets each state, valid until the next one. me is the bot's own player.
	See(me proto.Player, state *proto.State)
	// Keys returns the keys of the input numbered seq.
	Keys(seq int64) proto.Keys
}

// NewDriver returns the driver for one stay in a coin room or a match.
func (t *Factory) NewDriver(bot *swarm.Session, mind Controller) swarm.Driver {
	d := t.newDriver(bot)
	game := &coins{driver: d, mind: mind}
	d.game = game
	prefetch.Add(&bot.Hot, game)
	return d
}

type coins struct {
	*driver
	mind    Controller
	referee referee
	match   match
}

func (c *coins) welcomed(time.Duration) {
	c.referee.begin(c.welcome, c.team.group.TickRate, &c.team.places, c.bot.Meter.Violation)
	if c.team.group.Deltas {
		send(c.driver, proto.Subscribe{Deltas: true})
	}
}

func (c *coins) input(seq int64) {
	send(c.driver, proto.Input{Seq: uint32(seq), Keys: c.mind.Keys(seq)})
}

func (c *coins) handle(frame proto.Frame, at time.Duration) error {
	switch {
	case frame.Type == proto.TypeState:
		return c.judge(c.referee.blank().Decode(frame.Body), at)
	case frame.Type == proto.TypeDelta && c.team.group.Deltas:
		return c.judge(c.referee.copyOfPrevious().ApplyDelta(frame.Body), at)
	case frame.Type == proto.TypePlayerLeft:
		return new(proto.PlayerLeft).Decode(frame.Body)
	case c.inMatch():
		return c.handleMatch(frame, at)
	default:
		return nil
	}
}

// judge takes the state that has just been decoded into the referee's blank one.
func (c *coins) judge(decodeErr error, at time.Duration) error {
	if decodeErr != nil {
		return decodeErr
	}
	state := c.referee.blank()
	c.bot.Meter.Ticked(measure.State{
		Tick: int64(state.Tick), HasTick: true, Ack: int64(state.Ack), HasAck: true, Work: time.Duration(state.TickMicros) * time.Microsecond,
	}, at)
	if me, current := c.referee.judge(at); current {
		c.mind.See(me, state)
	}
	return nil
}
