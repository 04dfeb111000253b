package swarm

import (
	"net"
	"time"

	"github.com/arena/arena/internal/net/poll"
	"github.com/arena/arena/scenarios"
)

// Program is one run of a program that plays a Party. Its methods run on the party's loop, and must not block.
type Program interface {
	// Start launches the program. Once that is up, it calls Dial for each bot.
	Start()
	// Stop ends the program, whose bots have no session left. It leads to the party's Gone.
	Stop()
}

// Launcher makes the programs of one group.
type Launcher func(*Party) Program

type partyStage uint8

const (
	absent   partyStage = iota
	starting            // no bot has dialled yet
	up
	stopping
)

// Party is the bots that one program outside arena plays. They come and go together: the load profile and churn
// start and stop the program, and the program says when each bot dials.
type Party struct {
	First, Count int // the bots' numbers in the run
	Group        *scenarios.Group

	loop    *loop
	bots    []*bot
	program Program
	stage   partyStage

	wanted    bool
	leaving   bool
	leaveAt   time.Duration // with churn, once a bot is in; else 0
	comesBack bool          // the program starts at backAt, or as soon after that as its last run has gone
	backAt    time.Duration
	sessions  int
	untried   int // bots that have been wanted, and whose first join is still open
}

// want says whether the load profile asks for the party.
func (p *Party) want(wanted bool) {
	if wanted == p.wanted {
		return
	}
	p.wanted, p.comesBack, p.backAt = wanted, wanted, 0
	if !wanted {
		p.leave()
	} else if p.untried == 0 && !p.bots[0].tried {
		p.untried = p.Count
		p.loop.scheduler.untried += p.Count
	}
}

// follow starts or stops the program when that is due.
func (p *Party) follow(now time.Duration) {
	switch p.stage {
	case absent:
		// Bots that were ever wanted try once, since the verdict counts on every bot.
		if p.untried > 0 || p.comesBack && now >= p.backAt {
			p.start()
		}
	case starting:
		if p.leaving && p.untried == 0 {
			p.stop()
		}
	case up:
		if p.leaveAt > 0 && now >= p.leaveAt && !p.leaving {
			p.leave()
		}
		if p.sessions > 0 {
			return
		}
		if churn := p.Group.Churn; churn.Stay > 0 && !p.comesBack {
			p.comeBack(p.bots[0].around(churn.Away))
		}
		p.stop()
	}
}

// busy reports whether the party has a part still to play.
func (p *Party) busy() bool {
	return p.stage == starting || p.stage == up || p.comesBack || p.untried > 0
}

func (p *Party) start() {
	p.stage, p.comesBack, p.leaving, p.leaveAt = starting, false, !p.wanted, 0
	for _, b := range p.bots {
		b.wanted = p.wanted
	}
	p.program = p.loop.swarm.plan.Launchers[p.bots[0].group](p)
	p.program.Start()
}

func (p *Party) stop() {
	if p.stage == starting || p.stage == up {
		p.stage = stopping
		for _, b := range p.bots {
			if b.session != nil {
				b.session.Leave()
			}
		}
		p.program.Stop()
	}
}

// leave makes the bots leave as planned. As with any bot, one that is still joining leaves once it is in.
func (p *Party) leave() {
	p.leaving = true
	for _, b := range p.bots {
		b.leave(p.loop.turn)
	}
}

func (p *Party) planLeaving(joined time.Duration) {
	if stay := p.Group.Churn.Stay; stay > 0 && p.leaveAt == 0 {
		p.leaveAt = joined + p.bots[0].around(stay)
	}
}

func (p *Party) comeBack(pause time.Duration) { p.comesBack, p.backAt = p.wanted, p.loop.turn+pause }

// Dial begins a session for bot number First+i, which has none. The join timeout starts at the given moment.
func (p *Party) Dial(i int, at time.Duration, driver Factory) {
	p.stage = up
	p.sessions++
	b := p.bots[i]
	b.session = newSession(p.loop, b, driver, at)
	b.session.start()
}

// Leaving reports whether the bots are due to leave, so that none should dial again.
func (p *Party) Leaving() bool { return p.leaving }

// Restart ends the sessions of a program that has exited as planned, and starts it again after a pause.
func (p *Party) Restart(refused bool) {
	pause := minSession
	if refused {
		pause = minRetry
	}
	p.comeBack(pause)
	p.stop()
}

// Gone notes that the program which was stopped has ended, so that the next one may start.
func (p *Party) Gone() { p.stage, p.program = absent, nil }

// Now returns the present moment.
func (p *Party) Now() time.Duration { return p.loop.swarm.now() }

// Moment returns the moment of a time from the poller.
func (p *Party) Moment(at time.Time) time.Duration { return at.Sub(p.loop.swarm.started) }

// NewTimer returns a timer that is not set, and that belongs to no session.
func (p *Party) NewTimer(action func()) *Timer {
	return &Timer{loop: p.loop, timer: timer{action: actionFunc(action)}}
}

// Go runs a task that may block, and then calls the func that it returns on the loop. The run does not end before that.
func (p *Party) Go(task func() (then func())) {
	p.loop.tasks++
	go func() { p.loop.completions <- task() }()
}

// Adopt hands conn to the loop's poller.
func (p *Party) Adopt(conn net.Conn, handler poll.Handler) (*poll.Socket, error) {
	return p.loop.poller.Add(conn, handler)
}

// Behind reports whether the loop's sockets may hold more that came before this turn.
func (p *Party) Behind() bool { return p.loop.poller.Behind() }
