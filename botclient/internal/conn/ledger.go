package conn

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"time"

	"github.com/arena/arena/internal/judge/track"
)

const maxLedger = 1024 // messages; a link that holds more is saturated, and hides the server anyway

var contentSeed = maphash.MakeSeed()

// ledger lists the messages of one connection that have reached this machine and not the bot, oldest first.
// On a stream, each read counts as a message.
type ledger struct {
	unseen  []track.Unseen
	entries []entry // beside each of those
	// How many of the messages that the bot got in play were states, and how many were not, by sizeClass.
	states, others [sizeClasses]uint32
}

type entry struct {
	content  uint64
	reliable bool
}

const sizeClasses = 64

// sizeClass has four classes for each doubling of a size.
func sizeClass(size int) int {
	doublings := max(0, bits.Len(uint(size))-3)
	return min(sizeClasses-1, 4*doublings+size>>doublings)
}

// arrive notes a message that came from the server at a moment.
func (l *ledger) arrive(message []byte, reliable bool, at time.Duration) {
	class := sizeClass(len(message))
	l.add(track.Unseen{Wire: at, LikeState: 10*l.others[class] <= l.states[class]}, entry{maphash.Bytes(contentSeed, message), reliable})
}

func (l *ledger) add(u track.Unseen, e entry) {
	if len(l.unseen) == maxLedger {
		l.forgetLost(l.unseen[maxLedger/2].Wire)
	}
	if len(l.unseen) < maxLedger {
		l.unseen, l.entries = append(l.unseen, u), append(l.entries, e)
	}
}

// take removes a message that the bot is about to get, from a datagram that came at latest. at is when the message came, and first is
// when the oldest one like it did. The two differ only for an unreliable message from that very datagram, whose earlier copies were lost.
func (l *ledger) take(message []byte, reliable bool, latest time.Duration) (at, first time.Duration) {
	wanted := entry{maphash.Bytes(contentSeed, message), reliable}
	found := slices.Index(l.entries, wanted)
	if found < 0 || l.unseen[found].Wire > latest {
		return latest, latest
	}
	first = l.unseen[found].Wire
	for i := found; !reliable && i < len(l.entries); i++ {
		if l.entries[i] == wanted && l.unseen[i].Wire == latest {
			found = i
		}
	}
	at = l.unseen[found].Wire
	l.unseen, l.entries = slices.Delete(l.unseen, found, found+1), slices.Delete(l.entries, found, found+1)
	return at, first
}

// takeReads removes the reads of a stream that came by a moment.
func (l *ledger) takeReads(by time.Duration) {
	n := 0
	for n < len(l.unseen) && l.unseen[n].Wire <= by {
		n++
	}
	l.unseen, l.entries = slices.Delete(l.unseen, 0, n), slices.Delete(l.entries, 0, n)
}

// forgetLost removes the messages from before a moment that will never be delivered.
func (l *ledger) forgetLost(before time.Duration) {
	kept := 0
	for i, u := range l.unseen {
		if u.Wire >= before || l.entries[i].reliable {
			l.unseen[kept], l.entries[kept] = u, l.entries[i]
			kept++
		}
	}
	l.unseen, l.entries = l.unseen[:kept], l.entries[:kept]
}

// longestHeld returns for how long the oldest reliable message has been waiting for delivery.
func (l *ledger) longestHeld(now time.Duration) time.Duration {
	if oldest := slices.IndexFunc(l.entries, func(e entry) bool { return e.reliable }); oldest >= 0 {
		return now - l.unseen[oldest].Wire
	}
	return 0
}

// giveUp notes that the connection is closed, so that nothing in the ledger will be delivered.
func (l *ledger) giveUp() { clear(l.entries) }

func (l *ledger) count(size int, wasState bool) {
	if wasState {
		l.states[sizeClass(size)]++
	} else {
		l.others[sizeClass(size)]++
	}
}

// twin is a second client of a reliable protocol. It gets every datagram as it arrives, lost or not, and so
// enters each message in the ledger at the moment when it, and all before it, had first come. It sends nothing.
type twin struct{ ledger *ledger }

func (twin) Transmit([]byte) {}
func (twin) Connected()      {}

func (t twin) Deliver(message []byte, reliable bool, at time.Duration) {
	t.ledger.arrive(message, reliable, at)
}
