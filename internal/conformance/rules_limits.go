package conformance

import (
	"fmt"
	"slices"
	"time"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/proto"
)

const (
	idleEarly = 500 * time.Millisecond
	idleLate  = 2 * time.Second
)

var limitRules = []rule{
	{name: "idle-before-join", expected: "Close(idle) after 10s with no Join", try: idleBeforeJoin, timed: true},
	{name: "idle-after-join", expected: "Close(idle) 10s after the last frame", try: idleAfterJoin, timed: true},
	{name: "idle-mid-frame", expected: "part of a frame does not put that off", try: idleMidFrame, timed: true, tcpOnly: true},
	{name: "idle-told", expected: "PlayerLeft(idle) for the room, which stays", try: idleTold},
	{name: "burst", expected: "a burst of 1000, then 10 a tick, is allowed", try: burst, timed: true},
	{name: "flood", expected: "Close(flood) for much more", try: flood, timed: true},
}

// expectIdle allows the Close to be overdue by up to late.
// since must precede the last frame, so that no delay can make the Close look early.
func (p *player) expectIdle(since time.Time, late time.Duration) (saw string) {
	_ = p.expectClose(proto.ReasonIdle, client.IdleLimit+timeout)
	took := time.Since(since)
	saw = "Close(idle) after " + display.Duration(took.Round(100*time.Millisecond))
	if took < client.IdleLimit-idleEarly || took > client.IdleLimit+late {
		p.failf("%s", saw)
	}
	return saw
}

func idleBeforeJoin(a *attempt) string {
	start := time.Now()
	return a.connect().expectIdle(start, idleLate)
}

func idleAfterJoin(a *attempt) string {
	p := a.join()
	p.watch(p.ticks(time.Second), func() {}) // sets the last frame apart from the Join
	p.send(p.inputs(1, 0))
	return p.expectIdle(p.sentAt, idleLate)
}

func idleMidFrame(a *attempt) string {
	start := time.Now()
	p := a.connect()
	for i, b := range a.joinFrame(playerName)[:6] {
		timer := time.AfterFunc(time.Duration(i)*time.Second, func() { _, _ = p.conn.Write([]byte{b}) })
		defer timer.Stop()
	}
	return p.expectIdle(start, idleLate)
}

func idleTold(a *attempt) string {
	active, silent := a.join(), a.join()
	silent.ignore()
	for len(active.left) == 0 && time.Since(silent.sentAt) < client.IdleLimit+timeout {
		active.watch(1, func() {})
	}
	if reason, told := active.toldOf(silent); !told {
		a.failf("no PlayerLeft within %s", client.IdleLimit+timeout)
	} else if reason != proto.ReasonIdle {
		a.failf("PlayerLeft(%s)", reason)
	}
	active.press(0)
	return "PlayerLeft(idle)"
}

// sendMany keeps each write within one frame's limit, since over WebSocket it is a message.
func (p *player) sendMany(inputs int) {
	for part := range slices.Chunk(p.inputs(inputs, 0), proto.MaxClientFrame) {
		p.send(part)
	}
}

// burst stays just inside both limits, and the server's own ticks set its pace.
func burst(a *attempt) string {
	const atOnce, eachTick = client.FloodBurst - client.FramesPerTick, client.FramesPerTick - 1
	p := a.join()
	p.sendMany(atOnce)
	p.expectAck()
	p.watch(p.ticks(3*time.Second), func() { p.sendMany(eachTick) })
	p.expectAck()
	return fmt.Sprintf("%d at once, then %d a tick, all taken", atOnce, eachTick)
}

// flood sends enough to be over the limit even if a slow server takes two seconds to read it.
func flood(a *attempt) string {
	p := a.join()
	frames := client.FloodBurst + client.FramesPerTick*p.ticks(2*time.Second) + 100
	a.step = fmt.Sprint(frames, " at once")
	p.expectFlood(frames)
	return "Close(flood) for " + a.step
}

func (p *player) expectFlood(inputs int) {
	p.sendMany(inputs)
	_ = p.expectClose(proto.ReasonFlood, timeout)
}
