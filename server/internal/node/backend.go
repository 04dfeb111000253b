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

// Backend runs a server's games on the nodes on one NATS.
type Backend struct {
	conn    *nats.Conn
	games   []game.Definition
	log     Log
	offers  *nats.Subscription
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	noSpace, noLink rate.Sometimes // keep warnings from filling the log

	// mu guards the links and the rooms too. It is never held across a call to NATS.
	mu      sync.Mutex
	links   map[string]*link // by the offer's id
	foreign map[string]bool  // nodes of another version that the log has named
	linked  chan struct{}    // closed and replaced when a link comes up
}

// NewBackend starts looking for nodes that run the given games.
func NewBackend(conn *nats.Conn, games []game.Definition, log Log) (b *Backend, err error) {
	b = &Backend{
		conn: conn, games: games, log: log,
		noSpace: rate.Sometimes{Interval: warningInterval}, noLink: rate.Sometimes{Interval: warningInterval},
		links: map[string]*link{}, foreign: map[string]bool{}, linked: make(chan struct{}),
	}
	b.ctx, b.cancel = context.WithCancel(context.Background())
	b.offers, err = conn.Subscribe(offerSubject, b.onOffer)
	if err != nil {
		b.cancel()
		return nil, fmt.Errorf("cannot listen for nodes: %w", err)
	}
	_ = conn.Publish(callSubject, nil) // the next offers come soon anyway
	return b, nil
}

// Close hangs up on every node, which frees the rooms there.
func (b *Backend) Close() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	_ = b.offers.Unsubscribe()
	b.running.Wait()
}

// Nodes counts the nodes that may be asked for a room.
func (b *Backend) Nodes() (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range b.links {
		if l.inService() {
			count++
		}
	}
	return count
}

// Open implements backend.Backend.
func (b *Backend) Open(ctx context.Context, gameName string, receive func(*backend.Result)) (backend.Room, error) {
	i := slices.IndexFunc(b.games, func(d game.Definition) bool { return d.Name == gameName })
	if i < 0 {
		return nil, fmt.Errorf("the server has no game %q", gameName)
	}
	r := &room{backend: b, game: &b.games[i], receive: receive}
	if err := b.place(ctx, r); err != nil {
		return nil, err
	}
	return r, nil
}

// onOffer links to the node behind an offer, unless that is done.
func (b *Backend) onOffer(m *nats.Msg) {
	var o offer
	if json.Unmarshal(m.Data, &o) != nil || len(o.ID) > 64 {
		return
	}
	o.Name = fmt.Sprintf("%.64s", o.Name)
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.links[o.ID]
	switch {
	case l != nil:
		l.free = o.Free
	case b.ctx.Err() != nil || b.foreign[o.ID] || len(b.links) >= maxNodes:
	case o.Version != ownVersion:
		if len(b.foreign) >= maxNodes {
			clear(b.foreign)
		}
		b.foreign[o.ID] = true
		b.log(slog.LevelWarn, "a node of another version is ignored: run the same version everywhere",
			slog.String("node", o.Name), slog.String("its_version", fmt.Sprintf("%.64s", o.Version)), slog.String("version", ownVersion))
	default:
		l = newLink(b, o)
		b.links[o.ID] = l
		b.running.Go(l.run)
	}
}

// place finds r a node. Offers may be stale, so it asks the nodes in turn, the emptiest first.
func (b *Backend) place(ctx context.Context, r *room) error {
	b.awaitFirstNode(ctx)
	for tried := map[*link]bool{}; ; {
		l := b.emptiest(r.game.Name, tried)
		if l == nil {
			b.noSpace.Do(func() {
				b.log(slog.LevelWarn, `no node has space for a room: start one with "arena node --nats URL"`,
					slog.String("game", r.game.Name), slog.Int("nodes_asked", len(tried)))
			})
			return backend.ErrCapacity
		}
		tried[l] = true
		if l.ask(ctx, r) {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("node %q did not answer in time", l.name)
		}
	}
}

func (b *Backend) awaitFirstNode(ctx context.Context) {
	b.mu.Lock()
	linked := b.linked
	b.mu.Unlock()
	if b.Nodes() == 0 {
		select {
		case <-linked:
		case <-ctx.Done():
		case <-time.After(firstNodeTime):
		}
	}
}

func (b *Backend) emptiest(gameName string, tried map[*link]bool) (best *link) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range b.links {
		if l.inService() && !tried[l] && slices.Contains(l.games, gameName) && (best == nil || l.free > best.free) {
			best = l
		}
	}
	if best != nil {
		best.free-- // until its next offer
	}
	return best
}
