package node

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/arena/arena/server/internal/backend"
)

// serverSession is a node's side of one server. It belongs to the goroutine that reads the stream.
type serverSession struct {
	stream io.Writer
	open   func(gameName string, receive func(*backend.Result)) (backend.Room, error)
	rooms  map[uint32]*hostedRoom
}

// hostedRoom is a node's side of one room.
type hostedRoom struct {
	room     backend.Room
	batch    backend.Batch
	body     []byte
	stepping atomic.Bool // while it is set, batch and body belong to the step
}

// handle takes a message from the server. An error ends the stream.
func (s *serverSession) handle(m message) error {
	h := s.rooms[m.room]
	switch {
	case m.kind == openRoom && h == nil:
		answer := s.openRoom(m.room, string(m.body))
		message{kind: answer, room: m.room}.send(s.stream)
	case m.kind == stepRoom && h != nil && h.stepping.CompareAndSwap(false, true):
		if err := decodeBatch(m.body, &h.batch); err != nil {
			return err
		}
		h.room.Post(&h.batch)
	case m.kind == closeRoom && h != nil:
		h.room.Close()
		delete(s.rooms, m.room)
	case m.kind != closeRoom: // a server also closes the rooms that were refused
		return fmt.Errorf("%w: kind %#x is out of place for room %d", errMalformed, m.kind, m.room)
	}
	return nil
}

func (s *serverSession) openRoom(id uint32, gameName string) (answer kind) {
	h := new(hostedRoom)
	room, err := s.open(gameName, func(result *backend.Result) {
		h.body = appendResult(h.body[:0], result)
		if len(h.body) > maxBody {
			h.body = appendResult(nil, &backend.Result{Err: errTooLarge})
		}
		data := message{kind: stepped, room: id, body: h.body}.encode()
		h.stepping.Store(false)
		_, _ = s.stream.Write(data) // its reader finds a broken stream
	})
	if err != nil {
		return refused
	}
	h.room, s.rooms[id] = room, h
	return opened
}

func (s *serverSession) closeRooms() (count int) {
	for _, h := range s.rooms {
		h.room.Close()
	}
	return len(s.rooms)
}
