package offload

import (
	"bytes"
	"fmt"
)

// InputRule says which of the messages that a script sends are inputs, and where their seq is.
type InputRule struct {
	Filter
	Seq Path
}

// Check says whether a message is the input for seq. The error is for one that has another number in seq's place.
func (r *InputRule) Check(message []byte, text bool, seq int64) (Miss, error) {
	rewritten, miss := r.Repeat(nil, message, text, seq)
	// Equal bytes also cover a seq that has wrapped in a small field.
	if !miss.Matched() || bytes.Equal(rewritten, message) {
		return miss, nil
	}
	sent := r.Codec.Get(r.Seq.Steps)
	if n, ok := sent.Whole(); !ok || n != seq {
		return miss, fmt.Errorf("onInput got seq %d, and its input has %s at %s", seq, describe(sent), r.Seq.Text)
	}
	return miss, nil
}

// Repeat appends an input to out, with another seq.
func (r *InputRule) Repeat(out, input []byte, text bool, seq int64) ([]byte, Miss) {
	miss := r.match(input, text)
	if !miss.Matched() || !r.Seq.Given() {
		return append(out, input...), miss
	}
	out, ok := r.Codec.Set(append(out, r.Prefix...), r.Seq.Steps, seq)
	if !ok {
		return out, Miss{stage: numberMissing, name: r.Seq.Text}
	}
	return out, miss
}
