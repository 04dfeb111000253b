package measure

import "time"

// Reason says why arena cannot tell what the server did, and what the user can change.
type Reason struct {
	What   string // a clause that follows "because"
	Remedy string // a sentence
}

// The reasons that the judge finds by itself. Drivers define further ones.
var (
	Stalled  = Reason{"arena itself stalled", "Give the bots a quieter machine, or use fewer."}
	Late     = Reason{"arena sent its inputs late, and a server may slow down for late clients", "Give arena more CPU, or use fewer bots."}
	Held     = Reason{"the server may have been waiting for a message that the simulated link held", "Run again without the link."}
	OnlyAcks = Reason{
		"some bots got only acks, which may or may not be states, while others got tick numbers",
		"Check that the server sends states to every room, and pass their tick to bot.ticked.",
	}
	Frames = Reason{"a client's frames are too long to time the rates of so short a round", "Raise its frame rate, or play longer rounds."}
	Copies = Reason{
		"a client read several messages with one tick in one frame, which may be separate states or copies of one",
		"Raise its frame rate to twice the state rate.",
	}
	MayRestart = Reason{"play ended on older ticks, which are either late copies or the start of a new map", "Run again, a little longer."}
	Lost       = Reason{
		"the simulated link lost a message that may have been a state, an ack, or the start or end of a round",
		"Run again with loss=0%, or have the game send those messages reliably.",
	}
)

// Unknown is the unknown time that one Reason caused.
type Unknown struct {
	Time    time.Duration // summed over bots
	Longest Maximum       // the longest unbroken stretch
	Blind   time.Duration // not in Time: play in which a miss is only doubtful (see track.Event.Blind)
	Doubts  int           // drops, failed joins and waits that it may have caused
}

// Merge adds other.
func (u *Unknown) Merge(other Unknown) {
	u.Time += other.Time
	u.Longest.Merge(other.Longest)
	u.Blind += other.Blind
	u.Doubts += other.Doubts
}

// AddUnknown adds to the unknown time of a reason.
func (s *Stats) AddUnknown(why Reason, u Unknown) {
	if s.Unknown == nil {
		s.Unknown = map[Reason]Unknown{}
	}
	sum := s.Unknown[why]
	sum.Merge(u)
	s.Unknown[why] = sum
}
