package measure

import "time"

// FeltNames lists the measures that a simulated network changes, and that are therefore also kept as each group felt them.
var FeltNames = [...]string{Arrival, InputAck}

// GroupStats is what one group's bots felt, a simulated network included.
type GroupStats struct {
	Timed   map[string]Timed
	States  int64 // that arrived
	Lost    int64 // states that the network discarded
	Delayed int64 // samples of RecordRoundTrip that it added to

	// Sessions that the network may have harmed.
	Ended     int // by a drop or a failed join
	Stranded  int // that got in, and then did not get to play
	Saturated int // whose play it held back
}

// Merge adds other.
func (g *GroupStats) Merge(other GroupStats) {
	mergeMap(&g.Timed, other.Timed, (*Timed).merge)
	g.States += other.States
	g.Lost += other.Lost
	g.Delayed += other.Delayed
	g.Ended += other.Ended
	g.Stranded += other.Stranded
	g.Saturated += other.Saturated
}

// AllGroups adds up what the groups felt.
func (s *Stats) AllGroups() (all GroupStats) {
	for _, group := range s.Groups {
		all.Merge(group)
	}
	return all
}

func (s *Stats) addGroup(index int, stats GroupStats) {
	mergeMap(&s.Groups, map[int]GroupStats{index: stats}, (*GroupStats).Merge)
}

// groupRecorder takes one group's samples on one loop.
type groupRecorder struct {
	GroupStats
	gaps, acks *series
}

func (r *Recorder) group(index int) *groupRecorder {
	if r.groups[index] == nil {
		r.groups[index] = &groupRecorder{gaps: newSeries(Arrival, Limits{}), acks: newSeries(InputAck, Limits{})}
	}
	return r.groups[index]
}

func (g *groupRecorder) take() GroupStats {
	stats := g.GroupStats
	stats.Timed = map[string]Timed{Arrival: g.gaps.take(), InputAck: g.acks.take()}
	g.GroupStats = GroupStats{}
	return stats
}

// felt follows a session's states at the moments when the bot got them.
type felt struct {
	group     *groupRecorder
	now       time.Duration // of the event in hand
	lastState time.Duration
	hadState  bool
	ticking   bool // the round has had a state
	tick      int64
	step      int64 // that led to tick, if the tick went on as usual
}

func (m *Meter) group() *groupRecorder { return m.link.felt.group }

// feelState reports whether a state is more than a repeat.
func (m *Meter) feelState(state State, at time.Duration) bool {
	f, target := &m.link.felt, m.recorder.cohort.Target
	f.now = max(at, f.lastState)
	repeat := state.Tick == f.tick && target.StateRate <= target.TickRate
	lateCopy := state.Tick < f.tick && near(sighting{tick: state.Tick}, sighting{tick: f.tick}, target)
	if state.HasTick && f.ticking && (repeat || lateCopy) {
		return false
	}
	m.feelGap(f.hadState)
	f.step = state.Tick - f.tick
	if !f.ticking || f.step < 0 || !plausible(f.step, f.now-f.lastState+longestLoss, target) {
		f.step = target.usualStep()
	}
	f.lastState, f.tick = f.now, state.Tick
	f.hadState, f.ticking = true, true
	f.group.States++
	return true
}

func (m *Meter) feelEnd(now time.Duration) {
	m.link.felt.now = now
	m.feelGap(false)
}

// feelGap takes the gap that ends now. Part of one counts only if it is longer than a period.
func (m *Meter) feelGap(whole bool) {
	f := &m.link.felt
	if whole || f.now-f.lastState > m.recorder.period {
		m.feel(f.group.gaps, f.lastState, oneWay, 1)
	}
}

func (m *Meter) feel(of *series, since time.Duration, waits int, n int64) {
	now := m.link.felt.now
	x := newSample(since, now-since, m.recorder.stalls.delay(since, now, waits))
	x.count, x.bot = n, m.bot.index
	of.add(x, m.roomName())
}
