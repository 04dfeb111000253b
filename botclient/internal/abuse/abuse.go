// Package abuse drives the bots that misbehave. Each joins like any other, tries
// one of package conformance's abuse cases, and starts over.
package abuse

import (
	"context"
	"net/url"
	"time"

	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/proto"
)

const pauseBetweenTries = time.Second

// NewFactory returns the drivers of bots that try one abuse case.
func NewFactory(abuse conformance.Abuse, address *url.URL, token string) swarm.Factory {
	return func(bot *swarm.Session) swarm.Driver {
		bot.NoInputs = true
		target := conformance.Target{Addr: address, Token: token, Dialer: bot.Dialer}
		return &driver{abuse: abuse, target: target, bot: bot, join: native.Join(bot, token)}
	}
}

// driver blocks on a goroutine of its own, since these bots are few and mostly wait.
type driver struct {
	abuse  conformance.Abuse
	target conformance.Target
	bot    *swarm.Session
	join   proto.Join
}

func (*driver) Input(int64) {}
func (*driver) Stop()       {} // the connection closes with the session's context

func (d *driver) Start() {
	d.bot.Go(func(ctx context.Context) func() {
		conn, err := client.Dial(ctx, d.target.Dialer, d.target.Addr)
		if err != nil {
			return func() { d.bot.Fail(err) }
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		welcome, err := conn.Join(d.join)
		return func() {
			d.bot.Meter.Connected()
			if err != nil {
				d.bot.Fail(err)
			} else if !d.bot.Ended() {
				d.misbehave(conn, welcome)
			}
		}
	})
}

func (d *driver) misbehave(conn *client.Conn, welcome proto.Welcome) {
	d.bot.JoinedWithoutStates(welcome.Room, d.bot.Now())
	d.bot.Go(func(ctx context.Context) func() {
		broken := d.abuse.Try(ctx, d.target, conn, welcome)
		return func() {
			switch {
			case d.bot.Ended():
			case broken != nil:
				d.bot.Meter.AbuseMishandled(broken.Error(), d.bot.Now())
			default:
				d.bot.Meter.AbuseHandled()
			}
			d.bot.Rejoin(pauseBetweenTries)
		}
	})
}
