package node

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/internal/net/natsline"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/channel"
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
	lines    map[*natsline.Line]bool // one for each server
	stopping bool
}

// Serve takes rooms until ctx ends, and returns when the last of them has closed.
func (n *Node) Serve(ctx context.Context) error {
	n.id, n.lines, n.pool = rand.Text(), map[*natsline.Line]bool{}, sim.NewPool(n.Games, n.MaxRooms)
	defer n.pool.Close()
	defer n.hangUp()
	if err := n.advertise(ctx); err != nil {
		return fmt.Errorf("cannot listen for servers: %w", err)
	}
	n.tell(stopping)
	n.Log.Info("stopping: no new rooms, and matches play to their end", "rooms", n.pool.Rooms(), "drain", n.Drain)
	for drain := time.After(n.Drain); n.pool.Rooms() > 0; {
		select {
		case <-drain:
			n.tell(drained)
		case <-time.After(emptyInterval):
		}
	}
	n.Log.Info("stopped")
	return nil
}

// advertise lets servers find and link to the node, until ctx ends.
func (n *Node) advertise(ctx context.Context) error {
	links, linkErr := n.Conn.Subscribe(linkPrefix+n.id, func(m *nats.Msg) {
		_ = m.Respond([]byte(n.link(m.Data))) // if this is lost, the line falls silent
	})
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

// link answers a linkRequest.
func (n *Node) link(data []byte) (address string) {
	var request linkRequest
	if json.Unmarshal(data, &request) != nil || request.Version != ownVersion || !strings.HasPrefix(request.Line, linePrefix) {
		return ""
	}
	line, err := natsline.Listen(n.Conn, linePrefix, nodePatience)
	if err != nil {
		return ""
	}
	line.Connect(request.Line)
	if !n.admit(line) {
		line.Close()
		return ""
	}
	return line.Address()
}

func (n *Node) admit(line *natsline.Line) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stopping || len(n.lines) >= maxServers {
		return false
	}
	n.lines[line] = true
	n.serving.Go(func() { n.serve(line) })
	return true
}

// serve runs one server's rooms until its line ends.
func (n *Node) serve(line *natsline.Line) {
	n.Log.Info("server linked")
	t := tenant{line: line, open: n.open, rooms: map[uint32]*hosted{}}
	err := eachMessage(line, t.handle)
	rooms := t.closeRooms()
	line.Close()
	n.mu.Lock()
	hungUp := n.lines == nil
	delete(n.lines, line)
	n.mu.Unlock()
	if !hungUp {
		n.Log.Info("server gone", "rooms_freed", rooms, "cause", err)
	}
}

// open holds the lock, so that no room slips in behind a stopping node's count.
func (n *Node) open(gameName string, receive func(*channel.Result)) (channel.Room, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stopping {
		return nil, channel.ErrCapacity
	}
	return n.pool.Open(context.Background(), gameName, receive)
}

// tell lets every server know how far the node is with stopping.
func (n *Node) tell(stage kind) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stopping = true
	for line := range n.lines {
		message{kind: stage}.send(line)
	}
}

func (n *Node) hangUp() {
	n.mu.Lock()
	lines := n.lines
	n.lines, n.stopping = nil, true
	n.mu.Unlock()
	for line := range lines {
		line.Close()
	}
	n.serving.Wait()
}
