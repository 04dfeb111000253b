package external

import (
	"slices"

	"github.com/arena/arena/internal/judge/counter"
)

// maxOpenInputs bounds the memory for a server that does not ack. An ack of an older input than these is ignored.
const maxOpenInputs = 256

// inputs renumbers a session's inputs for the judge, which counts them from 1.
// A client's own seqs may start anywhere, skip, wrap, and start again in each round.
type inputs struct {
	sent, acked int64   // in the judge's numbers
	open        []int64 // the client's seqs of the latest inputs that have no ack, oldest first
	highest     int64   // of the client's seqs
	wraps       counter.Ack
}

// add returns the judge's number for an input.
func (in *inputs) add(seq int64) int64 {
	if len(in.open) == maxOpenInputs {
		in.open = slices.Delete(in.open, 0, 1)
	}
	if in.sent == 0 || seq > in.highest {
		in.highest = seq
	}
	in.open = append(in.open, seq)
	in.sent++
	return in.sent
}

// acknowledge returns the judge's number for the latest input that has been acked. It is false for an ack of an input that is yet to come.
func (in *inputs) acknowledge(ack int64) (acked int64, wasSent bool) {
	if len(in.open) == 0 {
		return in.acked, ack <= in.highest
	}
	seq, _ := in.wraps.Read(ack, in.open[0]-1, in.open[len(in.open)-1])
	for i, open := range slices.Backward(in.open) {
		isBetween := i+1 < len(in.open) && open < seq && seq < in.open[i+1] // as when a client reports only the last input of a batch
		if open == seq || open == ack || isBetween {
			in.open = slices.Delete(in.open, 0, i+1)
			in.acked = in.sent - int64(len(in.open))
			break
		}
	}
	return in.acked, ack <= in.highest
}
