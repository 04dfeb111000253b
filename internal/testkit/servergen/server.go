package servergen

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// Server plays a Game. It runs on a fake clock too.
type Server struct {
	game    Game
	started time.Time
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	rooms   []*room
	players []*player // all that there have been
}

type room struct {
	number  int
	players []*player
	round   int // or betweenRounds
	steps   int64
	work    time.Duration
}

const betweenRounds = -1

// Start starts the game's rooms.
func Start(game Game) *Server {
	s := &Server{game: game, started: time.Now()}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	for number := range game.rooms() {
		r := &room{number: number}
		r.round = s.roundAt(r, 0)
		s.rooms = append(s.rooms, r)
	}
	for _, r := range s.rooms {
		s.running.Go(func() { s.run(r) })
	}
	return s
}

// Close stops the server, and says what its players suffered.
func (s *Server) Close() Truth {
	s.cancel()
	s.running.Wait()
	for _, p := range s.players {
		p.stopPlay(s.now())
	}
	return consultOracle(s.game, s.players)
}

func (s *Server) now() time.Duration { return time.Since(s.started) }

func (s *Server) roundAt(r *room, at time.Duration) int {
	g := s.game
	at -= g.Queue
	switch {
	case at < 0, g.Fault.hits(NeverStart, r.number, All, 0):
		return betweenRounds
	case g.Ending == Endless:
		return 0
	case at%(g.Round+g.Results) >= g.Round:
		return betweenRounds
	default:
		return int(at / (g.Round + g.Results))
	}
}

func (s *Server) seat(bot int, to *peer) *player {
	r := s.rooms[bot/s.game.RoomSize]
	p := &player{peer: to, bot: bot, room: r, came: s.now()}
	r.players, s.players = append(r.players, p), append(s.players, p)
	s.announce(p)
	return p
}

func (s *Server) unseat(p *player) {
	if p != nil && slices.Contains(p.room.players, p) {
		p.stopPlay(s.now())
		p.went = s.now()
		p.room.players = slices.DeleteFunc(slices.Clone(p.room.players), func(other *player) bool { return other == p })
	}
}

// announce tells a player whether its room plays.
func (s *Server) announce(p *player) {
	p.sent, p.held = nil, nil
	if p.room.round == betweenRounds {
		p.stopPlay(s.now())
		p.send("wait")
		return
	}
	p.startPlay(s.now())
	round := p.room.round
	if s.game.Ending == ToNextMap || s.game.Ending == ToRedial {
		round = 0
	}
	p.send("room " + s.game.RoomName(p.room.number, round))
}

// run steps a room at the greater of its two rates.
func (s *Server) run(r *room) {
	g := s.game
	random := rand.New(rand.NewPCG(uint64(r.number), 1))
	period := time.Duration(float64(time.Second) / max(g.TickRate, g.StateRate))
	due := -time.Duration(random.Int64N(int64(period)))
	for {
		due += period
		if g.Fault.hits(Slow, r.number, All, due) {
			due += time.Duration(float64(period) * g.Fault.Size * g.Fault.Size)
		}
		start := due + time.Duration(random.Float64()*g.Jitter*float64(period))
		if g.Fault.hits(Stall, r.number, All, due) {
			start = g.Fault.To
		}
		if !s.sleepUntil(start) {
			return
		}
		if !g.Fault.hits(Freeze, r.number, All, due) {
			s.step(r, due, random)
		}
	}
}

func (s *Server) sleepUntil(at time.Duration) bool {
	// Timers that are due at once, on many goroutines, crash the race detector under synctest (go.dev/issue/78156).
	if at <= s.now() {
		return s.ctx.Err() == nil
	}
	select {
	case <-s.ctx.Done():
		return false
	case <-time.After(at - s.now()):
		return true
	}
}

func (s *Server) step(r *room, due time.Duration, random *rand.Rand) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.game
	if g.Fault.hits(Repeat, r.number, All, due) {
		for _, p := range r.players {
			p.repeat()
		}
		return
	}
	if round := s.roundAt(r, due); round != r.round && (g.Ending != ToRedial || r.round == betweenRounds) {
		s.changeRound(r, round)
	} else if round != r.round {
		defer s.hangUpOnAll(r) // just after a state, so that the players are back for the next
		r.round = round
	}
	if r.round == betweenRounds {
		return
	}
	stepRate := max(g.TickRate, g.StateRate)
	stepsPerTick, stepsPerState := int64(stepRate/g.TickRate), int64(stepRate/g.StateRate)
	if r.steps%stepsPerTick == 0 {
		r.work = s.workOf(r, due, random)
	}
	if r.steps%stepsPerState == 0 {
		for _, p := range r.players {
			s.sendState(p, r.steps/stepsPerTick, due)
		}
	}
	r.steps++
}

func (s *Server) workOf(r *room, due time.Duration, random *rand.Rand) time.Duration {
	share := 0.1
	if s.game.Fault.hits(LongTicks, r.number, All, due) {
		share = 0.4 + 0.5*s.game.Fault.Size
	}
	if s.game.VariedTicks {
		share += 0.02 * random.Float64()
	}
	return time.Duration(share * float64(time.Second) / s.game.TickRate).Round(time.Microsecond)
}

func (s *Server) changeRound(r *room, round int) {
	g := s.game
	wasPlaying := r.round != betweenRounds
	r.round = round
	// A round's first state keeps to the beat of the last.
	r.steps %= int64(max(g.TickRate, g.StateRate) / min(g.TickRate, g.StateRate))
	for _, p := range r.players {
		switch {
		case wasPlaying && g.Ending == ToNextMap:
		case wasPlaying && g.Ending == ToFinish:
			p.send("bye")
		default:
			s.announce(p)
		}
	}
	if wasPlaying && g.Ending == ToFinish {
		s.hangUpOnAll(r)
	}
}

func (s *Server) hangUpOnAll(r *room) {
	for _, p := range r.players {
		s.unseat(p)
		p.hangUp()
	}
}
