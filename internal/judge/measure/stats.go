package measure

import (
	"time"

	"github.com/arena/arena/internal/judge/cell"
)

const (
	maxTexts     = 32      // different hints, and parts of scripts
	maxLongWaits = 1 << 16 // past this, a wait that has ended in a round is an ordinary sample
)

// Stats is what a set of bots measured over a stretch of time. It is plain data, and any two of one cohort can be merged.
type Stats struct {
	Timed          map[string]Timed
	Whole, Windows cell.Findings // the worst bots and rooms, over a whole and in any 5 s
	Unknown        map[Reason]Unknown
	Counting       Counting
	Loss           Loss
	Cadence        Cadence
	Groups         map[int]GroupStats // by index in the scenario, if the cohort is ByGroup
	Causes         []Cause
	Counters       map[string]int64
	Hints          map[string]int           // likely mistakes in the test, and how often each was seen
	Notes          map[string]int           // likewise, those that cannot make a check fail
	Spent          map[string]time.Duration // of the generator's time, by the part of a script

	Joined  int     // the change in bots that have got in each time they tried
	Played  int     // bots that got their first state
	Present int     // the change in bots that are in
	Waiting int     // the change in bots that wait to play
	Players int     // the change in bots that play, and have got a state of their round
	Joins   int64   // rejoins too
	Sockets int64   // connections made
	InRooms float64 // seconds waiting or playing, summed over bots
	Playing float64 // seconds in which a state was due, summed over bots

	Unplayed          []Unplayed
	LongWaits         []LongWait
	LongestServedWait time.Duration // of those that ended in a round

	States     int64 // new ones
	Ticks      int64 // advanced, summed over bots
	WithTick   int64 // states that carried a tick
	WithAck    int64 // states that carried an ack
	Acked      int64 // inputs that those acknowledged
	EmptyTicks int64 // states for which the script passed a tick with no value
	EmptyAcks  int64 // the same for the ack
	Inputs     int64
	LateInputs int64
	Traffic    Traffic

	OwnInputsDue, OwnInputsSent int64 // inputs of --exec clients, which time them themselves
}

// Counting is how the server's counters behaved, beyond going up.
type Counting struct {
	TickBits, AckBits int   // at which they wrapped; 0 if they did not
	Restarts          int64 // of the tick, summed over bots
	RestartsTooOften  bool  // one came within RestartInterval of the last
}

// Loss counts the states that a real network lost, going by the ticks that were skipped.
type Loss struct {
	States int64
	Runs   int64 // of one or more in a row
}

// LostShare returns the share of states that were lost. It is 0 if ticks were skipped before over 90% of the states, since such a
// server skips them by design.
func (s *Stats) LostShare() float64 {
	if s.Loss.States == 0 || 10*s.Loss.Runs > 9*s.States {
		return 0
	}
	return float64(s.Loss.States) / float64(s.States+s.Loss.States)
}

// GroupStats is what one group's bots felt, a simulated network included.
type GroupStats struct {
	Timed  map[string]Timed
	States int64 // that arrived
	Lost   int64 // states that the network discarded
}

// Merge adds other.
func (g *GroupStats) Merge(other GroupStats) {
	mergeMap(&g.Timed, other.Timed, (*Timed).Merge)
	g.States += other.States
	g.Lost += other.Lost
}

// AllGroups adds up what the groups felt.
func (s *Stats) AllGroups() (all GroupStats) {
	for _, group := range s.Groups {
		all.Merge(group)
	}
	return all
}

// AddGroup adds to what a group felt.
func (s *Stats) AddGroup(index int, stats GroupStats) {
	mergeMap(&s.Groups, map[int]GroupStats{index: stats}, (*GroupStats).Merge)
}

// Merge adds other, which it neither changes nor keeps.
func (s *Stats) Merge(other *Stats) {
	mergeMap(&s.Timed, other.Timed, (*Timed).Merge)
	mergeMap(&s.Counters, other.Counters, func(sum *int64, n int64) { *sum += n })
	for text, n := range other.Hints {
		AddBounded(&s.Hints, text, n)
	}
	for text, n := range other.Notes {
		AddBounded(&s.Notes, text, n)
	}
	for part, spent := range other.Spent {
		AddBounded(&s.Spent, part, spent)
	}
	for _, cause := range other.Causes {
		s.AddCause(cause)
	}
	s.Whole.Keep(&other.Whole)
	s.Windows.Keep(&other.Windows)
	mergeMap(&s.Unknown, other.Unknown, (*Unknown).Merge)
	s.Counting.TickBits = max(s.Counting.TickBits, other.Counting.TickBits)
	s.Counting.AckBits = max(s.Counting.AckBits, other.Counting.AckBits)
	s.Counting.Restarts += other.Counting.Restarts
	s.Counting.RestartsTooOften = s.Counting.RestartsTooOften || other.Counting.RestartsTooOften
	s.Cadence.Merge(&other.Cadence)
	s.mergeWaits(other)
	mergeMap(&s.Groups, other.Groups, (*GroupStats).Merge)
	s.Loss.States += other.Loss.States
	s.Loss.Runs += other.Loss.Runs

	s.Joined += other.Joined
	s.Played += other.Played
	s.Present += other.Present
	s.Waiting += other.Waiting
	s.Players += other.Players
	s.Joins += other.Joins
	s.Sockets += other.Sockets
	s.InRooms += other.InRooms
	s.Playing += other.Playing
	s.States += other.States
	s.Ticks += other.Ticks
	s.WithTick += other.WithTick
	s.WithAck += other.WithAck
	s.Acked += other.Acked
	s.EmptyTicks += other.EmptyTicks
	s.EmptyAcks += other.EmptyAcks
	s.Inputs += other.Inputs
	s.LateInputs += other.LateInputs
	s.OwnInputsDue += other.OwnInputsDue
	s.OwnInputsSent += other.OwnInputsSent
	s.Traffic.merge(other.Traffic)
}

func (s *Stats) mergeWaits(other *Stats) {
	s.Unplayed = append(s.Unplayed, other.Unplayed...)
	s.LongestServedWait = max(s.LongestServedWait, other.LongestServedWait)
	for _, w := range other.LongWaits {
		if w.Played && len(s.LongWaits) >= maxLongWaits {
			s.AddTimed(Wait, new(Stats).WithWaits([]LongWait{w}))
		} else {
			s.LongWaits = append(s.LongWaits, w)
		}
	}
}

// AddTimed adds to the samples of a measure.
func (s *Stats) AddTimed(name string, timed Timed) {
	if timed.All.Count > 0 || timed.BadRoom.Missed() {
		mergeMap(&s.Timed, map[string]Timed{name: timed}, (*Timed).Merge)
	}
}

// MeanRates returns the ticks and the states that a bot saw in a second, on average.
func (s *Stats) MeanRates() (ticks, states float64) {
	if s.Playing == 0 {
		return 0, 0
	}
	return float64(s.Ticks) / s.Playing, float64(s.States) / s.Playing
}

// IsLate reports whether too many inputs went out more than their period late.
func (s *Stats) IsLate() bool { return TooLate(s.LateInputs, s.Inputs) }

// TooLate reports whether over 1% of a generator's inputs were late.
func TooLate(late, inputs int64) bool { return 100*late > inputs }

func mergeMap[K comparable, V any](into *map[K]V, from map[K]V, merge func(*V, V)) {
	for name, addition := range from {
		if *into == nil {
			*into = map[K]V{}
		}
		sum := (*into)[name]
		merge(&sum, addition)
		(*into)[name] = sum
	}
}

// AddBounded adds n to sums[text]. It ignores a new text once the map has maxTexts of them.
func AddBounded[N int | time.Duration](sums *map[string]N, text string, n N) {
	if *sums == nil {
		*sums = map[string]N{}
	}
	if _, known := (*sums)[text]; known || len(*sums) < maxTexts {
		(*sums)[text] += n
	}
}
