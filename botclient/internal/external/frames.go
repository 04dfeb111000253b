package external

import (
	"fmt"
	"math"
	"time"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/track"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/scenarios"
)

// A client reads the network once a frame, so a state waits for it for up to a frame. The code here says how much of
// a gap may be the client's own doing.

const (
	// ordinaryPeriods is the longest frame, in state periods, that is simply subtracted. The rest of a longer one is unknown time.
	ordinaryPeriods = 2
	// A client that hangs for fatalHang may miss a server's timeout, and so cause a drop within the next hangMemory.
	fatalHang  = time.Second
	hangMemory = 15 * time.Second
	// Frames of busyFrame or more slow down a login, which needs a frame for each of its steps.
	busyFrame = 200 * time.Millisecond
	// lateClose is how long after "finished" the server may take to close that session's connection.
	lateClose = time.Second
)

var (
	longFrame = measure.Reason{
		What:   "a client hung, or took over two state periods for a frame",
		Remedy: `Run fewer clients on each machine, or report "joined" only after the level has loaded.`,
	}
	noFrames = measure.Reason{
		What:   `a client sent no "frame" lines, so a hang of its own looks like one of the server's`,
		Remedy: "Have it report each frame, before it reads the network.",
	}
	refusedAfterFinished = measure.Reason{
		What:   `a client reported "refused" just after "finished", which may only be the close of its old connection`,
		Remedy: `After "finished", have it ignore that close.`,
	}
	oneStateAFrame = measure.Reason{
		What:   "a client's frames are slower than the states, and it reported only one state in each",
		Remedy: `Have it report "ticked" for every state that it receives, or raise its frame rate.`,
	}
)

// frames follows one process's frame lines.
type frames struct {
	period            time.Duration // between two states
	count             int64
	previous, current time.Duration // when the latest two frames began
	hungFor, hungTo   time.Duration // the latest hang of fatalHang or more
	busy              time.Duration // the sum of the ended frames of busyFrame or more
}

// busyUntil returns how long the process has spent in frames of busyFrame or more, the open one included.
func (f *frames) busyUntil(now time.Duration) time.Duration {
	if open := now - f.current; f.count > 0 && open >= busyFrame {
		return f.busy + open
	}
	return f.busy
}

func (f *frames) ordinary() time.Duration { return ordinaryPeriods * f.period }

// slack is how long a message may have waited for the client, which is since the previous frame's read, less the unknown time.
// That is one ordinary frame at most, unless the open frame hung before its own read.
func (f *frames) slack(now time.Duration) time.Duration {
	if now-f.current > f.ordinary() {
		return min(f.current-f.previous, f.ordinary()) + f.ordinary()
	}
	return min(max(0, now-f.previous), f.ordinary())
}

// beginFrame ends the open frame.
func (p *process) beginFrame(at time.Duration) {
	f := &p.frames
	switch length := at - f.current; {
	case f.count == 0:
		f.current = at
		p.trace(at, "event", fmt.Sprintf("frame (later ones are shown only after a frame of over %s)", display.Duration(f.ordinary())))
	case length > f.ordinary():
		p.trace(at, "event", "frame, after "+display.Duration(length))
		for i := range p.bots {
			p.bots[i].hideOpenFrame(at)
		}
		if length >= fatalHang {
			f.hungFor, f.hungTo = length, at
		}
	}
	f.busy = f.busyUntil(at)
	f.count, f.previous, f.current = f.count+1, f.current, at
}

// hideOpenFrame tells the judge of the part of the open frame that is not ordinary.
func (b *bot) hideOpenFrame(now time.Duration) {
	f := &b.process.frames
	if from := f.current + f.ordinary(); now > from && b.session != nil {
		b.session.Meter.Hide(from, now, longFrame)
	}
}

// hideLastSilence is for a waiting bot whose client sends no frames. If the client has said nothing for the last quarter of its life,
// it may have hung, and never seen the round that the server began.
func (b *bot) hideLastSilence(now time.Duration) {
	p := b.process
	if silence := now - p.lastLine; !b.session.Playing() && silence >= fatalHang && 4*silence >= now-p.firstLine {
		b.session.Meter.Hide(p.lastLine, now, noFrames)
	}
}

// Explain implements swarm.Reporter.
func (b *bot) Explain(e track.Event) track.Event {
	f := &b.process.frames
	if f.count == 0 {
		e.Blind = &noFrames
		b.hideLastSilence(e.Felt)
	} else {
		b.hideOpenFrame(e.Felt)
		e.Slack = f.slack(e.Felt)
	}
	if e.Kind != track.GotState {
		e.Doubt = b.doubt(&e)
	} else if b.reads.maySkip(f, &e.State, b.process.party.Group) {
		e.Blind = &oneStateAFrame
	}
	return e
}

// doubt returns why the client, and not the server, may have cost the bot its seat or kept it from playing. It is nil if it cannot have.
func (b *bot) doubt(e *track.Event) *measure.Reason {
	f, isLoss := &b.process.frames, e.Kind == track.Lost
	hang := e.Felt - f.current
	if e.Felt-f.hungTo <= hangMemory {
		hang = max(hang, f.hungFor)
	}
	busy := max(hang, f.busyUntil(e.Felt)-b.busyBefore) // a join or a wait is in doubt if it was mostly that
	switch {
	case isLoss && b.endedWith == finished && e.Felt-b.since < lateClose:
		return &refusedAfterFinished
	case f.count == 0: // any silence may be a hang, but a refusal before play has a reason of its own
		if e.Felt-b.heard >= fatalHang && (b.session.Playing() || !b.refusing) {
			return &noFrames
		}
	case hang >= fatalHang && isLoss && b.session.Admitted(), busy >= fatalHang && 2*busy >= e.Felt-b.since:
		return &longFrame
	}
	return nil
}

// reads notices a client that reports only each frame's newest state. With slow frames, that looks like a server that skips states.
type reads struct {
	frame, tick int64 // of the latest state
	reportsAll  bool  // it has reported two states in one frame
}

// maySkip reports whether the client may have left out states before this one.
func (r *reads) maySkip(f *frames, state *track.State, group *scenarios.Group) bool {
	frames, ticks := f.count-r.frame, float64(state.Tick-r.tick)
	*r = reads{frame: f.count, tick: state.Tick, reportsAll: r.reportsAll || frames == 0}
	isSlow := f.current-f.previous > f.period
	return !r.reportsAll && frames == 1 && isSlow && (!state.HasTick || ticks > math.Ceil(group.TickRate/group.StateRate))
}
