// Package counter reads a server's tick numbers and acks. It alone knows that they wrap, repeat and restart.
package counter

// widths are the bits at which a tick or an ack may wrap, signed or not.
var widths = [...]int{8, 16, 32}

func fits(value int64, bits int) bool { return -1<<(bits-1) <= value && value < 1<<bits }

// wrapped returns the step and the counter's width if going from one value to a lower one can be a wrap. Otherwise it returns zeros.
func wrapped(from, to int64) (step int64, bits int) {
	for _, bits := range widths {
		if step := to + 1<<bits - from; fits(from, bits) && fits(to, bits) && step > 0 && step < 1<<(bits-1) {
			return step, bits
		}
	}
	return 0, 0
}

// ahead returns how far a value is ahead of another, even if the counter wrapped between them. It is negative for one that is behind.
func ahead(value, of int64) int64 {
	if step, bits := wrapped(of, value); bits > 0 {
		return step
	}
	if step, bits := wrapped(value, of); bits > 0 {
		return -step
	}
	return value - of
}

// Ack follows the acks of one session.
type Ack struct {
	last, highest int64 // as the server gave them
}

// Read returns the seq of the input that an ack stands for, given that inputs up to acked have
// been acked and up to sent have been sent. If the ack has wrapped, bits is its width.
func (a *Ack) Read(ack, acked, sent int64) (seq int64, bits int) {
	isLow, highest := ack < acked && ack != a.last, a.highest
	a.last, a.highest = ack, max(a.highest, ack)
	if !isLow {
		return ack, 0
	}
	for _, bits := range widths {
		seq := acked + (ack-acked)&(1<<bits-1)
		if fits(ack, bits) && fits(highest, bits) && seq <= sent {
			return seq, bits
		}
	}
	return ack, 0 // no wrap explains it, so it is an old ack
}
