package conformance

import (
	"fmt"
	"time"

	"github.com/arena/arena/proto"
)

var inputRules = []rule{
	{name: "acks", expected: "ack is this client's newest applied seq", try: acks},
	{name: "old-seq", expected: "an old seq changes nothing", try: oldSeq},
	{name: "bad-keys", expected: "a key bit above 8 changes nothing", try: badKeys},
	{name: "newest-input", expected: "a step applies only the newest Input", try: newestInput, timed: true},
	{name: "keys-hold", expected: "keys hold until the next Input", try: keysHold},
}

func acks(a *attempt) string {
	c, other := a.join(), a.join()
	for _, seq := range []uint32{1, 2, 70_000} {
		c.input.Seq = seq - 1
		c.press(0)
	}
	other.until("State", patience, func() bool {
		if other.latest.Ack != 0 {
			a.failf("ack %d for a client that sent no Input", other.latest.Ack)
		}
		return other.latest.Tick >= c.latest.Tick
	})
	return "acks 1, 2 and 70000, to their sender only"
}

// expectNoEffect sends a player who stands still an Input that must be ignored, and then one that must not.
func (c *client) expectNoEffect(what string, ignored proto.Input) {
	c.step = what
	from := c.me
	still := func() {
		if c.latest.Ack < c.input.Seq-1 || c.latest.Ack > c.input.Seq {
			c.failf("ack became %d", c.latest.Ack)
		}
		if c.me.X != from.X || c.me.Y != from.Y {
			c.failf("the player moved")
		}
	}
	c.send(ignored.Append(nil))
	// States that were on their way already prove nothing, so real time must pass too.
	for sent := time.Now(); time.Since(sent) < stride; {
		c.watch(3, still)
	}
	c.press(0)
	still()
}

func oldSeq(a *attempt) string {
	c := a.join()
	c.input.Seq += 100
	c.press(0)
	across, _ := c.inward()
	c.expectNoEffect("the same seq", proto.Input{Seq: c.input.Seq, Keys: across})
	c.expectNoEffect("a lower seq", proto.Input{Seq: 50, Keys: across})
	return "no move, no ack, still connected"
}

func badKeys(a *attempt) string {
	c := a.join()
	c.press(0)
	across, _ := c.inward()
	c.expectNoEffect("bit 16", proto.Input{Seq: 100, Keys: across | 16})
	c.expectNoEffect("bit 128", proto.Input{Seq: 200, Keys: across | 128})
	return "no move, no ack, still connected"
}

// newestInput allows for one step that falls in the middle of the write.
func newestInput(a *attempt) string {
	const batch = 8
	c := a.join()
	across, down := c.inward()
	before := c.input.Seq
	c.send(append(c.inputs(batch-1, across), c.inputs(1, down)...))
	earlier := map[uint32]bool{}
	c.until("ack of the newest Input", patience, func() bool {
		if ack := c.latest.Ack; ack > before && ack < before+batch {
			if earlier[ack] = true; len(earlier) > 1 {
				a.failf("%d Inputs sent together were applied one a tick", batch)
			}
		}
		return c.latest.Ack >= before+batch
	})
	c.expectMotion(down, func() {})
	return fmt.Sprintf("the last of %d applied", batch)
}

func keysHold(a *attempt) string {
	c := a.join()
	across, _ := c.inward()
	c.press(across)
	c.expectMotion(across, func() {})
	c.press(0)
	c.expectMotion(0, func() {})
	return "moved on one Input, stopped on the next"
}
