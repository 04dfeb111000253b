package enet

import "slices"

const (
	maxPartials  = 4
	maxFragments = 4096     // MaxMessage takes half as many at the smallest MTU
	maxKept      = 16 << 10 // a larger buffer is not kept for the next message
)

func (f fragment) fits(payload []byte) bool {
	return len(payload) > 0 && f.index < f.count && uint64(f.offset)+uint64(len(payload)) <= uint64(f.total)
}

func reuse(buffer []byte) []byte {
	if cap(buffer) > maxKept {
		return nil
	}
	return buffer[:0]
}

// partials joins unreliable fragments, which come in any order or never. A new message evicts the oldest.
type partials struct {
	slots []partial
	next  int
}

type partial struct {
	id      partialID
	missing int
	arrived []bool
	message []byte
}

type partialID struct {
	channel         uint8
	follows, number uint16
	count, total    uint32
}

// add returns the message that a fragment completes, if any.
func (ps *partials) add(cmd command) ([]byte, error) {
	f, payload := cmd.fragment(), cmd.payload()
	switch {
	case f.total > MaxMessage:
		return nil, ErrTooLarge
	case !f.fits(payload) || f.count > maxFragments:
		return nil, ErrFragment
	}
	p := ps.find(partialID{cmd.channel(), cmd.sequence(), cmd.number(), f.count, f.total})
	if p.arrived[f.index] {
		return nil, nil
	}
	p.arrived[f.index] = true
	p.missing--
	copy(p.message[f.offset:], payload)
	if p.missing > 0 {
		return nil, nil
	}
	return p.message, nil
}

func (ps *partials) find(id partialID) *partial {
	if ps.slots == nil {
		ps.slots = make([]partial, maxPartials)
	}
	if i := slices.IndexFunc(ps.slots, func(p partial) bool { return p.id == id }); i >= 0 {
		return &ps.slots[i]
	}
	p := &ps.slots[ps.next]
	ps.next = (ps.next + 1) % maxPartials
	p.id, p.missing = id, int(id.count)
	p.arrived = zeroed(p.arrived, int(id.count))
	p.message = zeroed(reuse(p.message), int(id.total))
	return p
}

func zeroed[T bool | byte](buffer []T, size int) []T {
	buffer = slices.Grow(buffer[:0], size)[:size]
	clear(buffer)
	return buffer
}
