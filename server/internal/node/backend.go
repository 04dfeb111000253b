package node

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
)

const (
	maxNodes        = 4096
	warningInterval = 10 * time.Second
	// firstNodeTime is how long a room waits while no node is known, as just after the server's start.
	firstNodeTime = time.Second
)

// Log writes a line without blocking.
type Log func(slog.Level, string, ...slog.Attr)

// Backend is a server's backend to the nodes on one NATS.
type Backend struct {
	conn    *nats.Conn
	games   []game.Definition
	log     Log
	offers  *nats.Subscription
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	noSpace, noLink rate.Sometimes // keep warnings from filling the log

	// mu guards the links and the rooms too. It is never held across a call to NATS.
	mu      sync.Mutex
	links   map[string]*link // by the offer's id
	foreign map[string]bool  // nodes of another version that the log has named
	linked  chan struct{}    // closed and replaced when a link comes up
}

// NewBackend starts looking for nodes that run the given games.
func NewBackend(conn *nats.Conn, games []game.Definition, log Log) (c *Backend, err error) {
	c = &Backend{
		conn: conn, games: games, log: log,
		noSpace: rate.Sometimes{Interval: warningInterval}, noLink: rate.Sometimes{Interval: warningInterval},
		links: map[string]*link{}, foreign: map[string]bool{}, linked: make(chan struct{}),
	}
	c.life, c.end = context.WithCancel(context.Background())
	if c.offers, err = conn.Subscribe(offerSubject, c.consider); err != nil {
		c.end()
		return nil, fmt.Errorf("cannot listen for nodes: %w", err)
	}
	_ = conn.Publish(callSubject, nil) // the next offers come soon anyway
	return c, nil
}

// Close hangs up on every node, which frees the rooms there.
func (c *Backend) Close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	_ = c.offers.Unsubscribe()
	c.running.Wait()
}

// Nodes counts the nodes that may be asked for a room.
func (c *Backend) Nodes() (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.links {
		if l.inService() {
			count++
		}
	}
	return count
}

// Open implements backend.Backend.
func (c *Backend) Open(ctx context.Context, gameName string, receive func(*backend.Result)) (backend.Room, error) {
	i := slices.IndexFunc(c.games, func(d game.Definition) bool { return d.Name == gameName })
	if i < 0 {
		return nil, fmt.Errorf("the server has no game %q", gameName)
	}
	r := &room{backend: c, game: &c.games[i], receive: receive}
	if err := c.place(ctx, r); err != nil {
		return nil, err
	}
	return r, nil
}

// consider links to the node behind an offer, unless that is done.
func (c *Backend) consider(m *nats.Msg) {
	var o offer
	if json.Unmarshal(m.Data, &o) != nil || len(o.ID) > 64 {
		return
	}
	o.Name = fmt.Sprintf("%.64s", o.Name)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch l := c.links[o.ID]; {
	case l != nil:
		l.free = o.Free
	case c.life.Err() != nil || c.foreign[o.ID] || len(c.links) >= maxNodes:
	case o.Version != ownVersion:
		if len(c.foreign) >= maxNodes {
			clear(c.foreign)
		}
		c.foreign[o.ID] = true
		c.log(slog.LevelWarn, "a node of another version is ignored: run the same version everywhere",
			slog.String("node", o.Name), slog.String("its_version", fmt.Sprintf("%.64s", o.Version)), slog.String("version", ownVersion))
	default:
		l = newLink(c, o)
		c.links[o.ID] = l
		c.running.Go(l.run)
	}
}

// place finds r a node. The offers only suggest an order: the node has the last word.
func (c *Backend) place(ctx context.Context, r *room) error {
	c.awaitFirstNode(ctx)
	for tried := map[*link]bool{}; ; {
		l := c.roomiest(r.game.Name, tried)
		if l == nil {
			c.noSpace.Do(func() {
				c.log(slog.LevelWarn, `no node has space for a room: start one with "arena node --nats URL"`,
					slog.String("game", r.game.Name), slog.Int("nodes_asked", len(tried)))
			})
			return backend.ErrCapacity
		}
		if tried[l] = true; l.ask(ctx, r) {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("node %q did not answer in time", l.name)
		}
	}
}

func (c *Backend) awaitFirstNode(ctx context.Context) {
	c.mu.Lock()
	linked := c.linked
	c.mu.Unlock()
	if c.Nodes() == 0 {
		select {
		case <-linked:
		case <-ctx.Done():
		case <-time.After(firstNodeTime):
		}
	}
}

func (c *Backend) roomiest(gameName string, tried map[*link]bool) (best *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.links {
		if l.inService() && !tried[l] && slices.Contains(l.games, gameName) && (best == nil || l.free > best.free) {
			best = l
		}
	}
	if best != nil {
		best.free-- // until its next offer
	}
	return best
}
