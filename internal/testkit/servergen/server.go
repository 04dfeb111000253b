package servergen

import (
	"context"
	"maps"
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
	players map[playerID]*player // all that there have been
}

type room struct {
	number  int
	players []*player // those that are connected
	round   int       // or betweenRounds
	steps   int64
	work    time.Duration
}

const betweenRounds = -1

// Start starts the game's rooms.
func Start(game Game) *Server {
	s := &Server{game: game, started: time.Now(), players: map[playerID]*player{}}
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

// Close stops the server, and says what its players got.
func (s *Server) Close() Truth {
	s.cancel()
	s.running.Wait()
	var sessions []*session
	for _, id := range slices.SortedFunc(maps.Keys(s.players), playerID.compare) {
		p := s.players[id]
		s.leave(p)
		sessions = append(sessions, &p.session)
	}
	return consultOracle(s.game, sessions)
}

func (s *Server) now() time.Duration { return time.Since(s.started) }

func (s *Server) locked(action func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	action()
}

// sleepUntil returns false once the server is closed.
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

// unblocked waits for the end of a Blocked fault, if it is on. It returns false once the server is closed.
func (s *Server) unblocked() bool {
	return !s.game.Fault.hits(Blocked, All, All, s.now()) || s.sleepUntil(s.game.Fault.To)
}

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

func (s *Server) run(r *room) {
	g, fault := s.game, s.game.Fault
	random := rand.New(rand.NewPCG(uint64(r.number), 1))
	period := g.period()
	due := -time.Duration(random.Int64N(int64(period)))
	for {
		due += period
		if fault.hits(Slow, r.number, All, due) {
			due += time.Duration(float64(period) * fault.Size * fault.Size)
		} else if fault.hits(Fast, r.number, All, due) {
			due -= time.Duration(float64(period) * fault.Size * fault.Size / 2)
		}
		start := due + time.Duration(random.Float64()*g.Jitter*float64(period))
		if fault.hits(Stall, r.number, All, due) {
			start = fault.To
		}
		if !s.sleepUntil(start) || !s.unblocked() {
			return
		}
		s.locked(func() { s.step(r, due, random) })
	}
}

func (s *Server) step(r *room, due time.Duration, random *rand.Rand) {
	g := s.game
	if g.Fault.hits(Repeat, r.number, All, due) {
		for _, p := range r.players {
			s.repeatState(p)
		}
		return
	}
	if round := s.roundAt(r, due); round != r.round {
		if g.Ending == ToRedial && r.round != betweenRounds {
			defer s.hangUpOnAll(r) // just after a state, so that the players are back for the next
		}
		s.changeRound(r, round)
	}
	s.closeConnections(r, due)
	if r.round == betweenRounds || g.Fault.hits(Freeze, r.number, All, due) {
		return
	}
	if r.steps%g.stepsPerTick() == 0 {
		r.work = s.workOf(r, due, random)
	}
	if r.steps%g.stepsPerState() == 0 {
		for _, p := range r.players {
			s.sendState(p, due)
		}
	}
	r.steps++
}

func (g Game) stepsPerTick() int64  { return int64(max(g.TickRate, g.StateRate) / g.TickRate) }
func (g Game) stepsPerState() int64 { return int64(max(g.TickRate, g.StateRate) / g.StateRate) }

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
	g, ending := s.game, s.game.Ending
	if r.round == betweenRounds {
		ending = ToResults // they end, and are announced like any other round
	}
	r.round = round
	if ending != ToRedial && ending != ToNextZone {
		r.steps %= g.stepsPerTick() * g.stepsPerState() // the tick restarts, and the first state keeps to the beat of the last
	}
	for _, p := range r.players {
		switch ending {
		case ToNextMap:
			p.sent = nil
		case ToRedial:
		case ToNextZone:
			p.peer.send("zone", true)
		case ToFinish:
			s.finish(p)
		default:
			s.announce(p)
		}
	}
}

func (s *Server) hangUpOnAll(r *room) {
	for _, p := range r.players {
		s.hangUp(p)
	}
}

// closeConnections plays the faults that close one. It spares a session that may still be opening another, which would replace it.
func (s *Server) closeConnections(r *room, due time.Duration) {
	for _, p := range r.players {
		switch {
		case p.dropped > 0 || due < p.came+1500*ms:
		case s.game.Fault.hits(Kick, r.number, p.bot, due):
			p.dropped = s.now()
			s.hangUp(p)
		case s.game.Fault.hits(ChatClosed, r.number, p.bot, due) && p.side != nil:
			p.dropped = s.now()
			p.side.hangUp()
		}
	}
}
