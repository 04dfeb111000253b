package conformance

import (
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/proto"
)

const (
	idleLimit     = 10 * time.Second
	idleEarly     = 500 * time.Millisecond
	idleLate      = 2 * time.Second
	floodBurst    = 1000
	framesPerTick = 10
)

var limitRules = []rule{
	{name: "idle-before-join", expected: "Close(idle) after 10s with no Join", try: idleBeforeJoin, timed: true},
	{name: "idle-after-join", expected: "Close(idle) 10s after the last frame", try: idleAfterJoin, timed: true},
	{name: "idle-mid-frame", expected: "part of a frame does not put that off", try: idleMidFrame, timed: true, tcpOnly: true},
	{name: "idle-told", expected: "PlayerLeft(idle) for the room, which stays", try: idleTold},
	{name: "burst", expected: "a burst of 1000, then 10 a tick, is allowed", try: burst, timed: true},
	{name: "flood", expected: "Close(flood) for much more", try: flood, timed: true},
}

// expectIdle takes since from before the last frame was sent, so that no delay can make the Close look early.
func (c *client) expectIdle(since time.Time) (saw string) {
	_ = c.expectClose(proto.ReasonIdle, idleLimit+patience)
	took := time.Since(since)
	saw = "Close(idle) after " + display.Duration(took.Round(100*time.Millisecond))
	if took < idleLimit-idleEarly || took > idleLimit+idleLate {
		c.failf("%s", saw)
	}
	return saw
}

func idleBeforeJoin(a *attempt) string {
	start := time.Now()
	return a.connect().expectIdle(start)
}

func idleAfterJoin(a *attempt) string {
	c := a.join()
	c.watch(c.ticks(time.Second), func() {}) // sets the last frame apart from the Join
	c.send(c.inputs(1, 0))
	return c.expectIdle(c.sentAt)
}

func idleMidFrame(a *attempt) string {
	start := time.Now()
	c := a.connect()
	for i, b := range a.joinFrame(playerName)[:6] {
		timer := time.AfterFunc(time.Duration(i)*time.Second, func() { _, _ = c.conn.Write([]byte{b}) })
		defer timer.Stop()
	}
	return c.expectIdle(start)
}

func idleTold(a *attempt) string {
	active, silent := a.join(), a.join()
	silent.ignore()
	for len(active.left) == 0 && time.Since(silent.sentAt) < idleLimit+patience {
		active.watch(1, func() {})
	}
	if reason, told := active.toldOf(silent); !told {
		a.failf("no PlayerLeft within %s", idleLimit+patience)
	} else if reason != proto.ReasonIdle {
		a.failf("PlayerLeft(%s)", reason)
	}
	active.press(0)
	return "PlayerLeft(idle)"
}

// sendMany keeps each write within one frame's limit, since over WebSocket it is a message.
func (c *client) sendMany(inputs int) {
	for part := range slices.Chunk(c.inputs(inputs, 0), proto.MaxClientFrame) {
		c.send(part)
	}
}

// burst stays just inside both limits, and the server's own ticks set its pace.
func burst(a *attempt) string {
	const atOnce, eachTick = floodBurst - framesPerTick, framesPerTick - 1
	c := a.join()
	c.sendMany(atOnce)
	c.expectAck()
	c.watch(c.ticks(3*time.Second), func() { c.sendMany(eachTick) })
	c.expectAck()
	return fmt.Sprintf("%d at once, then %d a tick, all taken", atOnce, eachTick)
}

// flood leaves a slow server two seconds' allowance in which to read it all.
func flood(a *attempt) string {
	c := a.join()
	frames := floodBurst + framesPerTick*c.ticks(2*time.Second) + 100
	a.step = fmt.Sprint(frames, " at once")
	c.sendMany(frames)
	_ = c.expectClose(proto.ReasonFlood, patience)
	return "Close(flood) for " + a.step
}
