// Package natsline is a reliable byte stream between two processes on one NATS.
//
// Core NATS drops what is sent during an outage and limits a message's size, so
// a line sends numbered chunks, and repeats them until they are acknowledged.
// An empty message hangs up.
package natsline

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	heartbeat = 250 * time.Millisecond

	maxUnacked = 256 << 20 // holds the longest outage of a busy worker many times over
	maxUnread  = 8 << 20
	window     = 1 << 20 // bytes in flight
	maxChunk   = 128 << 10
	headerSize = 16 // the offset of the data, and that of the next byte wanted
)

// ErrHungUp ends a line that either side has closed.
var ErrHungUp = errors.New("the other end hung up")

var errFull = errors.New("over 256 MiB wait to be sent")

// Patience says when a line gives up. It is counted in heartbeats of a quarter
// second, not in time, so that a pause of this process is held against nobody.
type Patience struct {
	Silence time.Duration // of the peer, while NATS is in reach
	Outage  time.Duration // of NATS
}

// Line is one end of a stream. It is safe for concurrent use once it is connected.
type Line struct {
	patience     Patience
	conn         *nats.Conn
	subscription *nats.Subscription
	wake         chan struct{}
	pumping      sync.WaitGroup

	mu       sync.Mutex
	changed  sync.Cond
	peer     string
	unacked  []byte
	acked    uint64 // the offset of unacked
	sent     uint64
	unread   bytes.Buffer
	received uint64
	told     uint64 // how much of that the peer has been told of
	ackDue   bool

	silence, outage time.Duration
	stuck           int // in heartbeats
	ended           error
}

// Listen returns a line that has an address, which starts with prefix, and no peer yet.
func Listen(conn *nats.Conn, prefix string, patience Patience) (l *Line, err error) {
	l = &Line{patience: patience, conn: conn, wake: make(chan struct{}, 1)}
	l.changed.L = &l.mu
	l.subscription, err = conn.Subscribe(prefix+rand.Text(), l.receive)
	return l, err
}

// Address is what the peer connects to.
func (l *Line) Address() string { return l.subscription.Subject }

// Connect starts the stream to the line at the given address.
func (l *Line) Connect(peer string) {
	l.peer = peer
	l.pumping.Go(l.pump)
}

// Write never blocks.
func (l *Line) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.unacked)+len(data) > maxUnacked {
		l.end(errFull)
	}
	if l.ended != nil {
		return 0, l.ended
	}
	l.unacked = append(l.unacked, data...)
	l.rouse()
	return len(data), nil
}

// Read returns all that has arrived before it reports the line's end.
func (l *Line) Read(into []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.unread.Len() == 0 {
		if l.ended != nil {
			return 0, l.ended
		}
		l.changed.Wait()
	}
	return l.unread.Read(into)
}

// Close hangs up. If the peer misses that, it notices the silence.
func (l *Line) Close() {
	l.mu.Lock()
	l.end(ErrHungUp)
	l.mu.Unlock()
	l.pumping.Wait()
	_ = l.subscription.Unsubscribe()
	if l.peer != "" {
		_ = l.conn.Publish(l.peer, nil)
	}
}

func (l *Line) end(reason error) {
	if l.ended == nil {
		l.ended = reason
	}
	l.changed.Broadcast()
	l.rouse()
}

func (l *Line) rouse() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Line) receive(message *nats.Msg) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(message.Data) < headerSize {
		l.end(ErrHungUp)
		return
	}
	l.silence = 0
	offset, wanted, data := binary.BigEndian.Uint64(message.Data), binary.BigEndian.Uint64(message.Data[8:]), message.Data[headerSize:]
	if wanted > l.acked && wanted-l.acked <= uint64(len(l.unacked)) {
		l.unacked, l.acked, l.sent, l.stuck = l.unacked[wanted-l.acked:], wanted, max(l.sent, wanted), 0
		l.rouse()
	}
	if offset <= l.received && l.received-offset < uint64(len(data)) && l.unread.Len() < maxUnread {
		l.unread.Write(data[l.received-offset:])
		l.received = offset + uint64(len(data))
		l.changed.Broadcast()
	}
	if l.received-l.told >= window/4 { // less can wait for an answer or a heartbeat
		l.ackDue = true
		l.rouse()
	}
}

func (l *Line) pump() {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-l.wake:
		case <-ticker.C:
			l.beat(l.conn.IsConnected())
		}
		packets, open := l.packets(min(maxChunk, int(l.conn.MaxPayload())-headerSize))
		if !open {
			return
		}
		for _, packet := range packets {
			_ = l.conn.Publish(l.peer, packet) // what is lost goes again
		}
	}
}

func (l *Line) beat(connected bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if connected {
		l.silence, l.outage, l.ackDue = l.silence+heartbeat, 0, true
	} else {
		l.silence, l.outage = 0, l.outage+heartbeat
	}
	switch {
	case l.silence > l.patience.Silence:
		l.end(fmt.Errorf("silent for %g s", l.patience.Silence.Seconds()))
	case l.outage > l.patience.Outage:
		l.end(fmt.Errorf("NATS was out of reach for %g s", l.patience.Outage.Seconds()))
	case len(l.unacked) == 0 || !connected:
		l.stuck = 0
	case l.stuck >= 2:
		l.sent, l.stuck = l.acked, 0
	default:
		l.stuck++
	}
}

// packets returns what is due to be sent.
func (l *Line) packets(chunkSize int) (packets [][]byte, open bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	sendable := l.unacked[:min(len(l.unacked), window)][l.sent-l.acked:]
	for l.ackDue || len(sendable) > 0 {
		n := min(len(sendable), max(1, chunkSize))
		header := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, l.sent), l.received)
		packets = append(packets, append(header, sendable[:n]...))
		sendable, l.sent, l.told, l.ackDue = sendable[n:], l.sent+uint64(n), l.received, false
	}
	return packets, l.ended == nil
}
