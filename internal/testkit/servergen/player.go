package servergen

import (
	"fmt"
	"strconv"
	"time"

	"github.com/arena/arena/internal/text/display"
)

// player is one connection's seat, and the record of all that happened to it.
type player struct {
	*peer
	bot        int
	room       *room
	came, went time.Duration

	seq, ack int64
	held     []state // to go out in a burst
	sent     []string
	count    int // of the states that were due

	playing bool
	plays   []*play
}

// play is a stretch in which a player was owed states.
type play struct {
	from, to time.Duration
	states   []state // the new ones
	inputs   []input
}

type state struct {
	tick, ack int64 // as they are before any wrap
	work, at  time.Duration
}

type input struct {
	seq int64
	at  time.Duration
}

func (p *player) startPlay(now time.Duration) {
	if !p.playing {
		p.playing, p.plays = true, append(p.plays, &play{from: now})
	}
}

func (p *player) stopPlay(now time.Duration) {
	if p.playing {
		p.playing, p.current().to = false, now
	}
}

func (p *player) current() *play { return p.plays[len(p.plays)-1] }

func (p *player) received(seq int64, now time.Duration) {
	p.seq = seq
	if p.playing {
		p.current().inputs = append(p.current().inputs, input{seq, now})
	}
}

func (p *player) repeat() {
	if len(p.sent) > 0 {
		p.send(p.sent[len(p.sent)-1])
	}
}

func (s *Server) sendState(p *player, tick int64, due time.Duration) {
	fault := s.game.Fault
	hits := func(kind Kind) bool { return fault.hits(kind, p.room.number, p.bot, due) }
	if !hits(LateAcks) {
		p.ack = p.seq
	}
	p.count++
	if hits(Skipped) && p.count%(2+int(10*(1-fault.Size))) == 0 {
		return
	}
	p.held = append(p.held, state{tick: tick, ack: p.ack, work: p.room.work})
	if hits(Bursts) && len(p.held) < 2+int(3*fault.Size) {
		return
	}
	for _, next := range p.held {
		s.transmit(p, next)
	}
	p.held = p.held[:0]
}

func (s *Server) transmit(p *player, next state) {
	g := s.game
	next.at = s.now()
	p.current().states = append(p.current().states, next)
	work := strconv.FormatFloat(display.Milliseconds(next.work), 'f', -1, 64)
	line := fmt.Sprint("state ", g.wrap(g.FirstTick+next.tick, g.TickBits), " ", g.wrap(next.ack, g.AckBits), " ", work)
	for range g.Chatter {
		p.send("chat")
	}
	for range max(1, g.Copies) {
		p.send(line)
	}
	if g.Echo > 0 && len(p.sent) >= g.Echo {
		p.send(p.sent[len(p.sent)-g.Echo])
	}
	p.sent = append(p.sent, line)
}

func (g Game) wrap(value int64, bits int) int64 {
	switch {
	case bits == 0:
		return value
	case g.Signed:
		return value << (64 - bits) >> (64 - bits)
	default:
		return value & (1<<bits - 1)
	}
}
