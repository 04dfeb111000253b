package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/arena/arena/internal/net/natsstream"
)

const linkTime = 2 * time.Second // for a node to answer a linkRequest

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

func newLink(c *Backend, o offer) *link {
	return &link{backend: c, id: o.ID, name: o.Name, games: o.Games, free: o.Free, asked: map[uint32]chan bool{}, rooms: map[uint32]*room{}}
}

func (l *link) inService() bool { return l.stream != nil && !l.stopping }

// run lasts as long as the link. If the node lives on, its next offer starts a new one.
func (l *link) run() {
	c := l.backend
	stream, err := natsstream.Listen(c.conn, streamPrefix, serverTimeouts)
	if err != nil {
		l.down(err)
		return
	}
	defer stream.Close()
	if err := l.dial(stream); err != nil {
		l.down(err)
		return
	}
	defer context.AfterFunc(c.life, stream.Close)()
	l.up(stream)
	l.down(eachMessage(stream, l.handle))
}

func (l *link) dial(stream *natsstream.Stream) error {
	ctx, cancel := context.WithTimeout(l.backend.life, linkTime)
	defer cancel()
	request, _ := json.Marshal(linkRequest{Version: ownVersion, Line: stream.Address()})
	answer, err := l.backend.conn.RequestWithContext(ctx, linkPrefix+l.id, request)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(string(answer.Data), streamPrefix) {
		return errors.New("it takes no more servers")
	}
	stream.Connect(string(answer.Data))
	return nil
}

func (l *link) up(stream io.Writer) {
	c := l.backend
	c.mu.Lock()
	defer c.mu.Unlock()
	l.stream = stream
	close(c.linked)
	c.linked = make(chan struct{})
	c.log(slog.LevelInfo, "node linked", slog.String("node", l.name), slog.Int("free_rooms", l.free))
}

// down fails the rooms that were on the node.
func (l *link) down(cause error) {
	c := l.backend
	c.mu.Lock()
	defer c.mu.Unlock()
	switch name, why := slog.String("node", l.name), slog.String("cause", cause.Error()); {
	case c.life.Err() != nil:
	case l.stream == nil:
		c.noLink.Do(func() { c.log(slog.LevelWarn, "cannot link to a node", name, why) })
	case errors.Is(cause, natsstream.ErrHungUp) && len(l.rooms) == 0:
		c.log(slog.LevelInfo, "node gone", name)
	default:
		c.log(slog.LevelError, "node lost", name, slog.Int("rooms", len(l.rooms)), why)
	}
	for _, answer := range l.asked {
		close(answer)
	}
	clear(l.asked)
	for _, r := range l.rooms {
		r.fail("the node was lost: " + cause.Error())
	}
	l.stream = nil
	delete(c.links, l.id)
}

func (l *link) send(m message) {
	if l.stream != nil {
		m.send(l.stream)
	}
}

// ask reports whether the node has taken r. Until it has, r hears nothing from it.
func (l *link) ask(ctx context.Context, r *room) bool {
	c, answer := l.backend, make(chan bool, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !l.inService() {
		return false
	}
	id := l.freshRoomID()
	l.asked[id] = answer
	l.send(message{kind: openRoom, room: id, body: []byte(r.game.Name)})

	c.mu.Unlock()
	var taken bool
	select {
	case taken = <-answer:
	case <-ctx.Done():
	}
	c.mu.Lock()

	delete(l.asked, id)
	if !taken || !l.inService() {
		l.send(message{kind: closeRoom, room: id}) // a late yes must not hold a place
		return false
	}
	l.rooms[id], r.link, r.id = r, l, id
	return true
}

func (l *link) freshRoomID() uint32 {
	for l.lastRoom++; l.rooms[l.lastRoom] != nil; {
		l.lastRoom++
	}
	return l.lastRoom
}

// handle takes a message from the node. One about a room that has gone is no error: it crossed the closing.
func (l *link) handle(m message) error {
	c := l.backend
	c.mu.Lock()
	defer c.mu.Unlock()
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
		c.log(slog.LevelInfo, "node stopping", slog.String("node", l.name), slog.Int("rooms", len(l.rooms)))
		for _, r := range l.rooms {
			if !r.underWay {
				r.leave()
			}
		}
	case drained:
		for _, r := range l.rooms {
			if !r.game.Match {
				r.fail("the node is stopping, and its drain time is over")
			}
		}
	default:
		return fmt.Errorf("%w: of kind %#x", errMalformed, m.kind)
	}
	return nil
}
