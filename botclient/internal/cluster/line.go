package cluster

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	heartbeat = 250 * time.Millisecond
	// Both limits count heartbeats, not time, so that a pause of this process is held against nobody.
	maxSilence = int(5 * time.Second / heartbeat)
	maxOutage  = int(15 * time.Second / heartbeat)

	maxUnacked = 256 << 20 // holds the longest outage of a busy worker many times over
	maxUnread  = 8 << 20
	window     = 1 << 20 // bytes in flight
	maxChunk   = 128 << 10
	headerSize = 16 // the offset of the data, and that of the next byte wanted
)

var (
	errSilent = errors.New("silent for 5 s")
	errOutage = errors.New("NATS was out of reach for 15 s")
	errHungUp = errors.New("the other end hung up")
	errFull   = errors.New("over 256 MiB wait to be sent")
)

// line is a reliable byte stream between two processes. Core NATS drops what is
// sent during an outage and limits a message's size, so a line sends numbered
// chunks, and repeats them until they are acknowledged. An empty message hangs up.
type line struct {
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
	ackDue   bool

	silence, outage, stuck int // in heartbeats
	ended                  error
}

// listen returns a line that has an address, and no peer yet.
func listen(conn *nats.Conn) (l *line, err error) {
	l = &line{conn: conn, wake: make(chan struct{}, 1)}
	l.changed.L = &l.mu
	l.subscription, err = conn.Subscribe(linePrefix+rand.Text(), l.receive)
	return l, err
}

func (l *line) address() string { return l.subscription.Subject }

func (l *line) connect(peer string) {
	l.peer = peer
	l.pumping.Go(l.pump)
}

// Write never blocks.
func (l *line) Write(data []byte) (int, error) {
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
func (l *line) Read(into []byte) (int, error) {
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
func (l *line) Close() {
	l.mu.Lock()
	l.end(errHungUp)
	l.mu.Unlock()
	l.pumping.Wait()
	_ = l.subscription.Unsubscribe()
	if l.peer != "" {
		_ = l.conn.Publish(l.peer, nil)
	}
}

func (l *line) end(reason error) {
	if l.ended == nil {
		l.ended = reason
	}
	l.changed.Broadcast()
	l.rouse()
}

func (l *line) rouse() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *line) receive(message *nats.Msg) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(message.Data) < headerSize {
		l.end(errHungUp)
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
		l.received, l.ackDue = offset+uint64(len(data)), true
		l.changed.Broadcast()
		l.rouse()
	}
}

func (l *line) pump() {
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

func (l *line) beat(connected bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if connected {
		l.silence, l.outage, l.ackDue = l.silence+1, 0, true
	} else {
		l.silence, l.outage = 0, l.outage+1
	}
	switch {
	case l.silence > maxSilence:
		l.end(errSilent)
	case l.outage > maxOutage:
		l.end(errOutage)
	case len(l.unacked) == 0 || !connected:
		l.stuck = 0
	case l.stuck >= 2:
		l.sent, l.stuck = l.acked, 0
	default:
		l.stuck++
	}
}

// packets returns what is due to be sent.
func (l *line) packets(chunkSize int) (packets [][]byte, open bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	sendable := l.unacked[:min(len(l.unacked), window)][l.sent-l.acked:]
	for l.ackDue || len(sendable) > 0 {
		n := min(len(sendable), max(1, chunkSize))
		header := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, l.sent), l.received)
		packets = append(packets, append(header, sendable[:n]...))
		sendable, l.sent, l.ackDue = sendable[n:], l.sent+uint64(n), false
	}
	return packets, l.ended == nil
}
