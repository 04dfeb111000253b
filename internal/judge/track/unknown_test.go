package track

import (
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

func TestWhatALinkAccountsFor(t *testing.T) {
	const last = 99 * period // the state before the gap
	state, other := func(n time.Duration) Unseen { return Unseen{last + n*period, true} }, func(n time.Duration) Unseen { return Unseen{last + n*period, false} }
	for name, c := range map[string]struct {
		step       int64         // of the tick
		gap        time.Duration // in periods
		unseen     []Unseen
		all, known time.Duration // the longest gap, in periods
	}{
		"a lost state":                              {2, 2, []Unseen{state(1)}, 1, 1},
		"three in a row":                            {4, 4, []Unseen{state(1), state(2), state(3)}, 1, 1},
		"a missing state, and no loss":              {2, 2, nil, 2, 2},
		"a loss from before the gap":                {2, 2, []Unseen{state(-1)}, 2, 2},
		"one loss for two missing states":           {3, 3, []Unseen{state(1)}, 2, 2},
		"the lost state before a freeze":            {2, 60, []Unseen{state(1)}, 59, 59},
		"a lost message that may have been a state": {2, 2, []Unseen{other(1)}, 2, 1},
		"or the end of the round":                   {1, 20, []Unseen{other(1)}, 20, 1},
		"but it came long into the silence":         {1, 20, []Unseen{other(15)}, 20, 15},
	} {
		l := newLoop(cohort)
		p := l.join(0, "a")
		l.play(0, 100)
		now := l.at(last + c.gap*period)
		p.Ticked(tick(99+c.step), now, c.unseen...)
		if gaps := l.end(now).Timed[measure.Arrival]; gaps.All.Max != c.all*period || gaps.Known.Max != c.known*period {
			t.Errorf("%s: a gap of %s, of which %s is known", name, gaps.All.Max, gaps.Known.Max)
		}
	}
}

func TestALinkShortensTheWaitForAFirstStateOnlyIfTheServerThenSendsIt(t *testing.T) {
	for first, want := range map[time.Duration][2]time.Duration{350 * ms: {0, 0}, 600 * ms: {600 * ms, 300 * ms}} {
		l := newLoop(cohort)
		l.join(0, "a").Observe(&Event{Kind: GotState, Felt: l.at(first), Wire: first, Hold: Hold{300 * ms, 300 * ms, Answer}})
		if gaps := l.end(first).Timed[measure.Arrival]; [2]time.Duration{gaps.All.Max, gaps.Known.Max} != want {
			t.Errorf("after %s: a gap of %s, of which %s is known", first, gaps.All.Max, gaps.Known.Max)
		}
	}
}

func TestAServerThatStartsRoundsUnaskedIsNotTakenToWaitForAnAnswer(t *testing.T) {
	l := newLoop(cohort)
	l.join(0, "a").Observe(&Event{Kind: GotState, Hold: Hold{Of: Start}})
	l.players[0].see(Left, 0)
	l.join(1, "b").Observe(&Event{Kind: GotState, Felt: l.at(350 * ms), Wire: 350 * ms, Hold: Hold{300 * ms, 300 * ms, Answer}})
	if gaps := l.end(350 * ms).Timed[measure.Arrival]; gaps.All.Max != 350*ms || gaps.Known.Max != 50*ms {
		t.Errorf("a gap of %s, of which %s is known", gaps.All.Max, gaps.Known.Max)
	}
}

func TestALinksDelayOfAnythingButAnAnswerOrAHandshakeIsUnknown(t *testing.T) {
	for of, want := range map[Held]time.Duration{Start: 350 * ms, FirstInput: 350 * ms, Answer: 0, Handshake: 0} {
		l := newLoop(cohort)
		l.join(0, "a").Observe(&Event{Kind: GotState, Felt: l.at(350 * ms), Wire: 350 * ms, Hold: Hold{300 * ms, 300 * ms, of}})
		if gaps := l.end(350 * ms).Timed[measure.Arrival]; gaps.All.Max != want || gaps.Known.Max > period {
			t.Errorf("hold %d: a gap of %s, of which %s is known", of, gaps.All.Max, gaps.Known.Max)
		}
	}
}

func TestALaterRoundThatStartsUnaskedPutsAnEarlierWaitInDoubt(t *testing.T) {
	l := newLoop(cohort)
	p := l.join(0, "a")
	p.Observe(&Event{Kind: GotState, Felt: l.at(350 * ms), Wire: 350 * ms, Hold: Hold{300 * ms, 300 * ms, Answer}})
	p.Joined("b", 360*ms)
	p.Observe(&Event{Kind: GotState, Felt: l.at(400 * ms), Wire: 400 * ms, Hold: Hold{Of: Start}})
	if longest := l.end(400 * ms).Unknown[measure.Held].Longest.Value; longest != 350*ms {
		t.Errorf("the longest unknown stretch is %s", longest)
	}
}

func TestStatesThatOvertookARoundsStartCountOnlyIfTheyCameSteadily(t *testing.T) {
	for first, want := range map[int64]time.Duration{1: 0, 8: 9 * period} {
		l := newLoop(cohort)
		p := l.dial(0)
		for n := first; n < 9; n++ {
			p.Ticked(tick(n), l.at(time.Duration(n)*period))
		}
		now := l.at(9 * period)
		p.Observe(&Event{Kind: Joined, Felt: now})
		p.Observe(&Event{Kind: GotState, State: tick(9), Felt: now, Wire: now, Hold: Hold{8 * period, 8 * period, Start}})
		if gaps := l.end(now).Timed[measure.Arrival]; gaps.All.Max != want || gaps.Known.Max > period {
			t.Errorf("from tick %d: a gap of %s, of which %s is known", first, gaps.All.Max, gaps.Known.Max)
		}
	}
}

func TestAnInputsWaitStartsWhenItLeavesTheLink(t *testing.T) {
	linked := cohort
	linked.ByGroup = true
	l := newLoop(linked)
	p := l.join(0, "a")
	p.Observe(&Event{Kind: SentInput, Seq: 1, Felt: 0, Wire: OnItsWay})
	p.Observe(&Event{Kind: InputsLeft, Seq: 1, Wire: 400 * ms})
	l.at(530 * ms)
	p.Observe(&Event{Kind: GotState, State: State{Ack: 1, HasAck: true}, Wire: 430 * ms, Felt: 530 * ms})
	s := l.end(530 * ms)
	if pace, felt := s.Timed[measure.InputAck].All.Max, s.Groups[0].Timed[measure.InputAck].All.Max; pace != 30*ms || felt != 530*ms {
		t.Errorf("the server took %s, and the bot felt %s", pace, felt)
	}
}

func TestInputsThatAnOldConnectionMayHaveLostWaitAnewOnTheNext(t *testing.T) {
	for hidden, want := range map[time.Duration]time.Duration{0: 1200 * ms, 900 * ms: 30 * ms} {
		l := newLoop(cohort)
		p := l.join(0, "a")
		p.Observe(&Event{Kind: SentInput, Seq: 1, Felt: 0, Wire: OnItsWay})
		p.Observe(&Event{Kind: InputsLeft, Seq: 1, Wire: 100 * ms})
		p.Hide(100*ms, 100*ms+hidden, measure.Held)
		p.Ticked(State{HasAck: true}, l.at(time.Second))
		p.Observe(&Event{Kind: GotState, State: State{HasAck: true}, Moved: true, Felt: l.at(1250 * ms), Wire: 1250 * ms})
		p.Observe(&Event{Kind: SentInput, Seq: 2, Felt: 1250 * ms, Wire: OnItsWay})
		p.Observe(&Event{Kind: InputsLeft, Seq: 2, Wire: 1270 * ms})
		p.Ticked(State{Ack: 2, HasAck: true}, l.at(1300*ms))
		if got := l.end(1300 * ms).Timed[measure.InputAck].Known.Max; got != want {
			t.Errorf("with %s unknown: an ack after %s", hidden, got)
		}
	}
}

func TestUnknownTimeTurnsAMissIntoADoubtAndNeverIntoAPass(t *testing.T) {
	for hidden, want := range map[time.Duration]cell.Grade{0: cell.Missed, 100 * ms: cell.Missed, 2 * time.Second: cell.Doubtful} {
		l := newLoop(cohort)
		p := l.join(0, "a")
		l.play(0, 100)
		p.Hide(100*period, 100*period+hidden, measure.Late)
		for n := range int64(100) { // the server lost 2 s, and does not catch up
			p.Ticked(tick(100+n), l.at(time.Duration(140+n)*period))
		}
		s := l.end(240 * period)
		if worst(s) != want || s.Unknown[measure.Late].Time != hidden || s.Unknown[measure.Late].Longest.Value != hidden {
			t.Errorf("with %s unknown: grade %d, %+v", hidden, worst(s), s.Unknown)
		}
	}
}

func TestARunThatGoesOnShowsWhatItsEndWould(t *testing.T) {
	l := newLoop(cohort)
	l.join(0, "a")
	l.play(0, 100)
	now := l.at(16 * time.Second)
	soFar := l.closeSecond(now)
	live, liveGap := soFar.All, soFar.Rooms.Ranked[0].SamplesOf(measure.Arrival).Longest.Value
	final := l.end(now)
	slow := cell.Slow(cell.Ticks)
	if live.Whole[slow].Figure != final.Whole[slow].Figure || live.Whole[slow].Grade != cell.Missed ||
		live.Timed[measure.Arrival].All.Max != final.Timed[measure.Arrival].All.Max {
		t.Errorf("so far %+v, and in the end %+v", live.Whole[slow], final.Whole[slow])
	}
	if liveGap != now-99*period || soFar.Rooms.Missed != 1 {
		t.Errorf("the room has a gap of %s", liveGap)
	}
	if gap := soFar.Timeline[len(soFar.Timeline)-1].Timed[measure.Arrival].All.Max; gap != now-99*period {
		t.Errorf("the timeline ends with a gap of %s", gap)
	}
}
