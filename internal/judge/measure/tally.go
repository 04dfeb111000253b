package measure

import (
	"cmp"
	"slices"
	"time"
)

// Tally is what some bots measured over some time. It is plain data, and any
// two tallies of one cohort merge into the tally of both.
type Tally struct {
	Timed    map[string]Timed
	Rooms    map[string]Room     // from stays that have ended
	Slowest  BotRate             // likewise
	Fastest  BotRate             // likewise
	TickLogs map[string]*TickLog // by room, for a Spread cohort; Totals counts them
	Causes   []Cause
	Counters map[string]int64
	Stall    Peak // the generator's longest

	Joined  int     // the change in bots that have got in each time they tried
	Present int     // the change in bots that are in a room
	Joins   int64   // rejoins too
	Sockets int64   // connections made
	InRooms float64 // seconds in a room, summed over bots
	Playing float64 // seconds in which a state was due, summed over bots

	States     int64
	Ticks      int64 // advanced, summed over bots
	WithTick   int64 // states that carried a tick
	WithAck    int64 // states that carried an ack
	Inputs     int64
	LateInputs int64
}

// Timed holds the samples of one timed measure.
type Timed struct {
	All Distribution
	// Net holds the same samples, each less what a stall of the generator may
	// have added. It decides who is to blame for a failure, and never a PASS.
	Net  Distribution
	Peak Peak
}

// Room is one room's part of a tally.
type Room struct {
	Ticks  Rate
	States int64 // of distinct ticks
	Shares map[string]Share
}

// Share is one room's part of a timed measure.
type Share struct {
	Count, Over, NetOver int64 // Over is past the p99 limit
	Peak                 Peak
}

// Merge adds other, which it neither changes nor keeps.
func (t *Tally) Merge(other *Tally) {
	mergeMap(&t.Timed, other.Timed, (*Timed).merge)
	mergeMap(&t.Rooms, other.Rooms, (*Room).merge)
	mergeMap(&t.Counters, other.Counters, func(sum *int64, n int64) { *sum += n })
	t.Slowest.keepSlowest(other.Slowest)
	t.Fastest.keepFastest(other.Fastest)
	for _, cause := range other.Causes {
		t.AddCause(cause)
	}
	t.Stall.merge(other.Stall)
	t.Joined += other.Joined
	t.Present += other.Present
	t.Joins += other.Joins
	t.Sockets += other.Sockets
	t.InRooms += other.InRooms
	t.Playing += other.Playing
	t.States += other.States
	t.Ticks += other.Ticks
	t.WithTick += other.WithTick
	t.WithAck += other.WithAck
	t.Inputs += other.Inputs
	t.LateInputs += other.LateInputs
}

// MeanRates returns the ticks and the states that a bot saw in a second, on average.
func (t *Tally) MeanRates() (ticks, states float64) {
	if t.Playing == 0 {
		return 0, 0
	}
	return float64(t.Ticks) / t.Playing, float64(t.States) / t.Playing
}

func mergeMap[V any](into *map[string]V, from map[string]V, merge func(*V, V)) {
	for name, addition := range from {
		if *into == nil {
			*into = map[string]V{}
		}
		sum := (*into)[name]
		merge(&sum, addition)
		(*into)[name] = sum
	}
}

func (t *Timed) merge(other Timed) {
	t.All.Merge(other.All)
	t.Net.Merge(other.Net)
	t.Peak.merge(other.Peak)
}

func (r *Room) merge(other Room) {
	r.Ticks.merge(other.Ticks)
	r.States += other.States
	mergeMap(&r.Shares, other.Shares, (*Share).merge)
}

// TickRate is the room's rate. Bots come and go, so its own time is the longer
// of its longest stay and the time that its distinct states stand for.
func (r Room) TickRate(target Target) Rate {
	r.Ticks.Span = max(r.Ticks.Span, time.Duration(r.States)*Period(target.StateRate))
	return r.Ticks
}

// MaxShareOver is the share of one room's samples that may exceed a p99 limit.
const MaxShareOver = 0.05

// Badness ranks rooms. A room above 1 fails a default check.
func (r Room) Badness(target Target) (badness float64) {
	if r.Ticks.Time > 0 {
		badness = r.TickRate(target).Miss(target.TickRate)
	}
	for _, share := range r.Shares {
		badness = max(badness, float64(share.Over)/float64(share.Count)/MaxShareOver)
	}
	return badness
}

func (s *Share) merge(other Share) {
	s.Count += other.Count
	s.Over += other.Over
	s.NetOver += other.NetOver
	s.Peak.merge(other.Peak)
}

// Kind says what an error cost.
type Kind string

// The kinds of error.
const (
	JoinFailure    Kind = "join"
	Drop           Kind = "drop"
	Violation      Kind = "violation"
	GeneratorFault Kind = "generator" // makes the run INVALID
)

// Cause counts the errors of one kind that had one cause.
type Cause struct {
	Kind  Kind
	Name  string // the same for all of them: no figures or addresses
	Count int64
	Own   int64 // those that the generator may have brought about

	// The first of them.
	Detail string
	At     time.Duration
	Room   string
}

const maxCauses = 64

// AddCause counts errors. Past maxCauses, new causes of a kind share one row.
func (t *Tally) AddCause(c Cause) {
	same := func(known Cause) bool { return known.Kind == c.Kind && known.Name == c.Name }
	if len(t.Causes) >= maxCauses && !slices.ContainsFunc(t.Causes, same) {
		c.Name = "other causes"
	}
	i := slices.IndexFunc(t.Causes, same)
	if i < 0 {
		t.Causes = append(t.Causes, c)
		return
	}
	known := &t.Causes[i]
	known.Count += c.Count
	known.Own += c.Own
	if c.At < known.At {
		known.Detail, known.At, known.Room = c.Detail, c.At, c.Room
	}
}

// CausesOf returns the causes of one kind, the earliest first.
func (t *Tally) CausesOf(kind Kind) []Cause {
	causes := slices.DeleteFunc(slices.Clone(t.Causes), func(c Cause) bool { return c.Kind != kind })
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(a.At, b.At) })
	return causes
}

// Count returns the number of errors of one kind.
func (t *Tally) Count(kind Kind) (n int64) {
	for _, cause := range t.CausesOf(kind) {
		n += cause.Count
	}
	return n
}

// IsLate reports whether too many inputs went out more than a period late.
func (t *Tally) IsLate() bool { return TooLate(t.LateInputs, t.Inputs) }

// TooLate reports whether over 1% of a generator's inputs were late.
func TooLate(late, inputs int64) bool { return 100*late > inputs }
