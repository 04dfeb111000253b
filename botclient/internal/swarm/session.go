package swarm

import (
	"math"
	"math/rand/v2"
	"net"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/internal/net/prefetch"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/scenarios"
)

// Session is one bot's time from dialling to leaving, as its Driver sees it.
// It belongs to its loop's goroutine. Moments are times since the run began.
type Session struct {
	// Meter takes the driver's violations, traffic and own measures, and knows whether the bot plays.
	Meter *track.Meter
	// Link is nil unless a network is simulated.
	Link Link
	// InHand is the connection that brought the latest message.
	InHand *Path

	Index  int    // the bot's number in the run
	Addr   string // the run's address, as typed
	Room   string // the room to ask for
	Random *rand.Rand
	Dialer *dial.Dialer
	// Secrets masks a server's or a client's text. A driver passes all of that through it, before any cut, but for a room's name.
	Secrets secret.Mask
	// NoInputs is for a driver to set if it sends none, so that none can be late.
	NoInputs bool
	// Hot lists what each input and each state will touch. A driver adds its own objects.
	Hot prefetch.List

	loop   *loop
	bot    *bot
	group  *scenarios.Group
	driver Driver
	began  time.Duration
	tasks  *tasks // nil while none is running

	period   time.Duration // between inputs
	seq      int64         // of the latest input
	input    timer
	deadline timer // of the join, then of a stay with churn

	reporter Reporter // nil unless a program outside arena plays the bot

	statesOn    *Path
	disconnects []*disconnect // not yet replaced, the oldest first
	leaveDue    bool          // the plan has the bot leave once they are
	comesBack   bool
}

func newSession(l *loop, b *bot, newDriver Factory, began time.Duration) *Session {
	plan := &l.swarm.plan
	s := &Session{
		Index: b.index, Addr: plan.Scenario.Addr, Room: b.room, Random: &b.source.Rand, Dialer: plan.Dialer,
		loop: l, bot: b, group: &plan.Scenario.Groups[b.group], began: began,
	}
	s.Secrets = plan.Dialer.Secrets.ForSession()
	s.period = measure.Period(s.group.InputRate)
	s.Meter = b.measures.NewMeter(s.period, s.began)
	prefetch.Add(&s.Hot, s)
	prefetch.Add(&s.Hot, s.Meter)
	prefetch.Add(&s.Hot, &b.source)
	s.driver = newDriver(s)
	return s
}

func (s *Session) start() {
	s.deadline.action = actionFunc(s.joinTimedOut)
	s.loop.timers.set(&s.deadline, s.began+s.JoinTimeout(), nil)
	s.driver.Start()
}

// JoinTimeout is how long a bot may take to get in, or to connect again.
func (s *Session) JoinTimeout() time.Duration { return s.loop.swarm.plan.Scenario.JoinTimeout }

// JoinTimeLeft is what remains of the JoinTimeout of a bot that is not yet in. For any other it is the whole.
func (s *Session) JoinTimeLeft() time.Duration {
	if !s.joining() {
		return s.JoinTimeout()
	}
	return s.began + s.JoinTimeout() - s.Now()
}

// Network returns the link that is simulated for the bot.
func (s *Session) Network() scenarios.Network { return s.group.Network }

// NewRandom returns the next of the bot's own streams of random numbers, which follow from the seed and leave Random alone.
func (s *Session) NewRandom() *rand.Rand {
	s.bot.streams++
	return rand.New(rand.NewPCG(s.loop.swarm.plan.Scenario.Seed, uint64(s.bot.streams)<<32|uint64(s.Index)))
}

// Now returns the present moment.
func (s *Session) Now() time.Duration { return s.loop.swarm.now() }

// Moment returns the moment of a time from the poller.
func (s *Session) Moment(at time.Time) time.Duration { return at.Sub(s.loop.swarm.started) }

func (s *Session) planLeaving(joined time.Duration) {
	s.deadline.action = actionFunc(s.leaveOnceConnected)
	stay := s.group.Churn.Stay
	switch {
	case !s.bot.wanted:
		s.loop.timers.set(&s.deadline, joined, nil)
	case s.bot.party != nil:
		s.deadline.cancel()
		s.bot.party.planLeaving(joined)
	case stay > 0:
		s.loop.timers.set(&s.deadline, joined+s.bot.around(stay), nil)
	default:
		s.deadline.cancel()
	}
}

// firstInput returns the first moment after now in a bot's own phase of the
// period. Steps of the golden ratio spread any number of bots evenly.
func firstInput(index int, period, now time.Duration) time.Duration {
	_, share := math.Modf(float64(index) * math.Phi)
	first := now.Truncate(period) + time.Duration(share*float64(period)).Truncate(poll.Interval)
	if first < now {
		first += period
	}
	return first
}

// inputSender is a Session as its input timer's action. A closure would cost a cache miss for each input.
type inputSender Session

func (s *inputSender) run() { (*Session)(s).sendInput() }

// sendInput keeps to the plan, which avoids coordinated omission. After a stall it sends only
// the newest of the inputs that are late, because a burst could get the bot kicked for flooding.
func (s *Session) sendInput() {
	due := s.input.at
	next, late := due+s.period, s.Meter.Planned(due, s.Now())
	s.loop.timers.set(&s.input, next, &s.Hot)
	s.seq++
	sent := track.Event{Kind: track.SentInput, Seq: s.seq, Felt: due, Wire: due}
	if s.Link != nil {
		sent.Wire = track.OnItsWay
	}
	s.Meter.Observe(&sent)
	if late && next <= s.loop.turn {
		return // the link is not told, so this input counts as leaving with the next one that is really sent
	}
	if s.Link != nil {
		s.Link.BeginInput(s.seq)
		defer s.Link.EndInput()
	}
	s.driver.Input(s.seq)
}

// InputPlanned tells a driver's Input when it was due.
func (s *Session) InputPlanned() time.Duration { return s.input.at - s.period }

// Adopt hands conn to the loop's poller.
func (s *Session) Adopt(conn net.Conn, handler poll.Handler) (*poll.Socket, error) {
	socket, err := s.loop.poller.Add(conn, handler)
	if err == nil {
		socket.OnOverflow(s.overflowed)
	}
	return socket, err
}
