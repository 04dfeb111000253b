package measure

import (
	"cmp"
	"slices"
	"time"
)

// Kind says what an error cost.
type Kind string

// The kinds of error.
const (
	JoinFailure    Kind = "join"
	Drop           Kind = "drop"
	Violation      Kind = "violation"
	GeneratorFault Kind = "generator" // makes the run INVALID
)

// WrongFraming is the name of a generator fault: the script's framing cuts the stream in the wrong places.
const WrongFraming = "the script's framing is not the server's"

// WrongOffload is the name of a generator fault: the rules of bot.offload do not match the game's messages.
const WrongOffload = "the rules of bot.offload do not fit the messages"

// AckOfUnsent names the violation of acking a seq that the bot has not reached.
const AckOfUnsent = "an ack of an input that was never sent"

// Prefixes of the cause names for which the command line gives advice.
const (
	CannotConnect = "cannot connect to " // and the host
	CloseMessage  = "Close("             // and the reason that arena's protocol gave
)

// Cause counts the errors of one kind that had one cause.
type Cause struct {
	Kind     Kind
	Name     string // the same for all of them: no figures or addresses
	Count    int64
	Doubtful int64 // those that the generator may have brought about

	// The first of them.
	Detail string
	At     time.Duration
	Room   string
}

const maxCauses = 64

// AddCause counts errors. Past maxCauses, new causes of a kind share one row.
func (s *Stats) AddCause(c Cause) {
	same := func(known Cause) bool { return known.Kind == c.Kind && known.Name == c.Name }
	if len(s.Causes) >= maxCauses && !slices.ContainsFunc(s.Causes, same) {
		c.Name = "other causes"
	}
	i := slices.IndexFunc(s.Causes, same)
	if i < 0 {
		s.Causes = append(s.Causes, c)
		return
	}
	known := &s.Causes[i]
	known.Count += c.Count
	known.Doubtful += c.Doubtful
	if c.At < known.At {
		known.Detail, known.At, known.Room = c.Detail, c.At, c.Room
	}
}

// CausesOf returns the causes of one kind, the earliest first.
func (s *Stats) CausesOf(kind Kind) []Cause {
	causes := slices.DeleteFunc(slices.Clone(s.Causes), func(c Cause) bool { return c.Kind != kind })
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(a.At, b.At) })
	return causes
}

// Count returns the number of errors of one kind.
func (s *Stats) Count(kind Kind) (n int64) {
	for _, cause := range s.CausesOf(kind) {
		n += cause.Count
	}
	return n
}
