package server_test

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sync"
	"testing/synctest"
	"time"
	"weak"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
)

// validator wraps each game of a simulation. It decides when a step ends,
// checks what goes in and out, and numbers the step in a Notice, so that a
// client can look up what it should have been sent.
type validator struct {
	s             *simulation
	steps         []*stepOutput
	injectsFaults bool // whether games may panic or hang
	faulted       bool // whether one has
	stop          func()
	stopped       chan struct{}

	mu      sync.Mutex
	waiting []*watchedGame
	games   []weak.Pointer[watchedGame]
}

// stepOutput is what one step of a game showed.
type stepOutput struct {
	players []proto.Player
	coins   []proto.Coin
	walkers map[uint16]proto.Walker // nil outside the MUD
	over    bool
}

func newValidator(s *simulation) *validator {
	r := &validator{s: s, injectsFaults: s.oneIn(5), stopped: make(chan struct{})}
	r.stop = sync.OnceFunc(func() {
		close(r.stopped)
		synctest.Wait()
		r.waiting = nil
	})
	return r
}

func (r *validator) watch(definitions []game.Definition) (watched []game.Definition) {
	for _, d := range definitions {
		w := d
		w.New = func(setup game.Setup) game.Game {
			g := &watchedGame{
				Game: d.New(setup), validator: r, definition: d, setup: setup,
				born: time.Now(), proceed: make(chan bool), attended: map[uint16]bool{},
			}
			if d.EventDriven {
				g.latest.walkers = map[uint16]proto.Walker{}
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			r.games = append(r.games, weak.Make(g))
			return g
		}
		watched = append(watched, w)
	}
	return watched
}

// release lets the waiting steps run, one at a time. Now and then it holds one up, or makes it fail.
func (r *validator) release() {
	for g := r.takeDue(); g != nil; g = r.takeDue() {
		switch s := r.s; {
		case s.oneIn(300):
			r.hold(g, s.between(time.Millisecond, 600*time.Millisecond))
		case r.injectsFaults && s.oneIn(1000):
			r.faulted = true
			r.hold(g, 11*time.Second)
		default:
			panics := r.injectsFaults && s.oneIn(300)
			r.faulted = r.faulted || panics
			g.proceed <- panics
			synctest.Wait()
		}
	}
}

func (r *validator) hold(g *watchedGame, d time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	g.heldUntil, r.waiting = time.Now().Add(d), append(r.waiting, g)
}

// takeDue goes by the games' seeds, since the order in which they came to wait is the scheduler's.
func (r *validator) takeDue() *watchedGame {
	r.mu.Lock()
	defer r.mu.Unlock()
	slices.SortFunc(r.waiting, func(a, b *watchedGame) int { return cmp.Compare(a.setup.Seed, b.setup.Seed) })
	for i, g := range r.waiting {
		if !time.Now().Before(g.heldUntil) {
			r.waiting = slices.Delete(r.waiting, i, i+1)
			return g
		}
	}
	return nil
}

func (r *validator) inMemory() (n int) {
	for _, g := range r.games {
		if g.Value() != nil {
			n++
		}
	}
	return n
}

type watchedGame struct {
	game.Game
	validator  *validator
	definition game.Definition
	setup      game.Setup

	proceed         chan bool // whether to panic
	born, heldUntil time.Time
	steps           int
	attended        map[uint16]bool // for each player
	latest          stepOutput
}

func (g *watchedGame) Step(events []game.Event, out *game.Output) {
	r := g.validator
	r.hold(g, 0)
	select {
	case <-r.stopped:
		return
	case panics := <-g.proceed:
		if panics {
			panic("injected fault")
		}
	}
	g.checkEvents(events)
	g.Game.Step(events, out)
	next := stepOutput{players: slices.Clone(out.Players), coins: slices.Clone(out.Coins), over: out.Over}
	g.checkPace(next.players)
	if g.definition.EventDriven {
		if len(events) == 0 {
			return
		}
		next.walkers = g.walk(events, out.Messages)
	}
	number := proto.Notice(binary.BigEndian.AppendUint32(nil, uint32(len(r.steps))))
	out.Messages = slices.Insert(out.Messages, 0, game.Message{Frame: number.Append(nil)})
	g.latest, r.steps = next, append(r.steps, &next)
}

// checkEvents holds the server to what package game promises, and to the size of a room.
func (g *watchedGame) checkEvents(events []game.Event) {
	s := g.validator.s
	for _, e := range events {
		attended, known := g.attended[e.Player]
		if known == (e.Kind == game.Joined) || known && e.Kind != game.Left && attended == (e.Kind == game.Resumed) || g.latest.over {
			s.Errorf("%s was given %+v; its players, and whether they are attended: %v", g.definition.Name, e, g.attended)
		}
		if g.attended[e.Player] = e.Kind != game.Unattended; e.Kind == game.Left {
			delete(g.attended, e.Player)
		}
		if size := cmp.Or(g.definition.RoomSize, s.config.RoomSize); len(g.attended) > size {
			s.Errorf("%s has %d players in %d seats", g.definition.Name, len(g.attended), size)
		}
	}
}

// checkPace bounds both how far a step moves a player and how often steps come.
func (g *watchedGame) checkPace(players []proto.Player) {
	const speed, catchUp = 200, 250 * time.Millisecond
	s, rate := g.validator.s, float64(g.setup.TickRate)
	if g.steps++; float64(g.steps) > (time.Since(g.born)+catchUp).Seconds()*rate+2 { // the first, and one for the last departure
		s.Errorf("%s took %d steps in %v", g.definition.Name, g.steps, time.Since(g.born))
	}
	for _, p := range players {
		for _, old := range g.latest.players {
			if d := distance(old, p.X, p.Y); old.ID == p.ID && (d > speed/rate+math.Sqrt2 || p.Score < old.Score) {
				s.Errorf("%s moved %+v to %+v in one step at %v Hz", g.definition.Name, old, p, rate)
			}
		}
	}
}

// walk returns where everyone in the MUD is after a step, and checks that they took exits.
func (g *watchedGame) walk(events []game.Event, messages []game.Message) map[uint16]proto.Walker {
	walkers := maps.Clone(g.latest.walkers)
	for _, m := range messages {
		f := proto.Frame{Type: proto.Type(m.Frame[2]), Body: m.Frame[3:]}
		var moved proto.Moved
		if f.Type == proto.TypeMoved && (moved.Decode(f.Body) != nil || !slices.Contains(walkers[moved.ID].Place.Exits(), moved.To)) {
			g.validator.s.Errorf("%+v went to %v", walkers[moved.ID], moved.To)
		}
		if m.To == game.Everyone {
			want(g.validator.s, "the MUD's news", follow(&walkers, f), nil)
		}
	}
	for _, e := range events {
		if e.Kind == game.Left {
			delete(walkers, e.Player)
		}
	}
	return walkers
}

func distance(p proto.Player, x, y uint16) float64 {
	dx, dy := float64(p.X)-float64(x), float64(p.Y)-float64(y)
	return math.Sqrt(dx*dx + dy*dy)
}

// seenBy works a view out the slow way, with no grid.
func (t *stepOutput) seenBy(id uint16, radius int) ([]proto.Player, []proto.Coin) {
	i := slices.IndexFunc(t.players, func(p proto.Player) bool { return p.ID == id })
	if i < 0 {
		return nil, nil // every client that is sent a state has a body in it
	}
	far := func(x, y uint16) bool { return radius > 0 && distance(t.players[i], x, y) > float64(radius) }
	return slices.DeleteFunc(slices.Clone(t.players), func(p proto.Player) bool { return far(p.X, p.Y) }),
		slices.DeleteFunc(slices.Clone(t.coins), func(c proto.Coin) bool { return far(c.X, c.Y) })
}
