package measure

import (
	"strings"
	"time"
)

const (
	// A stall this long may cost a bot its join or its seat, because servers have timeouts.
	fatalStall  = 5 * time.Second
	stallMemory = 15 * time.Second
	maxText     = 300 // bytes kept of a server's or a script's text
)

// Meter follows one bot through one session, from dialling to leaving.
type Meter struct {
	recorder *Recorder
	bot      *Bot
	room     *room // nil while the bot is in none
	round    round
	inputs   inputs
	link     *linkMeter // nil unless the cohort is ByGroup

	// The gap that is open. It runs on from one room to the next.
	lastState time.Duration
	priorRead time.Duration // lastState before the read that brought it
	hadState  bool          // since states became due
	gotToPlay bool          // a state has come since the latest join, even if a simulated network hid its pace

	dialled, enteredAt time.Duration
	in                 bool
	crowdedBefore      time.Duration // the loop's sum of long turns, when the bot dialled
	datagrams          bool          // states can be lost
	countsTraffic      bool
	givenName          string    // of the room, as the driver has it
	early              []Samples // by series: those taken in no room, which count for the next one
}

// NewMeter starts a session of the bot, which dials now.
func (b *Bot) NewMeter(inputPeriod, now time.Duration) *Meter {
	b.meter = &Meter{recorder: b.recorder, bot: b, inputs: inputs{period: inputPeriod}, dialled: now, crowdedBefore: b.recorder.stalls.crowded}
	if b.recorder.cohort.ByGroup {
		b.meter.link = &linkMeter{felt: felt{group: b.recorder.group(b.group)}}
		b.meter.link.longestGap = max(LongestGapPeriods*b.recorder.period, b.recorder.cohort.Limits.LongestGap)
	}
	return b.meter
}

// Connected notes that something listens at the server's address.
func (m *Meter) Connected() { m.recorder.stats.Sockets++ }

// Joined notes that the bot plays in a room, so that states are due. During play in that same room it does nothing.
func (m *Meter) Joined(name string, at time.Duration) {
	if m.round.active && name == m.givenName {
		return
	}
	began := at
	if m.link != nil {
		began = m.roundBeginsBehindLink(at)
	}
	if m.round.active {
		m.endRound(began)
		m.countUnacked(began)
	} else {
		m.expectStates(began)
	}
	m.enterRoom(name)
	m.bot.offerRound(at)
	m.gotToPlay = false
	m.beginRound(began)
	m.getIn(at)
	m.countTraffic(true, at)
	m.bot.needsStates = true
}

// JoinedWithoutStates notes that the bot is in a room that owes it no states.
func (m *Meter) JoinedWithoutStates(name string, at time.Duration) {
	m.enterRoom(name)
	m.getIn(at)
	m.countTraffic(true, at)
}

// Waiting notes that the bot is in, but in no room, and that no states are due.
func (m *Meter) Waiting(at time.Duration) {
	m.stopPlay(at)
	m.leaveRoom()
	m.getIn(at)
	m.countTraffic(false, at)
	m.bot.beginWait(at, false)
	m.bot.needsStates = true
}

// InLobby notes that the bot waits inside the room that it has joined.
func (m *Meter) InLobby(at time.Duration) {
	m.stopPlay(at)
	m.countTraffic(false, at)
	m.bot.beginWait(at, true)
}

// getIn counts the session's join, once.
func (m *Meter) getIn(at time.Duration) {
	if m.in {
		return
	}
	m.in, m.enteredAt = true, at
	if m.bot.wait.open && m.bot.leftAt > 0 { // the wait has run on from the last session
		m.bot.timeIn += max(0, at-m.bot.leftAt)
	}
	stats := &m.recorder.stats
	stats.Joins++
	stats.Present++
	m.recorder.present.change(+1, at)
	if m.bot.standing == untried {
		m.bot.standing = alwaysJoined
		stats.Joined++
	}
	m.sampleSince(joinSeries, m.dialled, at, handshake)
}

func (m *Meter) enterRoom(name string) {
	m.leaveRoom()
	m.givenName = name
	m.room = m.recorder.enter(shorten(m.recorder.cohort.Secrets.Given().Hide(name))) // all its bots must agree on the name
	m.bot.lastRoom = m.room.Name
	for index, samples := range m.early {
		samples.Longest.Room = m.room.Name
		samplesAt(&m.room.Samples, index).merge(samples)
	}
	m.early = nil
}

func (m *Meter) leaveRoom() {
	if m.room != nil {
		m.room.bots--
		m.room = nil
	}
}

func (m *Meter) roomName() string {
	if m.room == nil {
		return ""
	}
	return m.room.Name
}

// Left ends the session. Its driver may still record timeouts, until the loop's turn is over.
func (m *Meter) Left(now time.Duration) {
	m.getOut(now)
	m.bot.StopWaiting(now)
}

// Aborted is Left for a fault of the generator's, which may be why no state has come lately.
func (m *Meter) Aborted(now time.Duration) {
	m.stopPlay(m.lastState)
	m.Left(now)
}

// Finished ends the session as Left does, but a wait runs on into the bot's next one.
func (m *Meter) Finished(now time.Duration) {
	lost := m.round.active && !m.gotToPlay && m.recorder.requiresStates()
	m.getOut(now)
	if lost {
		m.bot.loseRound(m.round.began)
	}
}

func (m *Meter) getOut(now time.Duration) {
	if !m.in {
		return
	}
	m.in = false
	m.noteStranded(now)
	m.countTraffic(false, now)
	m.stopPlay(now)
	m.bot.timeIn += max(0, now-m.enteredAt)
	m.bot.leftAt = now
	m.recorder.stats.Present--
	m.recorder.present.change(-1, now)
	if m.room != nil {
		m.room.bots--
	}
}

// Lost ends the session against the plan: as a drop or, before the join, as a failure to join.
func (m *Meter) Lost(name, detail string, now time.Duration) {
	kind, waits := Drop, oneWay
	if !m.in {
		kind, waits = JoinFailure, handshake
		if m.bot.standing == alwaysJoined {
			m.recorder.stats.Joined--
		}
		m.bot.standing = failedToJoin
	}
	doubtful := m.linkMayHaveCaused(now) || m.stalledFatally(now, waits) || (!m.in && m.joinWasCrowded(now))
	m.cause(kind, name, detail, now, doubtful)
	m.Left(now)
}

// joinWasCrowded reports whether the loop spent half of a slow join in long turns.
func (m *Meter) joinWasCrowded(now time.Duration) bool {
	crowded := m.recorder.stalls.crowded - m.crowdedBefore
	return crowded >= time.Second && crowded >= (now-m.dialled)/2
}

func (m *Meter) stalledFatally(now time.Duration, waits int) bool {
	return m.recorder.stalls.delay(max(m.dialled, now-stallMemory), now, waits) >= fatalStall
}

// Record adds a sample, which ended now, to a custom measure.
func (m *Meter) Record(name string, value, now time.Duration) error {
	index, err := m.recorder.customSeries(name)
	if err == nil {
		m.sampleSince(index, now-value, now, roundTrip)
	}
	return err
}

// Count adds n to a custom counter.
func (m *Meter) Count(name string, n int64) error {
	index, err := m.recorder.customSeries(name)
	if err == nil {
		m.recorder.count(m.recorder.series[index].name, n)
	}
	return err
}

// Reconnected counts a connection that the server closed and the bot replaced in time.
func (m *Meter) Reconnected() { m.recorder.count(Reconnects, 1) }

// AbuseHandled counts an abuse case that the server answered as it should.
func (m *Meter) AbuseHandled() { m.recorder.count(AbusesHandled, 1) }

// AbuseMishandled counts one that it did not.
func (m *Meter) AbuseMishandled(how string, now time.Duration) {
	m.cause(Violation, "a broken promise", how, now, m.stalledFatally(now, oneWay))
}

// Violation counts something that the protocol forbids.
func (m *Meter) Violation(name, detail string, at time.Duration) {
	m.cause(Violation, name, detail, at, false)
}

// GeneratorFault counts a failure of the bots themselves.
func (m *Meter) GeneratorFault(name, detail string, at time.Duration) {
	m.cause(GeneratorFault, name, detail, at, true)
}

// Hint adds a sentence to the report's notes, once however often it is given.
// The verdict replaces {bots} in it with that number, as in "2 bots are".
func (m *Meter) Hint(text string) { addBounded(&m.recorder.stats.Hints, m.clean(text), 1) }

// Spent notes how much of the generator's time went to some part of a script.
func (m *Meter) Spent(part string, spent time.Duration) {
	addBounded(&m.recorder.stats.Spent, part, spent)
}

func (m *Meter) cause(kind Kind, name, detail string, at time.Duration, doubtful bool) {
	c := Cause{Kind: kind, Name: m.clean(name), Count: 1, Detail: m.clean(detail), At: at, Room: m.roomName()}
	if doubtful {
		c.Doubtful = 1
	}
	m.recorder.stats.AddCause(c)
}

// sampleSince records the time between two moments, in which something waited so often for the loop.
func (m *Meter) sampleSince(index int, from, to time.Duration, waits int) sample {
	x := newSample(from, to-from, m.recorder.stalls.delay(from, to, waits))
	m.record(index, x)
	return x
}

func (m *Meter) record(index int, x sample) {
	x.bot = m.bot.index
	of, samples := m.recorder.series[index], &m.early
	if m.room != nil {
		samples = &m.room.Samples
	}
	of.add(x, m.roomName())
	samplesAt(samples, index).add(x, of, m.roomName())
}

// samplesAt makes room in a list that is indexed by series.
func samplesAt(list *[]Samples, index int) *Samples {
	for len(*list) <= index {
		*list = append(*list, Samples{})
	}
	return &(*list)[index]
}

// clean makes a server's or a script's text fit for a report.
func (m *Meter) clean(text string) string { return shorten(m.recorder.cohort.Secrets.Hide(text)) }

func shorten(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}
