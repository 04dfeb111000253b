package conformance

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/proto"
)

const (
	playerName = "check"
	keepAlive  = 3 * time.Second
)

// player is one connection of an attempt. Whatever it does not expect fails the attempt.
type player struct {
	*attempt
	conn *client.Conn

	welcome proto.Welcome
	latest  proto.State
	me      proto.Player // as of latest
	left    []proto.PlayerLeft
	input   proto.Input // the newest valid one sent
	sentAt  time.Time
}

func (a *attempt) connect() *player {
	conn, err := a.dial()
	if err != nil {
		a.settle(NotTried, "cannot connect: "+err.Error())
	}
	return &player{attempt: a, conn: conn}
}

func (a *attempt) joinFrame(name string) []byte {
	return proto.Join{Name: name, Room: a.room, Token: a.Token}.Append(nil)
}

// join seats a player for a rule that is about something else, so a refusal leaves that rule untried.
func (a *attempt) join() *player {
	seated := false
	defer func() {
		if !seated && a.outcome == Failed {
			a.outcome, a.saw = NotTried, "cannot join: "+a.saw
		}
	}()
	p := a.connect()
	p.send(a.joinFrame(playerName))
	p.expectSeat()
	seated = true
	return p
}

// send ignores errors, because the next read tells better what the server did.
func (p *player) send(data []byte) {
	p.sentAt = time.Now()
	_ = p.conn.Send(data)
}

// inputs returns the frames of the next n Inputs.
func (p *player) inputs(n int, keys proto.Keys) (frames []byte) {
	for range n {
		p.input = proto.Input{Seq: p.input.Seq + 1, Keys: keys}
		frames = p.input.Append(frames)
	}
	return frames
}

// press sends an Input, and reads up to the State that acks it.
func (p *player) press(keys proto.Keys) {
	p.send(p.inputs(1, keys))
	p.expectAck()
}

// ignore discards whatever comes from now on, so that p does not count as a slow reader.
func (p *player) ignore() {
	_ = p.conn.SetReadDeadline(time.Time{})
	go func() { _, _ = io.Copy(io.Discard, p.conn) }()
}

// message is a core message from a server.
type message interface{ Decode(body []byte) error }

// read returns the next core message, and skips any other.
func (p *player) read(deadline time.Time) (message, error) {
	_ = p.conn.SetReadDeadline(deadline)
	for {
		frame, err := p.conn.Next()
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
		err = m.Decode(frame.Body)
		if closed, ok := m.(*proto.Close); ok {
			closed.Text = p.Dialer.Secrets.Hide(closed.Text)
		}
		return m, err
	}
}

// await reads until done accepts a message, and returns that one.
func (p *player) await(what string, limit time.Duration, done func(message) bool) message {
	deadline := time.Now().Add(limit)
	for {
		m, err := p.read(deadline)
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			p.failf("no %s within %s", what, limit)
		case errors.Is(err, io.EOF):
			p.failf("the connection ended before any %s", what)
		case err != nil:
			p.failf("%v, before any %s", withoutAddresses(err), what)
		}
		if refusal, ok := m.(*proto.Close); ok && refusal.Reason == proto.ReasonCapacity {
			p.repeat("no free seat or room: " + refusal.Error())
		}
		if done(m) {
			return m
		}
	}
}

func (p *player) next(what string, limit time.Duration) message {
	return p.await(what, limit, func(message) bool { return true })
}

// expectSeat reads the Welcome, and on to the first State that lists the player.
func (p *player) expectSeat() {
	m := p.next("Welcome", timeout)
	welcome, ok := m.(*proto.Welcome)
	if !ok {
		p.failf("%s in place of Welcome", describe(m))
	}
	p.welcome = *welcome
	if welcome.TickRate == 0 {
		p.failf("a Welcome with a tick rate of 0")
	}
	p.until("State that lists the player", timeout, func() bool { return p.sees(p) })
}

// until takes States until done holds after one of them.
func (p *player) until(what string, limit time.Duration, done func() bool) {
	p.await(what, limit, func(m message) bool {
		switch m := m.(type) {
		case *proto.PlayerLeft:
			p.left = append(p.left, *m)
		case *proto.State:
			p.take(*m)
			return done()
		default:
			p.failf("%s while waiting for %s", describe(m), what)
		}
		return false
	})
}

func (p *player) take(state proto.State) {
	p.latest = state
	if me, listed := client.Find(state, p.welcome.ID); listed {
		p.me = me
	}
}

// watch takes n States, and calls each after every one. It keeps the client from going idle.
func (p *player) watch(n int, each func()) {
	for range n {
		if time.Since(p.sentAt) > keepAlive {
			p.send(p.inputs(1, p.input.Keys))
		}
		p.until("State", timeout, func() bool { return true })
		if !p.sees(p) {
			p.failf("tick %d does not list the player", p.latest.Tick)
		}
		each()
	}
}

// ticks returns how many ticks d holds, and at least one.
func (p *player) ticks(d time.Duration) int {
	return max(1, int(d*time.Duration(p.welcome.TickRate)/time.Second))
}

func (p *player) sees(other *player) bool {
	_, listed := client.Find(p.latest, other.welcome.ID)
	return listed
}

func (p *player) expectAck() {
	seq := p.input.Seq
	p.until(fmt.Sprint("ack of seq ", seq), timeout, func() bool { return p.latest.Ack >= seq })
	if p.latest.Ack > p.input.Seq {
		p.failf("ack %d, though the newest seq is %d", p.latest.Ack, p.input.Seq)
	}
}

// expectClose reads past any States to one Close with this reason, and then to
// the end of the stream. It returns how that ended.
func (p *player) expectClose(reason proto.Reason, limit time.Duration) (end error) {
	m := p.await("Close", limit, func(m message) bool {
		switch m.(type) {
		case *proto.Welcome, *proto.Close:
			return true
		}
		return false
	})
	if got, ok := m.(*proto.Close); !ok || got.Reason != reason {
		p.failf("%s", describe(m))
	}
	_ = p.conn.SetReadDeadline(time.Now().Add(timeout))
	after, end := p.conn.Next()
	if end == nil {
		p.failf("a frame of type %#02x after the Close", uint8(after.Type))
	}
	if errors.Is(end, os.ErrDeadlineExceeded) {
		p.failf("the stream is still open %s after the Close", timeout)
	}
	return end
}

// expectRefusal sends data that must end the connection.
func (p *player) expectRefusal(data []byte, reason proto.Reason) {
	p.send(data)
	_ = p.expectClose(reason, timeout)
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
