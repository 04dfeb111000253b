package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/backend"
)

const moveTimeout = 3 * time.Second // to find a room its next node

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
	underWay bool // whether the node holds a game in progress
	stepping bool
	ended    bool
	body     []byte
	result   backend.Result
}

func (r *room) Post(batch *backend.Batch) {
	b := r.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.ended || b.ctx.Err() != nil {
		return
	}
	r.underWay, r.body = true, appendBatch(r.body[:0], batch)
	switch {
	case len(r.body) > maxBody:
		r.fail(errTooLarge)
	case r.link == nil:
		b.running.Go(r.move)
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
	b := r.backend
	ctx, cancel := context.WithTimeout(b.ctx, moveTimeout)
	defer cancel()
	err := b.place(ctx, r)
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case r.ended:
		r.leave()
	case err != nil:
		r.fail(fmt.Errorf("its node has stopped, and no other took it: %w", err))
	default:
		r.step()
	}
}

func (r *room) step() {
	r.stepping = true
	r.link.send(message{kind: stepRoom, room: r.id, body: r.body})
}

// stepped passes a result on, if it meets the terms of package backend.
func (r *room) stepped(body []byte) {
	if !r.stepping {
		r.fail(errors.New("a result that nobody asked for"))
		return
	}
	r.stepping = false
	if err := cmp.Or(decodeResult(body, &r.result), backend.CheckOutput(&r.result.Output)); err != nil {
		r.fail(err)
		return
	}
	r.underWay = !r.game.Match || !r.result.Output.Over
	if !r.underWay && r.link.stopping {
		r.leave()
	}
	r.receive(&r.result)
}

func (r *room) fail(cause error) {
	if r.link != nil {
		cause = fmt.Errorf("on node %s: %w", r.link.name, cause)
	}
	r.leave()
	if !r.ended {
		r.ended = true
		r.receive(&backend.Result{Err: cause})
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
