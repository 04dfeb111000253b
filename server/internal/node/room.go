package node

import (
	"context"
	"fmt"
	"time"

	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
)

const moveTime = 3 * time.Second // to find a room its next node

// room is a server's side of a room on a node. The fields after the first group are under the backend's lock.
//
// Between two matches a room has no state, since the next batch begins a new game.
// That is when it leaves a stopping node, and the next batch finds it another.
type room struct {
	backend *Backend
	game    *game.Definition
	receive func(*backend.Result)

	link     *link // nil between two nodes
	id       uint32
	underWay bool // whether the node holds a game that would be missed
	stepping bool
	ended    bool
	body     []byte
	result   backend.Result
}

func (r *room) Post(batch *backend.Batch) {
	c := r.backend
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.ended || c.life.Err() != nil {
		return
	}
	r.underWay, r.body = true, appendBatch(r.body[:0], batch)
	switch {
	case len(r.body) > maxBody:
		r.fail(errTooLarge.Error())
	case r.link == nil:
		c.running.Go(r.move)
	default:
		r.step()
	}
}

func (r *room) Close() {
	r.backend.mu.Lock()
	defer r.backend.mu.Unlock()
	r.ended = true
	r.leave()
}

// move takes the posted batch to a new node.
func (r *room) move() {
	c := r.backend
	ctx, cancel := context.WithTimeout(c.life, moveTime)
	defer cancel()
	err := c.place(ctx, r)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case r.ended:
		r.leave()
	case err != nil:
		r.fail("its node has stopped, and no other took it: " + err.Error())
	default:
		r.step()
	}
}

func (r *room) step() {
	r.stepping = true
	r.link.send(message{kind: stepRoom, room: r.id, body: r.body})
}

// stepped passes a result on, once it is sure to keep the backend's promises.
func (r *room) stepped(body []byte) {
	if !r.stepping {
		r.fail("a result that nobody asked for")
		return
	}
	r.stepping = false
	if err := decodeResult(body, &r.result); err != nil {
		r.fail(err.Error())
	} else if r.result.Failure != "" {
		r.fail(r.result.Failure)
	} else if flaw := backend.CheckOutput(&r.result.Output); flaw != "" {
		r.fail(flaw)
	} else {
		if r.underWay = !r.game.Match || !r.result.Output.Over; !r.underWay && r.link.stopping {
			r.leave()
		}
		r.receive(&r.result)
	}
}

func (r *room) fail(cause string) {
	if r.link != nil {
		cause = fmt.Sprintf("on node %s: %s", r.link.name, cause)
	}
	r.leave()
	if !r.ended {
		r.ended = true
		r.receive(&backend.Result{Failure: cause})
	}
}

// leave frees r's place on its node.
func (r *room) leave() {
	if l := r.link; l != nil {
		l.send(message{kind: closeRoom, room: r.id})
		delete(l.rooms, r.id)
		l.free++
		r.link = nil
	}
}
