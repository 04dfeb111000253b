package smoke

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/proto"
)

const (
	room = "match/smoke"
	// coins is the most that a match can have, so that even a short one has scores.
	coins        = 100
	timeout      = 15 * time.Second
	pollInterval = 5 * time.Millisecond
)

// errNotTried is a step's answer when the match gave it nothing to judge.
var errNotTried = errors.New("not tried")

// match is what the steps share.
type match struct {
	Options
	settings proto.Settings
	dialer   *dial.Dialer
	addrs    []*url.URL // used in turn

	players []*player      // those who are connected
	members []proto.Member // what every Lobby should list by now
	host    uint16         // and whom it should name as host
	dropped view           // the first host's, when it hung up

	firstTick, lastTick uint32
	results             proto.Results
}

// play takes the steps in order. Each builds on those before it, so none is tried after a failure.
func play(ctx context.Context, o Options, dialer *dial.Dialer, addrs ...*url.URL) *Result {
	m := &match{Options: o, settings: proto.Settings{Seconds: uint16(o.Seconds), Coins: coins}, dialer: dialer, addrs: addrs}
	defer func() {
		for _, p := range m.players {
			p.disconnect()
		}
	}()
	r := &Result{
		Verdict: conformance.Passed, answer: "Every step of the match worked.",
		subject: fmt.Sprintf("A match of %d players and %s", o.Players, display.Plural(o.Seconds, "second")),
	}
	for _, step := range steps {
		saw, err := "", errNotTried
		if r.Verdict != conformance.Failed && ctx.Err() == nil {
			saw, err = step.take(m, ctx)
		}
		switch {
		case err == nil:
			r.note(step.name, saw, conformance.Passed)
		case ctx.Err() != nil:
			r.Verdict, r.answer = conformance.Interrupted, "The match was stopped before its end."
			r.note(step.name, "", conformance.NotTried)
		case errors.Is(err, errNotTried):
			r.note(step.name, saw, conformance.NotTried)
		default:
			r.note(step.name, err.Error(), conformance.Failed)
		}
	}
	return r
}

// connect adds a player, and waits for its Welcome.
func (m *match) connect(ctx context.Context, name string, hello proto.Message) (*player, error) {
	dialing, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := client.Dial(dialing, m.dialer, m.addrs[len(m.players)%len(m.addrs)])
	if err != nil {
		return nil, fmt.Errorf("%s could not connect: %w", name, err)
	}
	p := newPlayer(name, conn, hello)
	m.players = append(m.players, p)
	return p, m.await(ctx, timeout, func(v view) error { return expect(v.welcome.ID != 0, "got no Welcome") }, p)
}

// await waits until each of players has had a view that met the condition. Past the
// limit, the error is the condition's last problem. Any lost connection ends the wait.
func (m *match) await(ctx context.Context, limit time.Duration, condition func(view) error, players ...*player) error {
	// Counting polls, not time, keeps a pause of this process from being blamed on the server.
	for polls := limit / pollInterval; len(players) > 0; {
		problem := condition(players[0].view())
		if problem == nil {
			players = players[1:]
			continue
		}
		for _, p := range m.players {
			if err := p.view().lost; err != nil {
				return err
			}
		}
		polls--
		if polls < 0 {
			return fmt.Errorf("%s %w", players[0].name, problem)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// wholeMatch is the limit for something that may come only at the end of play.
func (m *match) wholeMatch() time.Duration { return time.Duration(m.Seconds)*time.Second + timeout }

// expect returns an error unless ok. Its text continues a sentence that begins with a player's name.
func expect(ok bool, problem string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(problem, args...)
}
