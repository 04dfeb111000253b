package track

import (
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

func TestHistoryAtARoundsStartIsNoPartOfItsRates(t *testing.T) {
	l := newLoop(cohort)
	p := l.join(0, "a")
	for n := range int64(100) {
		p.Ticked(tick(n-100), 0)
	}
	l.play(1, 100)
	if s := l.end(99 * period); worst(s) != cell.Held || s.Whole[cell.Fast(cell.States)].Figure != 20 || s.States != 100 {
		t.Errorf("%d states: %+v", s.States, s.Whole)
	}
}

func TestARoundThatIsTooFastIsMissedWithOrWithoutTicks(t *testing.T) {
	for _, hasTick := range []bool{true, false} {
		l := newLoop(cohort)
		p := l.join(0, "a")
		l.play(0, 2000)
		p.Joined("b", 2000*period)
		for n := range int64(20) {
			p.Ticked(State{Tick: n, HasTick: hasTick}, l.at(2000*period+time.Duration(n)*period/2))
		}
		if f := l.end(2010 * period).Whole[cell.Fast(cell.States)]; f.Grade != cell.Missed || f.Room != "b" {
			t.Errorf("with ticks %v: %+v", hasTick, f)
		}
	}
}

func TestASilenceAtTheEndCostsTicksUnlessTheUserAllowsIt(t *testing.T) {
	for pause, want := range map[time.Duration]cell.Grade{0: cell.Missed, time.Second: cell.Missed, 3 * time.Second: cell.Held} {
		quiet := cohort
		quiet.Limits.Pause = pause
		l := newLoop(quiet)
		l.join(0, "a")
		l.play(0, 200)
		if f := l.end(l.at(240 * period)).Whole[cell.Slow(cell.Ticks)]; f.Grade != want {
			t.Errorf("with %s allowed: %+v", pause, f)
		}
	}
}

func TestAnAckInItsOwnMessageIsNoState(t *testing.T) {
	l := newLoop(cohort)
	p := l.join(0, "a")
	for n := range int64(100) {
		now := l.at(time.Duration(n) * period)
		p.Ticked(tick(n), now)
		p.Ticked(State{Ack: p.Input(now, now), HasAck: true}, now+ms)
	}
	if s := l.end(99 * period); s.States != 100 || s.Timed[measure.InputAck].All.Count != 100 || worst(s) != cell.Held {
		t.Errorf("%d states and %d acks", s.States, s.Timed[measure.InputAck].All.Count)
	}
}

func TestAShortRoundIsNotHalfTheRunForComingFirst(t *testing.T) {
	own := cohort
	own.Limits.Rates[cell.States].Own, own.Limits.Rates[cell.States].Least = true, 19.9
	l := newLoop(own)
	p := l.join(0, "a")
	l.play(0, 30)
	p.Ticked(tick(30), l.at(30*period+20*ms))
	p.Joined("b", 30*period+20*ms)
	l.play(31, 1200)
	if f := l.end(1199 * period).Whole[cell.Slow(cell.States)]; f.Missed() {
		t.Errorf("%+v", f)
	}
}
