package cell

// Grade is how a bot or a room did against a rule. A higher one is worse, and 0 means that there was nothing to judge.
type Grade uint8

// The grades.
const (
	TooShort Grade = iota + 1 // it held, but over so short a time that this says little
	Held
	Doubtful // it missed only with the unknown time counted
	Missed
)

// WholeRoom takes the place of a bot's number in a finding about a room.
const WholeRoom = -1

// Finding is the worst that any bot or room did against one rule.
type Finding struct {
	Grade   Grade
	Figure  float64 // a rate, or a share of late samples
	Allowed float64 // how far a rate could be from its limit
	Excess  float64 // ranks findings of one grade; over 1 is a miss

	Bot  int // or WholeRoom
	Room string
	Span

	Bots, Rooms int // how many missed the rule
}

// Missed reports whether the rule was missed, with the unknown time counted.
func (f Finding) Missed() bool { return f.Grade >= Doubtful }

// IsWorseThan ranks two findings.
func (f Finding) IsWorseThan(other Finding) bool {
	return f.Grade > other.Grade || f.Grade == other.Grade && f.Excess > other.Excess
}

// Keep replaces f with other if that is worse, and adds up how many missed.
func (f *Finding) Keep(other Finding) {
	bots, rooms := f.Bots+other.Bots, f.Rooms+other.Rooms
	if other.IsWorseThan(*f) {
		*f = other
	}
	f.Bots, f.Rooms = bots, rooms
}

// Findings has one Finding for each rule. Index it with Slow, Fast and TooLate.
type Findings [7]Finding

// Slow returns the index of the finding on the lower limit of a rate, Ticks or States.
func Slow(rate int) int { return 2 * rate }

// Fast returns the index of the finding on the upper limit of a rate.
func Fast(rate int) int { return 2*rate + 1 }

// TooLate returns the index of the finding on the share of late Gaps, Acks or Work.
func TooLate(kind int) int { return 4 + kind }

// Keep keeps the worse of each pair of findings.
func (all *Findings) Keep(other *Findings) {
	for i := range all {
		all[i].Keep(other[i])
	}
}

// Subject is a bot or a room that is judged many times. It remembers which rules it has missed, so that it counts only once in
// Finding.Bots or Finding.Rooms.
type Subject struct {
	Bot    int // or WholeRoom
	missed uint8
}

// Report writes the subject's bot and room into found, and keeps in all the worse of each pair of findings.
func (s *Subject) Report(found Findings, room string, all *Findings) {
	for i := range found {
		f := &found[i]
		f.Bot, f.Room = s.Bot, room
		if f.Missed() && s.missed&(1<<i) == 0 {
			s.missed |= 1 << i
			if s.Bot == WholeRoom {
				f.Rooms = 1
			} else {
				f.Bots = 1
			}
		}
	}
	all.Keep(&found)
}

// HasMissed reports whether any finding so far was a miss.
func (s *Subject) HasMissed() bool { return s.missed != 0 }
