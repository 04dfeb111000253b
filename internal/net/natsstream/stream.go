// Package natsstream is a reliable byte stream between two processes on one NATS.
//
// Core NATS drops what is sent during an outage and limits a message's size, so
// a stream sends numbered chunks, and repeats them until they are acknowledged.
// An empty message hangs up.
package natsstream

import (
	"bytes"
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

// ErrHungUp ends a stream that either side has closed.
var ErrHungUp = errors.New("the other end hung up")

var errFull = errors.New("over 256 MiB wait to be sent")

// Timeouts say when a stream gives up. They are counted in heartbeats of a quarter
// second, so that a pause of this process does not count against the peer.
type Timeouts struct {
	Silence time.Duration // of the peer, while NATS is in reach
	Outage  time.Duration // of NATS
}

// Stream is one end of a stream. It is safe for concurrent use.
type Stream struct {
	timeouts     Timeouts
	conn         *nats.Conn
	subscription *nats.Subscription
	wake         chan struct{}
	sending      sync.WaitGroup

	mu       sync.Mutex
	changed  sync.Cond
	peer     string
	unacked  []byte
	acked    uint64 // the offset of unacked
	sent     uint64
	unread   bytes.Buffer
	received uint64
	reported uint64 // how much of that the peer has been told of
	ackDue   bool

	silence, outage time.Duration
	unackedBeats    int // heartbeats since the last acknowledgement
	ended           error
}

func (s *Stream) connect(peer string) {
	s.peer = peer
	s.sending.Go(s.sendLoop)
}

// Write never blocks.
func (s *Stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unacked)+len(data) > maxUnacked {
		s.end(errFull)
	}
	if s.ended != nil {
		return 0, s.ended
	}
	s.unacked = append(s.unacked, data...)
	s.wakeSender()
	return len(data), nil
}

// Read returns all that has arrived before it reports the stream's end.
func (s *Stream) Read(into []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.unread.Len() == 0 {
		if s.ended != nil {
			return 0, s.ended
		}
		s.changed.Wait()
	}
	return s.unread.Read(into)
}

// Close hangs up. If the peer misses that, it notices the silence.
func (s *Stream) Close() {
	s.mu.Lock()
	s.end(ErrHungUp)
	s.mu.Unlock()
	s.sending.Wait()
	_ = s.subscription.Unsubscribe()
	if s.peer != "" {
		_ = s.conn.Publish(s.peer, nil)
	}
}

func (s *Stream) end(reason error) {
	if s.ended == nil {
		s.ended = reason
	}
	s.changed.Broadcast()
	s.wakeSender()
}

func (s *Stream) wakeSender() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Stream) receive(message *nats.Msg) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(message.Data) < headerSize {
		s.end(ErrHungUp)
		return
	}
	s.silence = 0
	offset := binary.BigEndian.Uint64(message.Data)
	wanted := binary.BigEndian.Uint64(message.Data[8:])
	data := message.Data[headerSize:]
	if wanted > s.acked && wanted-s.acked <= uint64(len(s.unacked)) {
		s.unacked = s.unacked[wanted-s.acked:]
		s.acked, s.sent = wanted, max(s.sent, wanted)
		s.unackedBeats = 0
		s.wakeSender()
	}
	if offset <= s.received && s.received-offset < uint64(len(data)) && s.unread.Len() < maxUnread {
		s.unread.Write(data[s.received-offset:])
		s.received = offset + uint64(len(data))
		s.changed.Broadcast()
	}
	if s.received-s.reported >= window/4 { // less can wait for an answer or a heartbeat
		s.ackDue = true
		s.wakeSender()
	}
}

func (s *Stream) sendLoop() {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-s.wake:
		case <-ticker.C:
			s.onHeartbeat(s.conn.IsConnected())
		}
		packets, open := s.packets(min(maxChunk, int(s.conn.MaxPayload())-headerSize))
		if !open {
			return
		}
		for _, packet := range packets {
			_ = s.conn.Publish(s.peer, packet) // what is lost goes again
		}
	}
}

func (s *Stream) onHeartbeat(connected bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if connected {
		s.silence, s.outage = s.silence+heartbeat, 0
		s.ackDue = true
	} else {
		s.silence, s.outage = 0, s.outage+heartbeat
	}
	switch {
	case s.silence > s.timeouts.Silence:
		s.end(fmt.Errorf("silent for %g s", s.timeouts.Silence.Seconds()))
	case s.outage > s.timeouts.Outage:
		s.end(fmt.Errorf("NATS was out of reach for %g s", s.timeouts.Outage.Seconds()))
	case len(s.unacked) == 0 || !connected:
		s.unackedBeats = 0
	case s.unackedBeats >= 2: // retransmit
		s.sent, s.unackedBeats = s.acked, 0
	default:
		s.unackedBeats++
	}
}

// packets returns what is due to be sent.
func (s *Stream) packets(chunkSize int) (packets [][]byte, open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sendable := s.unacked[:min(len(s.unacked), window)][s.sent-s.acked:]
	for s.ackDue || len(sendable) > 0 {
		n := min(len(sendable), max(1, chunkSize))
		header := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, s.sent), s.received)
		packets = append(packets, append(header, sendable[:n]...))
		sendable = sendable[n:]
		s.sent += uint64(n)
		s.reported, s.ackDue = s.received, false
	}
	return packets, s.ended == nil
}
