package conn

import (
	"bytes"
	"time"

	"github.com/arena/arena/botclient/internal/swarm"
)

const maxKeptQueue = 256 << 10 // bytes; one download must not pin its memory for good

// queue holds the packets of one connection that are on their way in one direction. None overtakes another.
type queue struct {
	packets []packet
	head    int
	data    bytes.Buffer
	timer   *swarm.Timer // is set to when the first is due
}

type packet struct {
	size         int
	entered, due time.Duration
	end          error // set in the last one of a connection, which has no data
}

func (q *queue) first() (p packet, ok bool) {
	if q.head == len(q.packets) {
		return p, false
	}
	return q.packets[q.head], true
}

// push returns when the packet is due, which is no sooner than the one before it.
func (q *queue) push(data []byte, p packet) (due time.Duration) {
	if _, waiting := q.first(); waiting {
		p.due = max(p.due, q.packets[len(q.packets)-1].due)
	} else {
		if q.data.Cap() > maxKeptQueue {
			q.clear()
		}
		q.timer.Set(p.due)
	}
	if q.head > len(q.packets)/2 {
		q.packets, q.head = q.packets[:copy(q.packets, q.packets[q.head:])], 0
	}
	p.size = len(data)
	q.packets = append(q.packets, p)
	q.data.Write(data)
	return p.due
}

// pop takes the first packet, if it is due by a moment. Its data is valid until the next push.
func (q *queue) pop(by time.Duration) (p packet, data []byte, ok bool) {
	p, ok = q.first()
	if ok && p.due > by {
		q.timer.Set(p.due)
	}
	if !ok || p.due > by {
		return p, nil, false
	}
	q.head++
	return p, q.data.Next(p.size), true
}

// size is roughly the memory that the packets take.
func (q *queue) size() int {
	const packetSize = 40
	return q.data.Len() + packetSize*(len(q.packets)-q.head)
}

func (q *queue) clear() {
	q.timer.Stop()
	*q = queue{timer: q.timer}
}
