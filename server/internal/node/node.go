package node

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/net/natsstream"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
	"github.com/arena/arena/server/internal/sim"
)

const (
	offerInterval = 500 * time.Millisecond
	emptyInterval = 50 * time.Millisecond // how often a stopping node counts its rooms
	maxServers    = 1024
)

// Node runs rooms for the servers on one NATS. Its exported fields have no defaults.
type Node struct {
	Conn     *nats.Conn
	Name     string
	Games    []game.Definition
	MaxRooms int
	Drain    time.Duration // how long rooms other than matches play on once the node is stopping
	Log      *slog.Logger

	id      string
	pool    *sim.Pool
	serving sync.WaitGroup

	mu       sync.Mutex
	streams  map[*natsstream.Stream]bool // one for each server
	stopping bool
}

// Serve takes rooms until ctx ends, and returns when the last of them has closed.
func (n *Node) Serve(ctx context.Context) error {
	n.id, n.streams = rand.Text(), map[*natsstream.Stream]bool{}
	n.pool = sim.NewPool(n.Games, n.MaxRooms)
	defer n.pool.Close()
	defer n.hangUp()
	if err := n.advertise(ctx); err != nil {
		return fmt.Errorf("cannot listen for servers: %w", err)
	}
	n.announce(stopping)
	n.Log.Info("stopping: no new rooms, and matches play to their end", "rooms", n.pool.Rooms(), "drain", n.Drain)
	for drain := time.After(n.Drain); n.pool.Rooms() > 0; {
		select {
		case <-drain:
			n.announce(drained)
		case <-time.After(emptyInterval):
		}
	}
	n.Log.Info("stopped")
	return nil
}

// advertise lets servers find and link to the node, until ctx ends.
func (n *Node) advertise(ctx context.Context) error {
	endpoint := natsstream.Endpoint{Conn: n.Conn, Prefix: streamPrefix, Timeouts: nodeTimeouts}
	links, linkErr := endpoint.Listen(linkPrefix+n.id, n.accept)
	calls, callErr := n.Conn.Subscribe(callSubject, func(*nats.Msg) { n.offer() })
	defer func() { _, _ = links.Unsubscribe(), calls.Unsubscribe() }()
	if err := errors.Join(linkErr, callErr); err != nil {
		return err
	}
	n.Log.Info("waiting for rooms", "name", n.Name, "version", ownVersion, "max_rooms", n.MaxRooms)
	for ctx.Err() == nil {
		n.offer()
		select {
		case <-ctx.Done():
		case <-time.After(offerInterval):
		}
	}
	return nil
}

func (n *Node) offer() {
	o := offer{ID: n.id, Name: n.Name, Version: ownVersion, Free: n.MaxRooms - n.pool.Rooms()}
	for _, d := range n.Games {
		o.Games = append(o.Games, d.Name)
	}
	data, _ := json.Marshal(o)
	_ = n.Conn.Publish(offerSubject, data) // another follows
}

func (n *Node) accept(stream *natsstream.Stream) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stopping || len(n.streams) >= maxServers {
		return false
	}
	n.streams[stream] = true
	n.serving.Go(func() { n.serve(stream) })
	return true
}

// serve runs one server's rooms until its stream ends.
func (n *Node) serve(stream *natsstream.Stream) {
	n.Log.Info("server linked")
	session := serverSession{stream: stream, open: n.open, rooms: map[uint32]*hostedRoom{}}
	err := eachMessage(stream, session.handle)
	rooms := session.closeRooms()
	stream.Close()
	n.mu.Lock()
	hungUp := n.streams == nil
	delete(n.streams, stream)
	n.mu.Unlock()
	if !hungUp {
		n.Log.Info("server gone", "rooms_freed", rooms, "cause", err)
	}
}

// open holds the lock, so that no room opens after a stopping node has counted its rooms.
func (n *Node) open(gameName string, receive func(*backend.Result)) (backend.Room, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stopping {
		return nil, backend.ErrCapacity
	}
	return n.pool.Open(context.Background(), gameName, receive)
}

// announce lets every server know how far the node is with stopping.
func (n *Node) announce(stage kind) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stopping = true
	for stream := range n.streams {
		message{kind: stage}.send(stream)
	}
}

func (n *Node) hangUp() {
	n.mu.Lock()
	streams := n.streams
	n.streams, n.stopping = nil, true
	n.mu.Unlock()
	for stream := range streams {
		stream.Close()
	}
	n.serving.Wait()
}
