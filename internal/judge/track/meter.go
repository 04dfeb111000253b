package track

import (
	"cmp"
	"time"

	"github.com/arena/arena/internal/judge/cell"
	"github.com/arena/arena/internal/judge/measure"
)

// Phase is how far a session has come. The Meter is the only place that stores it.
type Phase uint8

// The phases. States are due only in Playing.
const (
	Dialling Phase = iota
	InQueue
	InRoom // in its lobby, or in a game without states
	Playing
	Gone
)

// Meter follows one bot through one session, from dialling to leaving.
type Meter struct {
	recorder *Recorder
	bot      *Bot
	botIndex int   // a copy, so that a sample does not wait for the Bot to come from memory
	room     *room // nil while the bot is in none
	felt     *felt // nil unless the cohort is ByGroup

	phase         Phase
	isPlayer      bool // it counts among Stats.Players
	countsTraffic bool
	newStates     int32
	secondHand    bool
	blind         *measure.Reason // Event.Blind of the event that is being observed

	round   round
	inputs  inputs
	second  second
	unknown unknownTime

	*visit
}

// visit holds the fields of a Meter that steady play does not use. Keeping them apart makes the rest fit fewer cache lines.
type visit struct {
	dialled, entered time.Duration
	crowdedBefore    time.Duration     // Stalls.crowded when the bot dialled
	playFrom         time.Duration     // when states became due
	sentBefore       int64             // inputs sent before playFrom
	offline          cell.Span         // from when the server last closed a connection, until the bot replaced it
	closeDoubt       *measure.Reason   // why a simulated link may have made the server close it
	steady           cell.Span         // the latest unbroken run of states that came outside a round
	givenName        string            // the room's name as the driver gave it, not shortened
	early            []measure.Samples // by series: samples from before the bot had a room, which go to its next room
}

// NewMeter starts a session of the bot, which dials now.
func (b *Bot) NewMeter(inputPeriod, now time.Duration) *Meter {
	r := b.recorder
	m := &Meter{recorder: r, bot: b, inputs: inputs{period: inputPeriod}, visit: &visit{dialled: now, crowdedBefore: r.stalls.crowded}}
	m.botIndex = b.index
	if r.cohort.ByGroup {
		m.felt = &felt{}
	}
	return m
}

// SecondHand marks a bot that another process plays (--exec). It times its own inputs, and arena cannot see its traffic.
func (m *Meter) SecondHand() { m.secondHand = true }

// Phase returns where the session stands.
func (m *Meter) Phase() Phase { return m.phase }

// NewStates counts the states so far that were new.
func (m *Meter) NewStates() int32 { return m.newStates }

// JudgedUntil returns a Wire time. The link may forget the Unseen messages from before it.
func (m *Meter) JudgedUntil() time.Duration { return m.round.last - m.recorder.period }

// Observe handles the session's next event. It keeps no reference to e, so the caller may reuse it.
func (m *Meter) Observe(e *Event) {
	if m.phase == Gone {
		return
	}
	m.blind = e.Blind
	switch e.Kind {
	case GotState:
		if m.phase == Playing {
			m.gotState(e)
		} else {
			m.gotStateBeforeRound(e.Wire)
		}
	case SentInput:
		m.inputs.add(e.Seq, e.Felt, e.Wire)
		if m.secondHand {
			m.recorder.stats.Inputs++
			m.recorder.games[m.bot.group].timesInputs = true
		}
	case InputsLeft:
		m.inputs.leave(e.Seq, e.Wire)
	case Joined:
		m.join(e)
	case Seated:
		m.enterRoom(e.Room)
		m.enter(InRoom, e.Felt)
		m.countTraffic(true, e.Felt)
		m.countPlayer(true)
	case Queued, InLobby:
		m.wait(e)
	case Lost:
		m.lose(e)
		m.leave(e)
	default:
		m.leave(e)
	}
}

func (m *Meter) join(e *Event) {
	if m.phase == Playing && e.Room == m.givenName {
		return
	}
	if m.phase == Playing { // the open gap runs on into the new room
		m.passUnseen(e, anyMissing)
		m.sampleOverdue(e)
		m.closeRound()
	} else {
		m.expectStates(e)
	}
	m.enterRoom(e.Room)
	m.round.begin(e)
	m.bot.offerRound(e)
	m.enter(Playing, e.Felt)
	m.countTraffic(true, e.Felt)
}

func (m *Meter) wait(e *Event) {
	m.stopPlay(e)
	m.countTraffic(false, e.Felt)
	if e.Kind == Queued {
		m.leaveRoom()
		m.enter(InQueue, e.Felt)
	} else {
		m.enter(InRoom, e.Felt)
	}
	m.bot.beginWait(e.Felt, e.Kind == InLobby)
}

// enter changes the phase, and counts the session's join the first time.
func (m *Meter) enter(next Phase, at time.Duration) {
	first := m.phase == Dialling
	m.phase = next
	if !first {
		return
	}
	m.entered = at
	m.recorder.stats.Joins++
	m.recorder.stats.Present++
	m.recorder.present.change(+1, at)
	m.bot.getIn(at)
	m.record(joinSeries, m.sampleSince(m.dialled, at, handshake))
}

func (m *Meter) lose(e *Event) {
	kind, waits := measure.Drop, oneWay
	if m.phase == Dialling {
		kind, waits = measure.JoinFailure, handshake
		m.bot.failToJoin()
	}
	why := cmp.Or(e.Doubt, m.doubtedOutage(e))
	if why != nil {
		m.recorder.stats.AddUnknown(*why, measure.Unknown{Doubts: 1})
		m.Connected() // so that the run is judged, even if the link let no bot through
	}
	doubtful := why != nil || m.stalledFatally(e.Felt, waits) || m.phase == Dialling && m.joinWasCrowded(e.Felt)
	at := e.Felt
	if kind == measure.Drop && m.offline.To == Forever { // the bot has since been trying to replace that connection
		at = m.offline.From
	}
	m.cause(kind, e.Cause, e.Detail, at, doubtful)
}

// doubtedOutage returns why the server may not be at fault for a connection that it closed and that the bot has not replaced.
// It is nil if there is no such connection, or no such reason.
func (m *Meter) doubtedOutage(e *Event) *measure.Reason {
	switch {
	case m.offline.To != Forever:
		return nil
	case m.stalledFatally(m.offline.From, oneWay), m.stalledFatally(e.Felt, oneWay):
		return &measure.Stalled
	default:
		return cmp.Or(m.closeDoubt, e.Doubt)
	}
}

// leave ends the session. Its driver may still record timeouts, until the loop's turn is over.
func (m *Meter) leave(e *Event) {
	if m.phase != Dialling {
		withoutState := m.phase == Playing && !m.round.gotState
		if why := m.doubtedOutage(e); why != nil && m.phase == Playing {
			m.Hide(m.round.last, e.Felt, *why) // the open gap is no more the server's fault than the drop is
		}
		m.accountHiddenWait(e.Felt)
		m.stopPlay(e)
		m.countTraffic(false, e.Felt)
		m.recorder.stats.Present--
		m.recorder.present.change(-1, e.Felt)
		m.bot.getOut(e, m.entered)
		if withoutState && e.Kind == Finished {
			m.bot.loseRound(m.round.began)
		}
		if m.room != nil {
			m.room.bots--
		}
	}
	m.phase = Gone
	if e.Kind != Finished {
		m.bot.StopWaiting(e.Felt)
	}
}

func (m *Meter) enterRoom(name string) {
	m.leaveRoom()
	m.givenName = name
	m.room = m.recorder.enter(shorten(name))
	m.bot.lastRoom = m.room.Name
	for index, samples := range m.early {
		samples.Longest.Room = m.room.Name
		samplesAt(&m.room.Samples, index).Merge(samples)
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

// countPlayer notes whether the bot is among those that really play now.
func (m *Meter) countPlayer(plays bool) {
	if plays == m.isPlayer {
		return
	}
	change := -1
	if m.isPlayer = plays; plays {
		change = +1
	}
	m.recorder.stats.Players += change
	m.room.players += change
	m.room.Bots = max(m.room.Bots, m.room.players)
}
