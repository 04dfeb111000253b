package conformance

import (
	"bytes"
	"context"
	"errors"
	"os"
	"time"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/proto"
)

// Abuse is one way for a player to misbehave in the middle of a load test. Most reuse the steps of a rule.
type Abuse struct {
	Expected string // the server's response, as a report shows it
	try      func(*player)
}

// Abuses holds the abuse cases under their names as behaviours.
var Abuses = map[string]Abuse{
	"stop-reading": {"is dropped", (*player).stopReading},
	"silent":       {"Close(idle)", (*player).goSilent},
	"flood":        {"Close(flood)", func(p *player) { p.expectFlood(5000) }},
	"garbage":      {"Close(malformed)", func(p *player) { p.expectRefusal(garbage, proto.ReasonMalformed) }},
	"oversized":    {"Close(malformed)", func(p *player) { p.expectRefusal(length(65535), proto.ReasonMalformed) }},
	"old-seqs":     {"is ignored", (*player).sendOldSeqs},
	"bad-keys":     {"is ignored", (*player).sendBadKeys},
	"dribble":      {"is served", (*player).dribbleInputs},
	"reset":        {"PlayerLeft", (*player).reset},
}

// garbage starts with a plausible length, so that the server has to look at the rest.
var garbage = append(length(257), bytes.Repeat([]byte{0x7f, 0xde, 0xad, 0x00}, 257)...)

// Try misbehaves on conn, which has joined the target. The error says how the server's response was wrong.
func (abuse Abuse) Try(ctx context.Context, target Target, conn *client.Conn, welcome proto.Welcome) error {
	a := target.attempt(ctx, func(a *attempt) string {
		abuse.try(&player{attempt: a, conn: conn, welcome: welcome})
		return ""
	})
	if a.outcome != Passed {
		return errors.New(a.saw)
	}
	return nil
}

func (p *player) stopReading() {
	const (
		fullRoomLimit = 30 * time.Second // for a full room's States to get the player dropped
		fullRoomState = 20*8 + 10*4 + 19 // bytes
		roomFills     = 2 * time.Second  // the bots that join after this one make its States larger
	)
	p.sleep(roomFills)
	p.press(0)
	// Smaller States take longer to fill the buffers on the way.
	size := min(fullRoomState, len(p.latest.Append(nil)))
	limit := fullRoomLimit * fullRoomState / time.Duration(size)
	_ = p.conn.SetWriteDeadline(time.Now().Add(limit + timeout))
	var err error
	for err == nil {
		p.sleep(100 * time.Millisecond)
		_, err = p.conn.Write(p.inputs(1, 0))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		p.failf("still connected %s after it stopped reading", limit.Round(time.Second))
	}
}

// goSilent allows the Close to be later than the rule does, because the server is under load and there is no second attempt.
func (p *player) goSilent() {
	p.send(p.inputs(1, 0))
	p.expectIdle(p.sentAt, timeout)
}

func (p *player) dribbleInputs() {
	for range 3 {
		p.dribble(p.inputs(1, 0))
		p.expectAck()
	}
}

// reset first cuts the connection among the honest bots. Their room may have no seat
// for a witness, so it then does the same in a room of its own, where one looks on.
func (p *player) reset() {
	p.conn.Reset()
	p.step = "in a room of two"
	witness, victim := p.join(), p.join()
	victim.conn.Reset()
	witness.expectPlayerLeft(victim, timeout)
}
