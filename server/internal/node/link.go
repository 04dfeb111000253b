package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/arena/arena/internal/net/natsstream"
)

const dialTimeout = 2 * time.Second

var errDrained = errors.New("the node is stopping, and its drain time is over")

// link is a server's side of one node. The fields after the first group are under the backend's lock.
type link struct {
	backend  *Backend
	id, name string
	games    []string

	stream   io.Writer // nil unless the link is up
	free     int
	stopping bool
	lastRoom uint32
	asked    map[uint32]chan bool // rooms that the node has yet to take or refuse
	rooms    map[uint32]*room
}

func newLink(b *Backend, o offer) *link {
	return &link{backend: b, id: o.ID, name: o.Name, games: o.Games, free: o.Free, asked: map[uint32]chan bool{}, rooms: map[uint32]*room{}}
}

func (l *link) inService() bool { return l.stream != nil && !l.stopping }

// run lasts as long as the link. If the node lives on, its next offer starts a new one.
func (l *link) run() {
	b := l.backend
	ctx, cancel := context.WithTimeout(b.ctx, dialTimeout)
	defer cancel()
	endpoint := natsstream.Endpoint{Conn: b.conn, Prefix: streamPrefix, Timeouts: serverTimeouts}
	stream, err := endpoint.Dial(ctx, linkPrefix+l.id)
	if err != nil {
		l.down(err)
		return
	}
	defer stream.Close()
	defer context.AfterFunc(b.ctx, stream.Close)()
	l.up(stream)
	l.down(eachMessage(stream, l.handle))
}

func (l *link) up(stream io.Writer) {
	b := l.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	l.stream = stream
	close(b.linked)
	b.linked = make(chan struct{})
	b.log(slog.LevelInfo, "node linked", slog.String("node", l.name), slog.Int("free_rooms", l.free))
}

// down fails the rooms that were on the node.
func (l *link) down(cause error) {
	b := l.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	name, why := slog.String("node", l.name), slog.String("cause", cause.Error())
	switch {
	case b.ctx.Err() != nil:
	case l.stream == nil:
		b.noLink.Do(func() { b.log(slog.LevelWarn, "cannot link to a node", name, why) })
	case errors.Is(cause, natsstream.ErrHungUp) && len(l.rooms) == 0:
		b.log(slog.LevelInfo, "node gone", name)
	default:
		b.log(slog.LevelError, "node lost", name, slog.Int("rooms", len(l.rooms)), why)
	}
	for _, answer := range l.asked {
		close(answer)
	}
	clear(l.asked)
	for _, r := range l.rooms {
		r.fail(fmt.Errorf("the node was lost: %w", cause))
	}
	l.stream = nil
	delete(b.links, l.id)
}

func (l *link) send(m message) {
	if l.stream != nil {
		m.send(l.stream)
	}
}

// ask reports whether the node has taken r. Until it has, r hears nothing from it.
func (l *link) ask(ctx context.Context, r *room) bool {
	b, answer := l.backend, make(chan bool, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !l.inService() {
		return false
	}
	id := l.unusedRoomID()
	l.asked[id] = answer
	l.send(message{kind: openRoom, room: id, body: []byte(r.game.Name)})

	b.mu.Unlock()
	var taken bool
	select {
	case taken = <-answer:
	case <-ctx.Done():
	}
	b.mu.Lock()

	delete(l.asked, id)
	if !taken || !l.inService() {
		l.send(message{kind: closeRoom, room: id}) // in case the node opens it after all
		return false
	}
	l.rooms[id] = r
	r.link, r.id = l, id
	return true
}

func (l *link) unusedRoomID() uint32 {
	l.lastRoom++
	for l.rooms[l.lastRoom] != nil {
		l.lastRoom++
	}
	return l.lastRoom
}

// handle takes a message from the node. One about a closed room is no error: it was sent before the node knew.
func (l *link) handle(m message) error {
	b := l.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	switch m.kind {
	case opened, refused:
		if answer := l.asked[m.room]; answer != nil {
			answer <- m.kind == opened
			delete(l.asked, m.room)
		}
	case stepped:
		if r := l.rooms[m.room]; r != nil {
			r.stepped(m.body)
		}
	case stopping:
		l.stopping = true
		b.log(slog.LevelInfo, "node stopping", slog.String("node", l.name), slog.Int("rooms", len(l.rooms)))
		for _, r := range l.rooms {
			if !r.underWay {
				r.leave()
			}
		}
	case drained:
		for _, r := range l.rooms {
			if !r.game.Match {
				r.fail(errDrained)
			}
		}
	default:
		return fmt.Errorf("%w: of kind %#x", errMalformed, m.kind)
	}
	return nil
}
