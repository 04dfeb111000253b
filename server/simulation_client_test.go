package server_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing/synctest"
	"time"
	"weak"

	"github.com/arena/arena/internal/net/wsframe"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
)

const (
	maxClients = 14
	// maxWrite is what the server takes in one read, so that none is left to race with the seating.
	maxWrite     = 512
	narrowBuffer = 64
)

// connection is what the simulation knows of the server's end of a pipe.
type connection struct {
	served weak.Pointer[servedConn]
	closed atomic.Bool

	openedAt, closedAt time.Time
	room               string // as asked for, and then as Welcome names it
	resumes, hungUp    bool
	due                time.Time // when the server must have closed it, if the client has given it cause
}

type servedConn struct {
	*pipenet.Conn
	record *connection
}

// Write takes time, so that what a loop has queued does not depend on when the writer is scheduled.
func (c *servedConn) Write(p []byte) (int, error) {
	time.Sleep(time.Nanosecond)
	return c.Conn.Write(p)
}

func (c *servedConn) Close() error {
	if !c.record.closed.Load() {
		c.record.closedAt = time.Now()
		c.record.closed.Store(true)
	}
	return c.Conn.Close()
}

// simClient is a simulated client. This file has what it does; its model checks what it is sent.
type simClient struct {
	model
	conn, far *pipenet.Conn
	buffer    int
	frames    proto.Framer
	webSocket *wsframe.Framer // nil over TCP

	spokeAt, deafUntil time.Time
	mute, gone, played bool
	patient            bool // it keeps its seat and never misbehaves, and as a host it never starts a match
}

// act is the clients' part of a step.
func (s *simulation) act() {
	if len(s.clients) < maxClients && s.oneIn(2+4*len(s.clients)) {
		s.arrive()
	}
	if s.abused && s.oneIn(60) {
		s.abuse()
	}
	for _, a := range s.clients {
		a.checkPlays()
		a.checkLobbyWait()
		switch {
		case a.gone || a.mute:
		case a.patient:
			a.keepAlive()
		case time.Now().After(a.deafUntil) && s.oneIn(120):
			a.misbehave()
		case s.oneIn(4) || time.Since(a.spokeAt) > 5*time.Second:
			a.play()
		}
	}
}

func (s *simulation) arrive() {
	a := s.connect()
	join := proto.Join{Name: fmt.Sprint("p", a.number), Room: pick(s, s.rooms...)}
	switch n := s.random.IntN(30); {
	case n < 10 && len(s.welcomes) > 0:
		a.resume(pick(s, s.welcomes[max(0, len(s.welcomes)-4):]...))
		return
	case n == 10:
		join.Token = pick(s, "wrong", "slow")
		a.allowClose(proto.ReasonDenied)
	case n == 11:
		join.Room = "chess/x"
		a.allowClose(proto.ReasonUnknownGame)
	case n == 12:
		a.garble(join)
		return
	case n == 13:
		a.fallSilent()
		return
	}
	a.joinHonestly(join)
	if a.buffer == narrowBuffer && s.oneIn(2) {
		a.stall()
	}
}

func (s *simulation) connect() *simClient {
	a := &simClient{model: model{s: s, number: len(s.connections)}, buffer: 64 << 10, frames: proto.Framer{Limit: proto.MaxServerFrame}}
	if s.oneIn(5) {
		a.buffer = narrowBuffer
		a.allowClose(proto.ReasonSlow)
	}
	a.conn, a.far = pipenet.Pipe(a.buffer)
	served := &servedConn{Conn: a.far, record: &connection{openedAt: time.Now()}}
	a.record, served.record.served = served.record, weak.Make(served)
	s.clients, s.connections = append(s.clients, a), append(s.connections, served.record)
	if s.oneIn(4) {
		a.webSocket = &wsframe.Framer{Side: wsframe.Client, Limit: 1 << 20}
		s.server.Acceptor().AcceptWebSocket(served, nil)
	} else {
		s.server.Acceptor().Accept(served)
	}
	return a
}

func (a *simClient) resume(seat proto.Welcome) {
	for _, other := range a.s.clients {
		if other != a && (other.welcome == seat || other.resumes == seat) {
			other.allowClose(proto.ReasonReplaced)
		}
	}
	a.resumes = seat
	a.record.room, a.record.resumes = seat.Room, true
	a.expectResume(seat.ResumeToken)
	a.s.note(a.number, fmt.Sprintf("resumes player %d of %s", seat.ID, seat.Room), nil) // the token is not seeded
	a.write(proto.Resume{Token: seat.ResumeToken}.Append(nil))
}

func (a *simClient) play() {
	s := a.s
	switch n := s.random.IntN(20); {
	case n == 0:
		a.send(proto.Subscribe{Deltas: !s.oneIn(3), Names: s.oneIn(2)}.Append(nil))
	case n == 1:
		a.send(a.anyMessage().Append(nil))
	case n == 2 && s.abused && s.oneIn(5):
		a.toggleNames()
	case n < 6 && a.lobby.Host == a.welcome.ID && a.lobby.Host != 0:
		settings := proto.Settings{Seconds: pick[uint16](s, 1, 1, 2, 4), Coins: pick[uint8](s, 1, 20, 100)}
		a.send(proto.Start{}.Append(proto.Configure{Settings: settings}.Append(nil)))
	case strings.HasPrefix(a.welcome.Room, "mud/"):
		var moves []byte
		for range pick(s, 1, 1, 30) {
			moves = proto.Move{To: proto.Place(s.random.IntN(10))}.Append(moves)
		}
		a.send(moves)
	default:
		var inputs []byte
		for range pick(s, 1, 1, 5) {
			a.seq++
			inputs = proto.Input{Seq: a.seq, Keys: proto.Keys(s.random.IntN(17))}.Append(inputs)
		}
		a.send(inputs)
	}
}

// anyMessage is well formed, but may make no sense from this client or in its room.
func (a *simClient) anyMessage() proto.Message {
	return pick[proto.Message](a.s,
		proto.KeepAlive{}, proto.Start{}, proto.Configure{}, proto.Move{To: 1}, proto.Command("hi"), proto.Input{Seq: a.seq / 2})
}

func (a *simClient) misbehave() {
	s := a.s
	switch s.random.IntN(9) {
	case 0, 1:
		a.reset()
	case 2:
		a.expectClose(proto.ReasonLeft, 0)
		a.send(proto.Leave{}.Append(nil))
	case 3:
		s.note(a.number, "half-closes", nil)
		a.expectClose(proto.ReasonLeft, 0)
		a.mute = true
		_ = a.conn.CloseWrite()
		synctest.Wait()
	case 4, 5:
		a.stall()
	case 6:
		a.fallSilent()
	case 7:
		a.allowClose(proto.ReasonFlood, proto.ReasonSlow)
		frames := pick(s, 300, 1200)
		if frames > 1000 {
			a.expectClose(proto.ReasonFlood, 0)
		}
		a.send(slices.Repeat(a.anyMessage().Append(nil), frames))
	case 8:
		a.garble(a.anyMessage())
	}
}

func (a *simClient) stall() {
	a.s.note(a.number, "stalls", nil)
	a.allowClose(proto.ReasonSlow)
	a.deafUntil = time.Now().Add(a.s.between(0, 9*time.Second))
}

func (a *simClient) fallSilent() {
	a.s.note(a.number, "falls silent", nil)
	a.expectClose(proto.ReasonIdle, 10*time.Second)
	a.mute = true
}

// expectClose notes that the server may close the connection for a reason, and that it must once wait has passed.
func (a *simClient) expectClose(reason proto.Reason, wait time.Duration) {
	const noticeAndLinger = 1500 * time.Millisecond
	if a.allowClose(reason); a.welcome.ID != 0 && !a.garbled && a.record.due.IsZero() {
		a.record.due = time.Now().Add(wait + noticeAndLinger)
	}
}

func (a *simClient) reset() {
	a.s.note(a.number, "resets", nil)
	a.noteProtection()
	a.expectClose(proto.ReasonLeft, 0)
	a.gone, a.record.hungUp = true, true
	_ = a.conn.Close()
	synctest.Wait()
}

// garble sends m with one byte changed, or cut short, or noise. Whatever follows may then mean anything.
func (a *simClient) garble(m proto.Message) {
	s, data := a.s, m.Append(nil)
	switch at := s.random.IntN(len(data)); s.random.IntN(4) {
	case 0:
		data = data[:at]
	case 1:
		data = fmt.Appendf(nil, "%c%x", at, s.random.Uint64())
	default:
		data[min(at, pick(s, 3, at))] = byte(s.random.IntN(pick(s, 12, 256)))
	}
	a.garbled = true
	a.allowClose(proto.ReasonMalformed, proto.ReasonVersion, proto.ReasonIdle, proto.ReasonLeft)
	a.allowClose(proto.ReasonDenied, proto.ReasonCapacity, proto.ReasonUnknownGame)
	a.send(data)
}

func (a *simClient) send(frames []byte) {
	a.s.note(a.number, "sends", frames)
	a.write(frames)
}

func (a *simClient) write(data []byte) {
	if a.spokeAt = time.Now(); a.webSocket != nil {
		data = wsframe.Client.AppendBinary(nil, data)
	}
	for part := range slices.Chunk(data, min(a.buffer, pick(a.s, 7, maxWrite, maxWrite)+len(data)/64, maxWrite)) {
		if unread, _ := a.far.Pending(); unread > 0 {
			return // the server is not listening, and a write could block
		}
		_, _ = a.conn.Write(part)
		synctest.Wait()
	}
}

// read takes what has arrived, and reports whether the connection is still open.
func (a *simClient) read() bool {
	if a.gone || time.Now().Before(a.deafUntil) {
		return !a.gone
	}
	n, last := a.conn.Pending()
	if n > 0 {
		data := make([]byte, n)
		_, _ = a.conn.Read(data)
		if err := a.feed(data); err != nil {
			a.fail("cannot read the stream: %v", err)
		}
	}
	if last {
		a.ended()
		synctest.Wait()
		a.reset()
	}
	return !last
}

func (a *simClient) feed(data []byte) error {
	if a.webSocket == nil {
		return a.frames.Feed(data, a.take)
	}
	err := a.webSocket.Feed(data, func(m wsframe.Message) error { return a.frames.Feed(m.Data, a.take) }, nil)
	if a.closed != nil && errors.As(err, new(wsframe.Closed)) {
		return nil
	}
	return err
}
