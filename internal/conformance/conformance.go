// Package conformance tries a server against the core of PROTOCOL.md, rule by
// rule. It sends only Join and Input, and judges by ticks and acks rather than
// by the clock wherever a rule allows, so that a busy machine changes no result.
// It also holds the abuse cases, which try some of the rules during a load test.
package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/proto"
)

const (
	timeout       = 5 * time.Second  // for any one answer
	budget        = 42 * time.Second // for the whole check
	timedAttempts = 3
	retryPause    = 250 * time.Millisecond
)

// Target is the server to check.
type Target struct {
	Addr   *url.URL // from dial.Parse
	Token  string
	Dialer *dial.Dialer
}

// rule is one requirement of the protocol, and the way to try it.
type rule struct {
	name     string
	expected string
	try      func(*attempt) (saw string)
	timed    bool // a stall can fail it, so it gets further attempts
	tcpOnly  bool // a WebSocket message holds whole frames, and has its own way to close
}

var rules = slices.Concat(joinRules, frameRules, inputRules, worldRules, coinRules, limitRules)

// Check tries all rules at once, each in a room of its own. It returns an
// error only if it cannot start. If ctx ends early, the result is Interrupted.
func Check(ctx context.Context, target Target) (*Result, error) {
	limited, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	if err := target.reach(limited); err != nil && ctx.Err() == nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return r.tcpOnly && dial.IsWebSocket(target.Addr) })
	findings := make([]Finding, len(chosen))
	var all sync.WaitGroup
	for i, r := range chosen {
		all.Go(func() { findings[i] = target.check(limited, r) })
	}
	all.Wait()
	return newResult(secret.Redacted(target.Addr.String()), findings, ctx.Err() != nil), nil
}

// reach finds what would keep every rule from being tried: no server, or the wrong token.
func (t Target) reach(ctx context.Context) error {
	if err := (proto.Join{Name: playerName, Token: t.Token}).Validate(); err != nil {
		return fmt.Errorf("ARENA_TOKEN cannot be sent: %w", err)
	}
	var problem error
	t.attempt(ctx, func(a *attempt) string {
		conn, err := a.dial()
		if err != nil {
			addr := secret.Redacted(t.Addr.String())
			problem = fmt.Errorf("cannot connect to %s: %w\nStart the server, or give its address with --addr", addr, err)
			return ""
		}
		p := &player{attempt: a, conn: conn}
		p.send(a.joinFrame(playerName))
		answer := p.next("Welcome", timeout)
		if refusal, ok := answer.(*proto.Close); ok && refusal.Reason == proto.ReasonDenied {
			problem = fmt.Errorf("the server answers Join with %w\nPut its token in the environment variable ARENA_TOKEN", refusal)
		}
		return ""
	})
	return problem
}

// check makes attempts at a rule until one settles it or the time is up.
func (t Target) check(ctx context.Context, r rule) Finding {
	finding := Finding{Rule: r.name, Expected: r.expected, Saw: "the check ended first", Outcome: NotTried}
	failures := 0
	for {
		a := t.attempt(ctx, r.try)
		if ctx.Err() != nil {
			return finding
		}
		if a.outcome == Failed {
			failures++
		}
		if a.outcome != NotTried || failures == 0 {
			finding.Outcome, finding.Saw = a.outcome, a.saw
		}
		mayBeAStall := a.outcome == Failed && r.timed && failures < timedAttempts
		if !a.worthRepeating && !mayBeAStall {
			return finding
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryPause):
		}
	}
}

// attempt is one try at a rule. As with a testing.T, the methods that settle
// it end its goroutine, so a rule reads as the conversation that it expects.
type attempt struct {
	Target
	ctx  context.Context // ends with the attempt, and closes its connections
	room string
	step string // which part of the rule is being tried, if it has several

	outcome        Outcome
	saw            string
	worthRepeating bool
}

func (t Target) attempt(ctx context.Context, try func(*attempt) string) *attempt {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := &attempt{Target: t, ctx: ctx, room: newRoomName()}
	var done sync.WaitGroup
	done.Go(func() { a.saw, a.outcome = try(a), Passed })
	done.Wait()
	return a
}

func newRoomName() string { return "check-" + rand.Text()[:10] }

func (a *attempt) settle(outcome Outcome, saw string) {
	if a.step != "" {
		saw = a.step + ": " + saw
	}
	a.outcome, a.saw = outcome, saw
	runtime.Goexit()
}

func (a *attempt) failf(format string, args ...any) { a.settle(Failed, fmt.Sprintf(format, args...)) }

// repeat ends an attempt that failed by bad luck, or through other rules' players, and asks for another.
func (a *attempt) repeat(why string) {
	a.worthRepeating = true
	a.settle(NotTried, why)
}

// sleep ends the attempt if its context ends first.
func (a *attempt) sleep(d time.Duration) {
	select {
	case <-a.ctx.Done():
		a.settle(NotTried, "the check ended first")
	case <-time.After(d):
	}
}

func (a *attempt) dial() (*client.Conn, error) {
	ctx, cancel := context.WithTimeout(a.ctx, timeout)
	defer cancel()
	conn, err := client.Dial(ctx, a.Dialer, a.Addr)
	if err != nil {
		return nil, withoutAddresses(err)
	}
	context.AfterFunc(a.ctx, func() { _ = conn.Close() })
	return conn, nil
}

func withoutAddresses(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	return err
}
