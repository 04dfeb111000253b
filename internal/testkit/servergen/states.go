package servergen

import (
	"strconv"
	"strings"
	"time"

	"github.com/arena/arena/internal/text/display"
)

// sendState sends a player its room's present state, unless a fault withholds it.
func (s *Server) sendState(p *player, due time.Duration) {
	g, fault := s.game, s.game.Fault
	hits := func(kind Kind) bool { return fault.hits(kind, p.room.number, p.bot, due) }
	if !hits(LateAcks) && !hits(Deaf) {
		p.ack = p.seq
	}
	p.due++
	if hits(Repeat) {
		s.repeatState(p)
		return
	}
	if hits(Freeze) || hits(Skipped) && p.due%(2+int(10*(1-fault.Size))) == 0 {
		return
	}
	if p.fresh {
		p.fresh = false
		s.holdHistory(p)
	}
	p.held = append(p.held, state{tick: p.room.steps / g.stepsPerTick(), ack: p.ack, work: p.room.work})
	if hits(Stall) && fault.Bot != All || hits(Bursts) && len(p.held) < 2+int(3*fault.Size) {
		return
	}
	for _, next := range p.held {
		s.transmit(p, next)
	}
	p.held = p.held[:0]
}

// holdHistory queues the states before the present one. No tick is below 0.
func (s *Server) holdHistory(p *player) {
	g := s.game
	for back := int64(g.History); back > 0; back-- {
		if steps := p.room.steps - back*g.stepsPerState(); steps >= 0 || g.NoTicks || g.FirstTick+steps >= 0 && g.stepsPerTick() == 1 {
			p.held = append(p.held, state{tick: steps / g.stepsPerTick(), ack: p.ack, work: p.room.work})
		}
	}
}

func (s *Server) transmit(p *player, next state) {
	g := s.game
	next.at = s.departure()
	p.play.states = append(p.play.states, next)
	send := func(line string) { p.peer.send(line, g.Transport.Reliable) }

	ack := "-"
	if !g.Fault.hits(Deaf, p.room.number, p.bot, 0) {
		ack = g.wrap(next.ack, g.AckBits)
	}
	work := strconv.FormatFloat(display.Milliseconds(next.work), 'f', -1, 64)
	tick := g.wrap(g.FirstTick+next.tick, g.TickBits)
	line := "state " + tick + " " + ack + " " + work
	if g.JSON {
		line = strings.Replace("state ["+tick+","+ack+","+work+"]", ",-,", ",null,", 1)
	}
	for range g.Chatter {
		send("chat")
	}
	for range max(1, g.Copies) {
		send(line)
	}
	if g.Acks == AcksAlone {
		send("ack " + ack)
	}
	if g.Echo > 0 && len(p.sent) >= g.Echo {
		send(p.sent[len(p.sent)-g.Echo])
	}
	p.sent = append(p.sent, line)
}

func (s *Server) repeatState(p *player) {
	if len(p.sent) > 0 {
		p.peer.send(p.sent[len(p.sent)-1], s.game.Transport.Reliable)
	}
}

func (g Game) wrap(value int64, bits int) string {
	switch {
	case bits == 0:
	case g.Signed:
		value = value << (64 - bits) >> (64 - bits)
	default:
		value &= 1<<bits - 1
	}
	return strconv.FormatInt(value, 10)
}

// serveSide keeps a player's second socket busy until it leaves.
func (s *Server) serveSide(p *player, side *peer) {
	if p.side != nil {
		return
	}
	p.side = side
	g, interval := s.game, 400*ms
	if g.Side == Voice {
		interval = time.Duration(float64(time.Second) / (2 * g.StateRate))
	}
	s.running.Go(func() {
		if g.Side == Lobby {
			s.locked(func() { side.send("wait", true) })
			s.sleepUntil(g.Queue)
			s.locked(func() { side.send("go", true) })
		}
		for gone := false; !gone && s.sleepUntil(s.now()+interval) && s.unblocked(); {
			s.locked(func() {
				side.send("chat", true)
				gone = p.gone
			})
		}
	})
}
