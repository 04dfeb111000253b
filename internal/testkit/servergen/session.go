package servergen

import "time"

// session is the record of one bot's time from dialling to leaving. It is all that the oracle reads.
type session struct {
	bot        int
	came, left time.Duration
	dropped    time.Duration // when a fault closed one of its connections; 0 if none did
	plays      []*play

	// Over plain UDP, a message that begins or ends a round can be lost.
	announced []time.Duration // when each was first sent
	heard     int             // how many of those the bot says that it got
}

// play is a stretch in which the bot was owed states.
type play struct {
	round    int // within the session. Two plays share one where the bot connected again to the same room.
	from, to time.Duration
	gapFrom  time.Duration // earlier than from if the bot came straight from another room, since a gap runs on
	states   []state       // the new ones
	inputs   []input
}

type state struct {
	tick, ack int64 // as they are before any wrap
	work, at  time.Duration
}

type input struct {
	seq int64
	at  time.Duration
}

// lastState is when the bot last got a state, or began to wait for one.
func (p *play) lastState() time.Duration {
	if len(p.states) == 0 {
		return p.gapFrom
	}
	return p.states[len(p.states)-1].at
}
