package conformance

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"github.com/arena/arena/proto"
)

const (
	playerName = "check"
	keepAlive  = 3 * time.Second
)

// client is one connection of an attempt. Whatever it does not expect fails the attempt.
type client struct {
	*attempt
	conn   net.Conn
	reader *bufio.Reader

	welcome proto.Welcome
	latest  proto.State
	me      proto.Player // as of latest
	left    []proto.PlayerLeft
	input   proto.Input // the newest valid one sent
	sentAt  time.Time
}

func (a *attempt) newClient(conn net.Conn) *client {
	return &client{attempt: a, conn: conn, reader: bufio.NewReader(conn)}
}

func (a *attempt) connect() *client {
	conn, err := a.dial()
	if err != nil {
		a.settle(NotTried, "cannot connect: "+err.Error())
	}
	return a.newClient(conn)
}

func (a *attempt) joinFrame(name string) []byte {
	return proto.Join{Name: name, Room: a.room, Token: a.Token}.Append(nil)
}

// join seats a player for a rule that is about something else, so a refusal leaves that rule untried.
func (a *attempt) join() *client {
	seated := false
	defer func() {
		if !seated && a.outcome == Failed {
			a.outcome, a.saw = NotTried, "cannot join: "+a.saw
		}
	}()
	c := a.connect()
	c.send(a.joinFrame(playerName))
	c.expectSeat()
	seated = true
	return c
}

// send ignores errors, because the next read tells better what the server did.
func (c *client) send(data []byte) {
	c.sentAt = time.Now()
	_ = c.conn.SetWriteDeadline(c.sentAt.Add(patience))
	_, _ = c.conn.Write(data)
}

// inputs returns the frames of the next n Inputs.
func (c *client) inputs(n int, keys proto.Keys) (frames []byte) {
	for range n {
		c.input = proto.Input{Seq: c.input.Seq + 1, Keys: keys}
		frames = c.input.Append(frames)
	}
	return frames
}

// press sends an Input, and reads up to the State that acks it.
func (c *client) press(keys proto.Keys) {
	c.send(c.inputs(1, keys))
	c.expectAck()
}

// ignore discards whatever comes from now on, so that c does not count as a slow reader.
func (c *client) ignore() {
	_ = c.conn.SetReadDeadline(time.Time{})
	go func() { _, _ = io.Copy(io.Discard, c.reader) }()
}

// message is a core message from a server.
type message interface{ Decode(body []byte) error }

// read returns the next core message, and skips any other.
func (c *client) read(deadline time.Time) (message, error) {
	_ = c.conn.SetReadDeadline(deadline)
	for {
		frame, err := proto.ReadFrame(c.reader, proto.MaxServerFrame)
		if err != nil {
			return nil, err
		}
		var m message
		switch frame.Type {
		case proto.TypeWelcome:
			m = &proto.Welcome{}
		case proto.TypeState:
			m = &proto.State{}
		case proto.TypePlayerLeft:
			m = &proto.PlayerLeft{}
		case proto.TypeClose:
			m = &proto.Close{}
		default:
			continue
		}
		return m, m.Decode(frame.Body)
	}
}

// await reads until done accepts a message, and returns that one.
func (c *client) await(what string, limit time.Duration, done func(message) bool) message {
	for deadline := time.Now().Add(limit); ; {
		m, err := c.read(deadline)
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			c.failf("no %s within %s", what, limit)
		case errors.Is(err, io.EOF):
			c.failf("the connection ended before any %s", what)
		case err != nil:
			c.failf("%v, before any %s", withoutAddresses(err), what)
		}
		if refusal, ok := m.(*proto.Close); ok && refusal.Reason == proto.ReasonCapacity {
			c.repeat("no free seat or room: " + refusal.Error())
		}
		if done(m) {
			return m
		}
	}
}

func (c *client) next(what string, limit time.Duration) message {
	return c.await(what, limit, func(message) bool { return true })
}

// expectSeat reads the Welcome, and on to the first State that lists the player.
func (c *client) expectSeat() {
	m := c.next("Welcome", patience)
	welcome, ok := m.(*proto.Welcome)
	if !ok {
		c.failf("%s in place of Welcome", describe(m))
	}
	if c.welcome = *welcome; welcome.TickRate == 0 {
		c.failf("a Welcome with a tick rate of 0")
	}
	c.until("State that lists the player", patience, func() bool { return c.sees(c) })
}

// until takes States until done holds after one of them.
func (c *client) until(what string, limit time.Duration, done func() bool) {
	c.await(what, limit, func(m message) bool {
		switch m := m.(type) {
		case *proto.PlayerLeft:
			c.left = append(c.left, *m)
		case *proto.State:
			c.take(*m)
			return done()
		default:
			c.failf("%s while waiting for %s", describe(m), what)
		}
		return false
	})
}

func (c *client) take(state proto.State) {
	c.latest = state
	if i := slices.IndexFunc(state.Players, func(p proto.Player) bool { return p.ID == c.welcome.ID }); i >= 0 {
		c.me = state.Players[i]
	}
}

// watch takes n States, and calls each after every one. It keeps the client from going idle.
func (c *client) watch(n int, each func()) {
	for range n {
		if time.Since(c.sentAt) > keepAlive {
			c.send(c.inputs(1, c.input.Keys))
		}
		c.until("State", patience, func() bool { return true })
		if !c.sees(c) {
			c.failf("tick %d does not list the player", c.latest.Tick)
		}
		each()
	}
}

// ticks returns how many ticks d holds, and at least one.
func (c *client) ticks(d time.Duration) int {
	return max(1, int(d*time.Duration(c.welcome.TickRate)/time.Second))
}

func (c *client) sees(other *client) bool {
	return slices.ContainsFunc(c.latest.Players, func(p proto.Player) bool { return p.ID == other.welcome.ID })
}

func (c *client) expectAck() {
	seq := c.input.Seq
	c.until(fmt.Sprint("ack of seq ", seq), patience, func() bool { return c.latest.Ack >= seq })
	if c.latest.Ack > c.input.Seq {
		c.failf("ack %d, though the newest seq is %d", c.latest.Ack, c.input.Seq)
	}
}

// expectClose reads past any States to one Close with this reason, and then to
// the end of the stream. It returns how that ended.
func (c *client) expectClose(reason proto.Reason, limit time.Duration) (end error) {
	m := c.await("Close", limit, func(m message) bool {
		switch m.(type) {
		case *proto.Welcome, *proto.Close:
			return true
		}
		return false
	})
	if got, ok := m.(*proto.Close); !ok || got.Reason != reason {
		c.failf("%s", describe(m))
	}
	m, end = c.read(time.Now().Add(patience))
	if m != nil {
		c.failf("%s after the Close", describe(m))
	}
	if errors.Is(end, os.ErrDeadlineExceeded) {
		c.failf("the stream is still open %s after the Close", patience)
	}
	return end
}

func describe(m message) string {
	switch m := m.(type) {
	case *proto.Welcome:
		return "Welcome"
	case *proto.State:
		return "State"
	case *proto.Close:
		return m.Error()
	default:
		return "PlayerLeft"
	}
}
