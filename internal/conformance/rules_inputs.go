package conformance

import (
	"fmt"
	"time"

	"github.com/arena/arena/proto"
)

var inputRules = []rule{
	{name: "acks", expected: "ack is this client's newest applied seq", try: acks},
	{name: "old-seq", expected: "an old seq changes nothing", try: ignored((*player).sendOldSeqs)},
	{name: "bad-keys", expected: "a key bit above 8 changes nothing", try: ignored((*player).sendBadKeys)},
	{name: "newest-input", expected: "a step applies only the newest Input", try: newestInput, timed: true},
	{name: "keys-hold", expected: "keys hold until the next Input", try: keysHold},
}

func acks(a *attempt) string {
	p, other := a.join(), a.join()
	for _, seq := range []uint32{1, 2, 70_000} {
		p.input.Seq = seq - 1
		p.press(0)
	}
	other.until("State", timeout, func() bool {
		if other.latest.Ack != 0 {
			a.failf("ack %d for a client that sent no Input", other.latest.Ack)
		}
		return other.latest.Tick >= p.latest.Tick
	})
	return "acks 1, 2 and 70000, to their sender only"
}

// expectNoEffect sends a player who stands still an Input that must be ignored, and then one that must not.
func (p *player) expectNoEffect(what string, invalid proto.Input) {
	p.step = what
	from := p.me
	still := func() {
		if p.latest.Ack < p.input.Seq-1 || p.latest.Ack > p.input.Seq {
			p.failf("ack became %d", p.latest.Ack)
		}
		if p.me.X != from.X || p.me.Y != from.Y {
			p.failf("the player moved")
		}
	}
	p.send(invalid.Append(nil))
	// States that were on their way already prove nothing, so real time must pass too.
	for sent := time.Now(); time.Since(sent) < motionSpan; {
		p.watch(3, still)
	}
	p.press(0)
	still()
}

func (p *player) sendOldSeqs() {
	p.input.Seq += 100
	p.press(0)
	across, _ := p.inward()
	p.expectNoEffect("the same seq", proto.Input{Seq: p.input.Seq, Keys: across})
	p.expectNoEffect("a lower seq", proto.Input{Seq: 50, Keys: across})
}

func (p *player) sendBadKeys() {
	p.press(0)
	across, _ := p.inward()
	p.expectNoEffect("bit 16", proto.Input{Seq: 100, Keys: across | 16})
	p.expectNoEffect("bit 128", proto.Input{Seq: 200, Keys: across | 128})
}

// ignored makes a rule of a step that sends invalid Inputs.
func ignored(send func(*player)) func(*attempt) string {
	return func(a *attempt) string {
		send(a.join())
		return "no move, no ack, still connected"
	}
}

// newestInput allows for one step that falls in the middle of the write.
func newestInput(a *attempt) string {
	const batch = 8
	p := a.join()
	across, down := p.inward()
	before := p.input.Seq
	p.send(append(p.inputs(batch-1, across), p.inputs(1, down)...))
	earlier := map[uint32]bool{}
	p.until("ack of the newest Input", timeout, func() bool {
		if ack := p.latest.Ack; ack > before && ack < before+batch {
			earlier[ack] = true
			if len(earlier) > 1 {
				a.failf("%d Inputs sent together were applied one a tick", batch)
			}
		}
		return p.latest.Ack >= before+batch
	})
	p.expectMotion(down, func() {})
	return fmt.Sprintf("the last of %d applied", batch)
}

func keysHold(a *attempt) string {
	p := a.join()
	across, _ := p.inward()
	p.press(across)
	p.expectMotion(across, func() {})
	p.press(0)
	p.expectMotion(0, func() {})
	return "moved on one Input, stopped on the next"
}
