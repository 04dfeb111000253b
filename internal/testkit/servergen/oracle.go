package servergen

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Grade is what the players got. Between clearly healthy and clearly bad, any verdict will do.
type Grade int

// The grades, from best to worst.
const (
	Healthy Grade = iota
	Unclear
	Bad
)

func (g Grade) String() string { return [...]string{"healthy", "margin", "bad"}[g] }

// Truth is the worst that the server did to any player.
type Truth struct {
	Grade Grade
	Why   string
	Ended time.Duration // when the last bot left
	// Unprovable marks a bad server for which the rules give INVALID, even with no link and no stall.
	Unprovable bool
	// LostBoundary marks a plain UDP game in which a bot missed a message that begins or ends a round.
	LostBoundary bool
}

// oracle grades every sample against the limits in docs/verdict.md, with a margin on either side.
//
// It reads each session twice. A server is Healthy if all is well in everything that it sent before the bot left.
// It is Bad only for what the bot surely got, which leaves out what may still have been on the link.
type oracle struct {
	game    Game
	period  float64 // between two states, in seconds
	frame   float64 // of the game's client, in those periods; see blur
	ceiling Grade   // the worst that this reading can prove
	truth   Truth
}

func consultOracle(game Game, sessions []*session) Truth {
	o := &oracle{game: game, period: 1 / game.StateRate, frame: game.Client.Frame.Seconds() * game.StateRate}
	for _, o.ceiling = range []Grade{Unclear, Bad} {
		for bot := range game.Bots {
			o.gradeBot(bot, slices.DeleteFunc(slices.Clone(sessions), func(s *session) bool { return s.bot != bot }))
		}
	}
	for _, s := range sessions {
		o.truth.Ended = max(o.truth.Ended, s.left)
	}
	// The oracle sees only the players that got in. A blocked server's socket can overflow, and so lose a bot's hello.
	if f := game.Fault; f.Kind == Blocked && o.truth.Grade == Healthy && f.From < o.truth.Ended+time.Second && f.To-f.From > time.Second {
		o.truth.Grade, o.truth.Why = Unclear, "the process was blocked while no bot played"
	}
	o.truth.LostBoundary = slices.ContainsFunc(sessions, o.lostBoundary)
	o.truth.Unprovable = o.unprovable(sessions)
	return o.truth
}

var never = math.Inf(1)

// grade notes a figure that is healthy up to one bound, and bad past another.
func (o *oracle) grade(bot int, what string, figure, healthy, bad float64) {
	bound := healthy
	if o.ceiling == Bad {
		bound = bad
	}
	if figure > bound && o.ceiling > o.truth.Grade {
		o.truth = Truth{Grade: o.ceiling, Why: fmt.Sprintf("bot %d: %s: %.3g", bot, what, figure)}
	}
}

// blur is how many periods a client's frames may hide of a fault. It sees the start up to a frame late, and the judge subtracts a frame.
func (o *oracle) blur() float64 { return 2 * o.frame }

func (o *oracle) gradeBot(bot int, sessions []*session) {
	var all []*play
	var timeIn time.Duration
	for _, s := range sessions {
		timeIn += s.left - s.came
		if s.dropped > 0 {
			o.grade(bot, "seconds in the run after a drop", (s.left - s.dropped).Seconds(), -never, o.inFlight().Seconds())
		}
		plays := o.read(s)
		for _, p := range plays {
			o.gradeGaps(bot, p)
			o.gradeWindows(bot, p)
			o.gradeAcks(bot, p)
		}
		for _, round := range byRound(plays) {
			o.gradeRate(bot, "a round", round, true)
		}
		all = append(all, plays...)
	}
	o.gradeRate(bot, "all rounds", all, false)
	o.gradeWork(bot, all)
	if !slices.ContainsFunc(all, func(p *play) bool { return len(p.states) > 0 }) {
		o.gradeUnplayed(bot, timeIn, len(all) > 0)
	}
}

// inFlight is how long a message may take to be seen.
func (o *oracle) inFlight() time.Duration { return o.game.Link.inFlight() + o.game.Client.Frame }

// inFlight is how long a message may be on the link, with one resend.
func (l Link) inFlight() time.Duration {
	wait := l.Delay + l.Jitter
	if l.Loss > 0 {
		wait += 2*(l.Delay+l.Jitter) + 300*ms
	}
	if l.Kbit == narrow {
		wait += 2 * time.Second
	}
	return wait
}

func (o *oracle) lostBoundary(s *session) bool {
	delivered := s.left - o.game.Link.Delay - o.game.Link.Jitter - frame
	return s.heard < len(s.announced) && s.announced[s.heard] < delivered
}

// read returns the part of a session's plays that counts in this reading.
func (o *oracle) read(s *session) (plays []*play) {
	for _, p := range s.plays {
		from, to := p.from, min(p.to, s.left)
		if o.ceiling == Bad {
			to = min(to, s.left-o.inFlight())
			if o.lostBoundary(s) {
				from += 2 * repeatInterval
			}
		}
		if from < to {
			plays = append(plays, p.cut(from, to))
		}
	}
	return plays
}

func (p play) cut(from, to time.Duration) *play {
	if from > p.from {
		p.gapFrom = from
	}
	p.from, p.to = from, to
	p.states = slices.DeleteFunc(slices.Clone(p.states), func(s state) bool { return s.at < from || s.at > to })
	p.inputs = slices.DeleteFunc(slices.Clone(p.inputs), func(in input) bool { return in.at < from || in.at > to })
	return &p
}

func byRound(plays []*play) (rounds [][]*play) {
	for i, p := range plays {
		if i == 0 || p.round != plays[i-1].round {
			rounds = append(rounds, nil)
		}
		rounds[len(rounds)-1] = append(rounds[len(rounds)-1], p)
	}
	return rounds
}

// gradeUnplayed is for a bot without a state. It may be excused: as one of too few to fill a room, or as one that came too late.
func (o *oracle) gradeUnplayed(bot int, timeIn time.Duration, wasInARoom bool) {
	g := o.game
	healthy, bad := -1.0, never
	if g.Fault.Kind == None && (g.Stay == 0 || g.Results == 0) { // the run should have waited for the matchmaker
		healthy = never
	}
	inFullRoom := (bot/g.RoomSize+1)*g.RoomSize <= g.Bots
	if g.Fault.Kind == NeverStart && !wasInARoom && inFullRoom && (g.RoomSize > 1 || g.namesTellRoomsApart()) {
		bad = max(g.Duration/2, 2*(g.Queue+g.Results)).Seconds()
	}
	o.grade(bot, "seconds without play", timeIn.Seconds(), healthy, bad)
}

func (g Game) namesTellRoomsApart() bool { return g.Names == FreshNames || g.Names == FixedNames }

// unprovable reports whether the fault looks to arena like a mistake in the run's set-up.
func (o *oracle) unprovable(sessions []*session) bool {
	g := o.game
	switch g.Fault.Kind {
	case NeverStart: // or are they too few for the one large room that arena sees?
		return !g.namesTellRoomsApart()
	case Deaf: // or does the script read the wrong field?
		return !slices.ContainsFunc(sessions, func(s *session) bool {
			return !g.Fault.hits(Deaf, s.bot/g.RoomSize, s.bot, 0) && len(s.plays) > 0 && len(s.plays[0].states) > 0
		})
	default:
		return false
	}
}
