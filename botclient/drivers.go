package botclient

import (
	"net/url"

	"github.com/arena/arena/botclient/internal/abuse"
	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/prefetch"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/scenarios"
)

// newFactory picks the drivers of one group on one loop.
func newFactory(addr string, group scenarios.Group, options Options) (swarm.Factory, error) {
	address, err := nativeAddress(addr, options.Token)
	if err != nil {
		return nil, err
	}
	factory := native.NewFactory(address, options.Token, group)
	behavior, own := options.Behaviors[group.Behavior]
	abuseCase, abuses := conformance.Abuses[group.Behavior]
	switch {
	case own:
	case abuses:
		return abuse.NewFactory(abuseCase, address, options.Token), nil
	case group.Behavior == "wanderer":
		return factory.NewWanderer, nil
	default:
		behavior = behaviors[group.Behavior]
	}
	return func(bot *swarm.Session) swarm.Driver {
		controller := &steered{steer: behavior(bot.Index, bot.Random), state: &proto.State{}}
		prefetch.Add(&bot.Hot, controller)
		return factory.NewDriver(bot, controller)
	}, nil
}

// nativeAddress checks what a bot needs to speak arena's protocol.
func nativeAddress(addr, token string) (*url.URL, error) {
	if err := (proto.Join{Name: "bot", Token: token}).Validate(); err != nil {
		return nil, err
	}
	return dial.Parse(addr)
}
