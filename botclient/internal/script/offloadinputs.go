package script

import (
	"time"

	"github.com/arena/arena/botclient/internal/conn"
	"github.com/arena/arena/botclient/internal/script/offload"
)

// offloadedInputs follows what a bot with a rule for inputs sends.
type offloadedInputs struct {
	pacer  offload.Pacer
	misses offload.Misses

	latest conn.Message // the input to repeat
	via    *connection  // which carried it; nil while the round has had none

	asked    int64 // the seq of the round's latest onInput, or 0
	answered bool  // an input with that seq has gone out
	wrongSeq error // an input with another has
}

func (in *offloadedInputs) beginRound(at time.Duration) {
	*in = offloadedInputs{misses: offload.NewMisses(at), latest: conn.Message{Data: in.latest.Data[:0]}}
}

// inputOffloading repeats the latest input, unless it is the script's turn or there is none to repeat.
func (b *bot) inputOffloading(seq int64) {
	o, in := &b.offloading, &b.offloading.inputs
	if !in.pacer.Due(b.session.InputPlanned(), o.period, b.session.Index) && b.repeatInput(seq) {
		return
	}
	in.asked, in.answered, in.wrongSeq = seq, false, nil
	b.askForInput(seq)
	if in.wrongSeq != nil && !in.answered {
		b.misread("%s", in.wrongSeq)
	}
}

func (b *bot) repeatInput(seq int64) (sent bool) {
	rt, c, m := b.runtime, b.offloading.inputs.via, b.offloading.inputs.latest
	if c == nil || !c.open {
		return false
	}
	var miss offload.Miss
	m.Data, miss = b.offloading.input.Repeat(rt.offloaded.input[:0], m.Data, m.Text, seq)
	rt.offloaded.input = m.Data
	// The rule may have been replaced, and a longer seq may not fit. The script then finds that out as it would have.
	if !miss.Matched() || len(m.Data) > c.limit || c.conn.CheckSend(m) != nil {
		return false
	}
	c.traceMessage("-> (offloaded)", m)
	c.conn.Send(m)
	return true
}

// keepIfInput looks at a message that the script sends.
func (c *connection) keepIfInput(m conn.Message) {
	b, in := c.bot, &c.bot.offloading.inputs
	if b.offloading.input == nil || in.asked == 0 || !b.session.Playing() {
		return
	}
	miss, err := b.offloading.input.Check(m.Data, m.Text, in.asked)
	switch {
	case err != nil:
		in.wrongSeq = err
	case !miss.Matched():
		c.traceMiss("input", miss)
		in.misses.Add(miss, b.session.Now())
	default:
		m.Data = append(in.latest.Data[:0], m.Data...) // the script may reuse its memory
		in.latest, in.via, in.answered = m, c, true
		in.misses.Hit()
		b.runtime.offloaded.inputs = true
	}
}
