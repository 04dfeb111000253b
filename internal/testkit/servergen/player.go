package servergen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Over plain UDP, a message that begins or ends a round is sent twice more, this far apart.
const repeatInterval = 300 * ms

type playerID struct{ bot, session int }

func (a playerID) compare(b playerID) int { return cmp.Or(a.bot-b.bot, a.session-b.session) }

// player is the server's view of one session.
type player struct {
	session
	room          *room
	peer, oldZone *peer // the connection that carries its states, and the one that did until a handover
	side          *peer
	gone          bool

	status string // the latest message that began or ended a round
	round  int    // counts those in which it played
	play   *play  // nil unless it is owed states
	fresh  bool   // it has had no state in this round

	seq, ack int64
	due      int      // counts the states that it was due
	held     []state  // to go out in a burst
	sent     []string // the lines of this round's states
}

// handle takes a line from a bot. bot.js describes the protocol.
func (s *Server) handle(from *peer, line string) {
	if seq, err := strconv.ParseInt(line, 10, 64); err == nil {
		s.takeInput(from, seq)
		return
	}
	words := strings.Fields(line)
	if len(words) != 3 {
		return
	}
	bot, _ := strconv.Atoi(words[1])
	number, _ := strconv.Atoi(words[2])
	switch p := s.player(playerID{bot, number}); {
	case p.gone:
	case words[0] != "hello":
		s.serveSide(p, from)
	case from.player == nil:
		s.connect(p, from)
	case from == p.peer:
		from.send("again "+p.status, true)
	}
}

func (s *Server) player(id playerID) *player {
	if s.players[id] == nil {
		s.players[id] = &player{session: session{bot: id.bot, came: s.now()}, room: s.rooms[id.bot/s.game.RoomSize]}
	}
	return s.players[id]
}

func (s *Server) takeInput(from *peer, seq int64) {
	p := from.player
	if p == nil {
		return
	}
	if p.oldZone != nil && from == p.peer {
		p.oldZone.hangUp()
		p.oldZone = nil
	}
	p.seq = max(p.seq, seq)
	if p.play != nil {
		p.play.inputs = append(p.play.inputs, input{seq, s.now()})
	}
}

// connect gives a player a connection: its first, one in place of a closed one, or one to the next zone.
func (s *Server) connect(p *player, to *peer) {
	to.player, p.oldZone, p.peer = p, p.peer, to
	if p.oldZone == nil {
		p.room.players = append(p.room.players, p)
	}
	switch {
	case p.status == "":
		s.announce(p)
	case p.play == nil:
		s.startPlay(p)
	}
}

// announce tells a player that a round begins, or that it must wait.
func (s *Server) announce(p *player) {
	previous := p.play
	s.stopPlay(p)
	p.sent, p.held = nil, nil
	if p.room.round == betweenRounds {
		s.tell(p, "wait")
		return
	}
	s.tell(p, "room "+s.game.RoomName(p.room.number, p.room.round))
	p.round, p.fresh = p.round+1, true
	s.startPlay(p)
	if previous != nil {
		p.play.gapFrom = previous.lastState()
	}
}

// finish ends a player's session. On a stream the server then closes, and otherwise the bot does.
func (s *Server) finish(p *player) {
	s.tell(p, "bye")
	if s.game.Transport == TCP {
		p.peer.hangUp()
	}
	s.stopPlay(p)
	s.unseat(p)
}

func (s *Server) tell(p *player, status string) {
	to := p.peer
	p.status = status
	to.send(status, true)
	if s.game.Transport != UDP {
		return
	}
	p.announced = append(p.announced, s.now())
	s.running.Go(func() {
		for repeats := 0; repeats < 2 && s.sleepUntil(s.now()+repeatInterval) && s.unblocked(); repeats++ {
			s.locked(func() { to.send("again "+p.status, true) })
		}
	})
}

func (s *Server) startPlay(p *player) {
	p.play = &play{round: p.round, from: s.departure(), gapFrom: s.departure()}
	p.plays = append(p.plays, p.play)
}

func (s *Server) stopPlay(p *player) {
	if p.play != nil {
		p.play.to, p.play = s.departure(), nil
	}
}

// hangUp closes a player's connection. The bot is still owed states, but how soon it can be back depends on the link and the generator.
func (s *Server) hangUp(p *player) {
	p.peer.hangUp()
	if !s.game.Undisturbed() || p.dropped > 0 {
		s.stopPlay(p)
	}
	s.unseat(p)
}

func (s *Server) unseat(p *player) {
	p.peer = nil
	p.room.players = slices.DeleteFunc(slices.Clone(p.room.players), func(other *player) bool { return other == p })
}

// leave notes that the bot has ended its session.
func (s *Server) leave(p *player) {
	if !p.gone {
		p.gone, p.left = true, s.now()
		s.stopPlay(p)
		s.unseat(p)
	}
}
