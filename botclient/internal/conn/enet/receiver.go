package enet

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

// Limits on what waits behind a missing reliable command, over all channels.
const (
	maxAhead     = 8192 // in sequence numbers
	maxHeld      = 4096
	maxHeldBytes = MaxMessage
)

// receiver puts each channel's messages in order, and delivers each once.
type receiver struct {
	deliver  func(message []byte, reliable bool, at time.Duration)
	granted  int
	channels []channel // up to the highest that the server has used

	held, heldBytes int
	assembling      int // bytes, of reliable messages on all channels
	partials        partials
	unsequenced     duplicateFilter
}

type channel struct {
	delivered counters
	assembly  []byte             // the fragments so far of a reliable message
	early     map[uint16]command // reliable commands that overtook another, by sequence number
	// waiting holds unreliable messages that overtook a reliable command, by the sequence number that they follow.
	waiting map[uint16][]numbered
}

type numbered struct {
	number  uint16
	message []byte
}

func (r *receiver) channel(id uint8) *channel {
	for int(id) >= len(r.channels) {
		r.channels = append(r.channels, channel{})
	}
	return &r.channels[id]
}

// ahead returns how far a sequence number is past the last one delivered. Sequence numbers wrap.
func (ch *channel) ahead(sequence uint16) int { return int(int16(sequence - ch.delivered.reliable)) }

func (r *receiver) canHold(ahead, size int) bool {
	return ahead <= maxAhead && r.held < maxHeld && r.heldBytes+size <= maxHeldBytes
}

func (r *receiver) hold(data []byte) []byte {
	r.held++
	r.heldBytes += len(data)
	return bytes.Clone(data)
}

func (r *receiver) release(data []byte) {
	r.held--
	r.heldBytes -= len(data)
}

// hasRoomFor is false for a reliable command that is early and cannot be held.
func (r *receiver) hasRoomFor(cmd command) bool {
	if cmd.kind() != kindReliable && cmd.kind() != kindFragment {
		return true
	}
	ahead := r.channel(cmd.channel()).ahead(cmd.sequence())
	return ahead <= 1 || r.canHold(ahead, len(cmd))
}

func (r *receiver) receive(cmd command, at time.Duration) error {
	if int(cmd.channel()) >= r.granted {
		return nil
	}
	ch := r.channel(cmd.channel())
	switch cmd.kind() {
	case kindUnsequenced:
		if r.unsequenced.admit(cmd.number()) {
			r.deliver(cmd.payload(), false, at)
		}
	case kindUnreliable:
		r.receiveUnreliable(ch, cmd, cmd.payload(), at)
	case kindUnreliableFragment:
		message, err := r.partials.add(cmd)
		if message != nil {
			r.receiveUnreliable(ch, cmd, message, at)
		}
		return err
	default:
		return r.receiveReliable(ch, cmd, at)
	}
	return nil
}

func (r *receiver) receiveReliable(ch *channel, cmd command, at time.Duration) error {
	ahead := ch.ahead(cmd.sequence())
	if ahead > 1 && ch.early[cmd.sequence()] == nil {
		if ch.early == nil {
			ch.early = map[uint16]command{}
		}
		ch.early[cmd.sequence()] = r.hold(cmd)
	}
	if ahead != 1 {
		return nil
	}
	for {
		if err := r.deliverReliable(ch, cmd, at); err != nil {
			return err
		}
		r.deliverWaiting(ch, at)
		cmd = ch.early[ch.delivered.reliable+1]
		if cmd == nil {
			return nil
		}
		delete(ch.early, cmd.sequence())
		r.release(cmd)
	}
}

// deliverReliable takes the next command in order. Fragments are numbered in order too, so they need only be joined.
func (r *receiver) deliverReliable(ch *channel, cmd command, at time.Duration) error {
	ch.delivered = counters{reliable: cmd.sequence()}
	payload := cmd.payload()
	if cmd.kind() == kindReliable {
		r.deliver(payload, true, at)
		return nil
	}
	f := cmd.fragment()
	r.assembling += len(payload)
	switch {
	case f.total > MaxMessage || r.assembling > 4*MaxMessage:
		return ErrTooLarge
	case !f.fits(payload) || int(f.offset) != len(ch.assembly):
		return ErrFragment
	}
	ch.assembly = append(ch.assembly, payload...)
	if len(ch.assembly) == int(f.total) {
		r.assembling -= len(ch.assembly)
		r.deliver(ch.assembly, true, at)
		ch.assembly = reuse(ch.assembly)
	}
	return nil
}

// receiveUnreliable drops a message that a later one has overtaken, as ENet does.
func (r *receiver) receiveUnreliable(ch *channel, cmd command, message []byte, at time.Duration) {
	follows := cmd.sequence()
	ahead := ch.ahead(follows)
	switch {
	case ahead == 0:
		r.deliverUnreliable(ch, numbered{cmd.number(), message}, at)
	case ahead > 0 && r.canHold(ahead, len(message)):
		if ch.waiting == nil {
			ch.waiting = map[uint16][]numbered{}
		}
		ch.waiting[follows] = append(ch.waiting[follows], numbered{cmd.number(), r.hold(message)})
	}
}

func (r *receiver) deliverUnreliable(ch *channel, m numbered, at time.Duration) {
	if m.number > ch.delivered.unreliable {
		ch.delivered.unreliable = m.number
		r.deliver(m.message, false, at)
	}
}

func (r *receiver) deliverWaiting(ch *channel, at time.Duration) {
	waiting := ch.waiting[ch.delivered.reliable]
	if waiting == nil {
		return
	}
	delete(ch.waiting, ch.delivered.reliable)
	slices.SortFunc(waiting, func(a, b numbered) int { return cmp.Compare(a.number, b.number) })
	for _, m := range waiting {
		r.release(m.message)
		r.deliverUnreliable(ch, m, at)
	}
}

// duplicateFilter remembers which of the latest unsequenced messages have come.
type duplicateFilter struct {
	newest uint16
	seen   [filterSize / 64]uint64
}

const filterSize = 1024

// admit reports whether a number is new. One that is too old to tell is not.
func (d *duplicateFilter) admit(number uint16) bool {
	if int16(number-d.newest) <= -filterSize {
		return false
	}
	for int16(number-d.newest) > 0 {
		d.newest++
		d.seen[d.newest%filterSize/64] &^= 1 << (d.newest % 64)
	}
	word, bit := &d.seen[number%filterSize/64], uint64(1)<<(number%64)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}
