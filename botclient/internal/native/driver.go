// Package native drives bots that speak arena's own protocol, and holds the server to its rules.
package native

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/internal/net/prefetch"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/scenarios"
)

// Factory is what the bots of one group share on one loop.
type Factory struct {
	address *url.URL
	token   string
	group   scenarios.Group

	frame  []byte
	places places
	held   map[int]proto.Welcome // the seats that bots will resume, by the bot's index
}

// NewFactory returns the factory for a group with its defaults.
func NewFactory(address *url.URL, token string, group scenarios.Group) *Factory {
	return &Factory{address: address, token: token, group: group, held: map[int]proto.Welcome{}}
}

// Join is the message with which a bot asks for its seat.
func Join(session *swarm.Session, token string) proto.Join {
	return proto.Join{Name: "bot-" + strconv.Itoa(session.Index), Room: session.Room, Token: token}
}

// game is what a bot does between Welcome and the end of its session.
type game interface {
	// welcomed tells the session that the bot has joined.
	welcomed(at time.Duration)
	// handle skips the types that it does not know.
	handle(frame proto.Frame, at time.Duration) error
	input(seq int64)
	// keepAlive sends a frame that has no effect.
	keepAlive()
	stop()
}

// driver is the part of a session that all games share: the connection, the join and the goodbye.
type driver struct {
	factory *Factory
	session *swarm.Session
	game    game
	conn    *conn.Conn
	framer  proto.Framer
	welcome proto.Welcome
}

func (f *Factory) newDriver(session *swarm.Session) *driver {
	d := &driver{factory: f, session: session, framer: proto.Framer{Limit: proto.MaxServerFrame}}
	prefetch.Add(&session.Hot, d)
	if !session.CameBack() {
		delete(f.held, session.Index) // a stage sent it home while it was away
	}
	return d
}

func (d *driver) Start() {
	d.conn = conn.NewClient(d.session).Open(d.factory.address, conn.Options{Framing: conn.Raw, OwnFraming: true}, d)
}

func (d *driver) Input(seq int64)  { d.game.input(seq) }
func (d *driver) Closed(err error) { d.session.Fail(err) }

func (d *driver) Opened() {
	if seat, held := d.factory.held[d.session.Index]; held {
		send(d, proto.Resume{Token: seat.ResumeToken})
	} else {
		send(d, Join(d.session, d.factory.token))
	}
}

// Stop gives a seat up that the server would hold, unless the bot means to resume it.
func (d *driver) Stop() {
	d.game.stop()
	delete(d.factory.held, d.session.Index)
	switch {
	case d.welcome.ResumeToken == "" || !d.inMatch():
	case d.factory.group.Churn.Resume && d.session.ComesBack():
		d.factory.held[d.session.Index] = d.welcome
	default:
		send(d, proto.Leave{})
	}
	d.conn.Close(conn.NormalClosure, "")
}

// inMatch goes by the room that was asked for, since a server of the core protocol may use other types as it likes.
func (d *driver) inMatch() bool { return strings.HasPrefix(d.session.Room, "match/") }

// send is generic so that a message need not move to the heap.
func send[M proto.Message](d *driver, message M) {
	d.factory.frame = message.Append(d.factory.frame[:0])
	d.conn.Send(conn.Message{Data: d.factory.frame})
}

func (d *driver) Received(message conn.Message) {
	at := message.At
	if message.Text {
		d.session.Meter.Violation("a text message on the WebSocket", "frames travel in binary messages", at)
		return
	}
	err := d.framer.Feed(message.Data, func(frame proto.Frame) error {
		d.session.Meter.Received(0, 1)
		if err := d.handle(frame, at); !d.noteMalformed(err, at) {
			return err
		}
		return nil // its length held, so the stream goes on
	})
	if err != nil {
		d.noteMalformed(err, at)
		d.fail(err)
	}
}

func (d *driver) noteMalformed(err error, at time.Duration) bool {
	malformed := errors.Is(err, proto.ErrMalformed)
	if malformed {
		d.session.Meter.Violation("a malformed frame", err.Error(), at)
	}
	return malformed
}

func (d *driver) handle(frame proto.Frame, at time.Duration) error {
	switch {
	case d.session.Ended():
	case frame.Type == proto.TypeClose:
		return client.CloseError(frame.Body, d.session.Secrets)
	case frame.Type == proto.TypeWelcome && d.session.Playing():
		d.session.Meter.Violation("a second Welcome", "", at)
	case frame.Type == proto.TypeWelcome:
		return d.welcomed(frame.Body, at)
	case d.session.Playing():
		return d.game.handle(frame, at)
	case frame.Type == proto.TypeState:
		d.session.Meter.Violation("a State before Welcome", "", at)
	}
	return nil
}

func (d *driver) welcomed(body []byte, at time.Duration) error {
	if err := d.welcome.Decode(body); err != nil {
		return err
	}
	d.game.welcomed(at)
	d.startKeepAlives()
	if seat, held := d.factory.held[d.session.Index]; held && (seat.ID != d.welcome.ID || seat.Room != d.welcome.Room) {
		d.session.Meter.Violation("a resume that led to another seat",
			d.session.Secrets.Sprintf("player %d of %q became %d", seat.ID, seat.Room, d.welcome.ID), at)
	}
	return nil
}
