// Package abuse holds the bots that misbehave. Each joins like any other, does
// one thing wrong, checks that the server answers as PROTOCOL.md promises, and starts over.
package abuse

import (
	"context"
	"net/url"
	"time"

	"github.com/arena/arena/botclient/internal/native"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/proto"
)

const pauseBetweenOffences = time.Second

// Offence is one way to misbehave.
type Offence struct {
	Promise string // what the server owes in return
	// commit returns how the server broke the promise, if it did.
	commit func(*session) error
}

// ByName holds the offences under their names as behaviours.
var ByName = map[string]Offence{
	"stop-reading": {"is dropped", stopReading},
	"silent":       {"Close(idle)", goSilent},
	"flood":        {"Close(flood)", flood},
	"garbage":      {"Close(malformed)", sendGarbage},
	"oversized":    {"Close(malformed)", announceOversized},
	"old-seqs":     {"is ignored", sendOldSeqs},
	"bad-keys":     {"is ignored", sendBadKeys},
	"dribble":      {"is served", dribble},
	"reset":        {"PlayerLeft", reset},
}

// Factory returns the drivers of bots that commit o.
func (o Offence) Factory(address *url.URL, token string) swarm.Factory {
	return func(bot *swarm.Session) swarm.Driver {
		return &driver{offence: o, bot: bot, address: address, join: native.Join(bot, token)}
	}
}

// driver blocks on a goroutine of its own, since offenders are few and most of them wait.
type driver struct {
	offence Offence
	bot     *swarm.Session
	address *url.URL
	join    proto.Join
}

func (*driver) Input(int64) {}
func (*driver) Stop()       {} // the session ends with the stay's context

func (d *driver) Start() {
	d.bot.Go(func(ctx context.Context) func() {
		s := &session{ctx: ctx, dialer: d.bot.Dialer, address: d.address, join: d.join}
		err := s.open()
		return func() {
			if s.conn != nil {
				d.bot.Meter.Connected()
			}
			if err != nil {
				d.bot.Fail(err)
			} else if !d.bot.Ended() {
				d.offend(s)
			}
		}
	})
}

func (d *driver) offend(s *session) {
	now := d.bot.Now()
	d.bot.Joined(s.welcome.Room, now)
	d.bot.Meter.Suspend(now)
	d.bot.Go(func(context.Context) func() {
		broken := d.offence.commit(s)
		return func() {
			switch {
			case d.bot.Ended():
			case broken != nil:
				d.bot.Meter.PromiseBroken(broken.Error(), d.bot.Now())
			default:
				d.bot.Meter.PromiseKept()
			}
			d.bot.Rejoin(pauseBetweenOffences)
		}
	})
}
