package abuse

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/arena/arena/proto"
)

const (
	idleLimit = 10 * time.Second
	// A full room's States must get a client that does not read dropped within slowLimit.
	slowLimit     = 30 * time.Second
	fullRoomState = 20*8 + 10*4 + 19 // bytes
	roomFills     = 2 * time.Second  // the bots that join after this one make its States larger
)

func stopReading(s *session) error {
	s.pause(roomFills)
	s.send(proto.Input{Seq: 1}.Append(nil))
	state, err := s.awaitAck(1)
	if err != nil {
		return err
	}
	// Smaller States take longer to fill the buffers on the way.
	limit := slowLimit * fullRoomState / time.Duration(min(fullRoomState, len(state.Append(nil))))
	s.allow(limit + promptly)
	for seq := uint32(2); err == nil && s.pause(100*time.Millisecond); seq++ {
		_, err = s.conn.Write(proto.Input{Seq: seq}.Append(nil))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("still connected %s after it stopped reading", limit.Round(time.Second))
	}
	return nil
}

func goSilent(s *session) error {
	s.send(proto.Input{Seq: 1}.Append(nil))
	since := time.Now()
	err := s.expectClose(proto.ReasonIdle, idleLimit+promptly)
	if silence := time.Since(since); err == nil && silence < idleLimit-time.Second {
		return fmt.Errorf("Close(idle) came after only %s", silence.Round(time.Millisecond))
	}
	return err
}

func flood(s *session) error {
	const framesInAWrite, writes = 1000, 5
	s.allow(promptly)
	var burst []byte
	for seq := uint32(1); seq <= framesInAWrite*writes; seq++ {
		if burst = (proto.Input{Seq: seq}).Append(burst); seq%framesInAWrite == 0 {
			s.send(burst)
			burst = burst[:0]
		}
	}
	return s.expectClose(proto.ReasonFlood, promptly)
}

// sendGarbage starts with a plausible length, so that the server has to look at the rest.
func sendGarbage(s *session) error {
	const length = 0x0101
	s.send(append([]byte{length >> 8, length & 0xff}, bytes.Repeat([]byte{0x7f, 0xde, 0xad, 0x00}, length)...))
	return s.expectClose(proto.ReasonMalformed, promptly)
}

func announceOversized(s *session) error {
	s.send([]byte{0xff, 0xff})
	return s.expectClose(proto.ReasonMalformed, promptly)
}

func sendOldSeqs(s *session) error {
	return s.expectIgnored(func(seq uint32, keys proto.Keys) []byte {
		return proto.Input{Seq: seq - 1, Keys: keys}.Append(proto.Input{Seq: seq, Keys: keys}.Append(nil))
	})
}

func sendBadKeys(s *session) error {
	return s.expectIgnored(func(seq uint32, keys proto.Keys) []byte {
		return proto.Input{Seq: seq + 1, Keys: keys | 0x10}.Append(nil)
	})
}

// expectIgnored stands still, sends inputs that must change nothing, and then one that must work.
func (s *session) expectIgnored(invalid func(newestSeq uint32, keys proto.Keys) []byte) error {
	const seq, statesWatched = 100, 20
	s.send(proto.Input{Seq: seq}.Append(nil))
	state, err := s.awaitAck(seq)
	if err != nil {
		return err
	}
	start, awayFromWall := s.me(state), proto.Right
	if start.X > s.welcome.Width/2 {
		awayFromWall = proto.Left
	}
	for range statesWatched {
		s.allow(promptly)
		s.send(invalid(seq, awayFromWall))
		if err := s.next(proto.TypeState, state.Decode); err != nil {
			return fmt.Errorf("the connection ended: %w", err)
		}
		if now := s.me(state); state.Ack != seq || now.X != start.X {
			return fmt.Errorf("the ack went from %d to %d, and x from %d to %d", seq, state.Ack, start.X, now.X)
		}
	}
	s.send(proto.Input{Seq: seq + 1}.Append(nil))
	_, err = s.awaitAck(seq + 1)
	return err
}

func dribble(s *session) error {
	for seq := uint32(1); seq <= 5; seq++ {
		s.allow(promptly)
		for _, b := range (proto.Input{Seq: seq}).Append(nil) {
			s.send([]byte{b})
			s.pause(30 * time.Millisecond)
		}
		if _, err := s.awaitAck(seq); err != nil {
			return err
		}
	}
	return nil
}

// reset cuts its seat among the honest bots. That room may have no seat for a
// witness, so it does the same again in a room of its own, with one looking on.
func reset(s *session) error {
	s.cut()
	s.join.Room = "witness-" + s.join.Name
	witness, victim := *s, *s
	for _, player := range []*session{&witness, &victim} {
		if err := player.open(); err != nil {
			return fmt.Errorf("a witness needs two seats in room %q: %w", s.join.Room, err)
		}
	}
	victim.cut()
	witness.allow(promptly)
	for left := (proto.PlayerLeft{ID: ^victim.welcome.ID}); left.ID != victim.welcome.ID; {
		if err := witness.next(proto.TypePlayerLeft, left.Decode); err != nil {
			return fmt.Errorf("the witness got no PlayerLeft: %w", err)
		}
	}
	return nil
}

// cut closes the connection with a TCP reset.
func (s *session) cut() {
	conn := s.conn
	for {
		wrapper, ok := conn.(interface{ NetConn() net.Conn })
		if !ok {
			break
		}
		conn = wrapper.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

// pause reports whether the session is still on.
func (s *session) pause(d time.Duration) bool {
	select {
	case <-s.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
