package measure

import (
	"fmt"
	"strings"
	"time"
)

const (
	// An input still unacked at the end counts only once it is this many periods old.
	ackPatience = 3
	// A stall this long may cost a bot its join or its seat: servers have timeouts.
	fatalStall  = 5 * time.Second
	stallMemory = 15 * time.Second
	maxText     = 300 // bytes kept of a server's or a script's text
)

// Standing is a bot's record over all its stays.
type Standing uint8

const (
	untried Standing = iota
	alwaysJoined
	failedToJoin
)

// State is what a message that holds a state says about the server's pace.
type State struct {
	Tick, Ack       int64
	HasTick, HasAck bool
	Work            time.Duration // of a recent tick; 0 if not reported
}

// Meter follows one bot through one stay, from dialling to leaving.
type Meter struct {
	recorder    *Recorder
	standing    *Standing
	bot, group  int
	inputPeriod time.Duration
	dialled     time.Duration

	room   string
	open   *openRoom             // nil until the bot has joined
	shares []Share               // by series
	usual  [joinSeries + 1]Share // where shares start out, beside the rest
	spell  spell

	sent, acked int64
	lastPlanned time.Duration // of input number sent
	acks        bool          // this stay has seen one
	left        bool
}

// NewMeter starts a stay of bot number bot, which dials now. The bots of a group speak one protocol.
func (r *Recorder) NewMeter(bot, group int, standing *Standing, inputPeriod, now time.Duration) *Meter {
	m := &Meter{recorder: r, standing: standing, bot: bot, group: group, inputPeriod: inputPeriod, dialled: now}
	m.shares = m.usual[:]
	return m
}

// Connected notes that something listens at the server's address.
func (m *Meter) Connected() { m.recorder.tally.Sockets++ }

// Joined notes that the bot got in. States are due from now on.
func (m *Meter) Joined(room string, at time.Duration) {
	tally := &m.recorder.tally
	m.room = clip(m.recorder.cohort.Secrets.Hide(room))
	m.open = m.recorder.rooms.enter(m.room)
	tally.Joins++
	tally.Present++
	m.recorder.inRooms.change(+1, at)
	if *m.standing == untried {
		*m.standing = alwaysJoined
		tally.Joined++
	}
	m.sampleSince(joinSeries, m.dialled, at, handshake)
	m.Resume(at)
	m.spell.doubt = m.recorder.stalls.delay(m.dialled, at, oneWay)
}

// Planned notes that the bot's next input, due at planned, goes out now, and
// returns its seq. Inputs must be planned one input period apart.
func (m *Meter) Planned(planned, now time.Duration) (seq int64, late bool) {
	m.sent++
	m.lastPlanned = planned
	late = now-planned > m.recorder.period
	m.recorder.tally.Inputs++
	if late {
		m.recorder.tally.LateInputs++
	}
	lag := max(0, now-planned)
	m.recorder.series[lagSeries].add(Peak{Value: lag, At: planned, Room: m.room}, lag, 1)
	return m.sent, late
}

func (m *Meter) acknowledged(ack int64, at time.Duration) {
	if !m.acks {
		m.acks, m.recorder.acking[m.group] = true, true
	}
	m.recorder.tally.WithAck++
	if ack > m.sent {
		m.Violation("an ack of an input that was never sent", fmt.Sprintf("ack %d after seq %d", ack, m.sent), at)
		return
	}
	for m.acked < ack {
		m.sampleNextAck(at)
	}
}

func (m *Meter) oldestUnacked() (planned time.Duration) {
	return m.lastPlanned - time.Duration(m.sent-m.acked-1)*m.inputPeriod
}

func (m *Meter) sampleNextAck(at time.Duration) {
	m.sampleSince(inputAckSeries, m.oldestUnacked(), at, roundTrip)
	m.acked++
}

// countUnacked gives each overdue input its age. Those past the histogram's
// range go in at once, or a day-long run without acks could not end on time.
func (m *Meter) countUnacked(now time.Duration) {
	age := now - m.oldestUnacked()
	if ancient := min(int64((age-longest)/m.inputPeriod), m.sent-m.acked); ancient > 0 {
		m.sampleMany(inputAckSeries, now-age, age, m.recorder.stalls.delay(now-age, now, roundTrip), ancient)
		m.acked += ancient
	}
	for m.acked < m.sent && now-m.oldestUnacked() > ackPatience*m.recorder.period {
		m.sampleNextAck(now)
	}
}

// Record adds a sample, which ended now, to a custom measure.
func (m *Meter) Record(name string, value, now time.Duration) error {
	index, err := m.recorder.customSeries(name)
	if err != nil {
		return err
	}
	m.sampleSince(index, now-value, now, roundTrip)
	if m.left { // a driver's last word is on what was never answered
		m.handInShares()
	}
	return nil
}

// Count adds n to a custom counter.
func (m *Meter) Count(name string, n int64) error {
	index, err := m.recorder.customSeries(name)
	if err == nil {
		m.recorder.count(m.recorder.series[index].name, n)
	}
	return err
}

// PromiseKept counts an offence that the server answered as it should.
func (m *Meter) PromiseKept() { m.recorder.count(PromisesKept, 1) }

// PromiseBroken counts one that it did not.
func (m *Meter) PromiseBroken(how string, now time.Duration) {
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

// Lost ends the stay against the plan: as a drop or, before the join, as a failure to join.
func (m *Meter) Lost(name, detail string, now time.Duration) {
	kind, waits := Drop, oneWay
	if m.open == nil {
		kind, waits = JoinFailure, handshake
		if *m.standing == alwaysJoined {
			m.recorder.tally.Joined--
		}
		*m.standing = failedToJoin
	}
	m.cause(kind, name, detail, now, m.stalledFatally(now, waits))
	m.Left(now)
}

func (m *Meter) stalledFatally(now time.Duration, waits int) bool {
	return m.recorder.stalls.delay(max(m.dialled, now-stallMemory), now, waits) >= fatalStall
}

// Left ends the stay.
func (m *Meter) Left(now time.Duration) {
	if m.open == nil {
		return
	}
	m.Suspend(now)
	m.handInShares()
	m.recorder.tally.Present--
	m.recorder.inRooms.change(-1, now)
	m.recorder.rooms.leave(m.room)
	m.open, m.left = nil, true
}

func (m *Meter) handInShares() {
	shares := map[string]Share{}
	for index, share := range m.shares {
		if share.Count > 0 {
			shares[m.recorder.series[index].name] = share
		}
	}
	clear(m.shares)
	m.addToRoom(Room{Shares: shares})
}

func (m *Meter) addToRoom(part Room) {
	mergeMap(&m.recorder.tally.Rooms, map[string]Room{m.room: part}, (*Room).merge)
}

func (m *Meter) cause(kind Kind, name, detail string, at time.Duration, own bool) {
	name, detail = m.recorder.cohort.Secrets.Hide(name), m.recorder.cohort.Secrets.Hide(detail)
	c := Cause{Kind: kind, Name: clip(name), Count: 1, Detail: clip(detail), At: at, Room: m.room}
	if own {
		c.Own = 1
	}
	m.recorder.tally.AddCause(c)
}

func (m *Meter) sampleSince(index int, from, to time.Duration, waits int) {
	m.sample(index, from, to-from, m.recorder.stalls.delay(from, to, waits))
}

func (m *Meter) sample(index int, began, value, own time.Duration) {
	m.sampleMany(index, began, value, own, 1)
}

// sampleMany records n equal samples, of which own may be the generator's doing.
func (m *Meter) sampleMany(index int, began, value, own time.Duration, n int64) {
	for len(m.shares) <= index {
		m.shares = append(m.shares, Share{})
	}
	value = max(0, value)
	m.recorder.series[index].addShared(&m.shares[index], Peak{Value: value, At: max(0, began), Room: m.room}, max(0, value-own), n)
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}
