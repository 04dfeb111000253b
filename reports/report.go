// Package reports holds the result of a run, as one [Report] value, and draws
// it in each output format.
package reports

import "time"

// Format is the version of the report file that this package writes.
const Format = 1

// Verdict is a run's answer.
type Verdict string

// The verdicts.
const (
	Pass        Verdict = "PASS"        // every check holds, on real samples
	Fail        Verdict = "FAIL"        // the server missed a check
	Invalid     Verdict = "INVALID"     // the generator, not the server, fell short
	Interrupted Verdict = "INTERRUPTED" // the run was stopped early

	running Verdict = "" // the run goes on, and its page keeps itself up to date
)

// Report is all that is known about one run. Fields that end in S are seconds,
// and a moment is in seconds since the run began. Text in it may come from the
// server under test.
type Report struct {
	Format   int      `json:"format"`
	Verdict  Verdict  `json:"verdict"`
	Findings []string `json:"findings,omitempty"` // plain sentences on why it is no PASS
	// Diagnosis has a paragraph for each cause of a FAIL or an INVALID: what it is, who it hit and when, and what to try.
	Diagnosis []string `json:"diagnosis,omitempty"`
	// SetupInDoubt marks a diagnosis that points to the test's address, flags or script, and not to the server.
	SetupInDoubt bool `json:"setup_in_doubt,omitempty"`
	// Notes are sentences on what is worth knowing, but is no failure.
	Notes []string `json:"notes,omitempty"`

	Run       Run               `json:"run"`
	Bots      Bots              `json:"bots"`
	Metrics   map[string]Metric `json:"metrics"`            // the timed measures, by name
	Rates     map[string]Rate   `json:"rates"`              // tick_rate and state_rate
	Counters  map[string]int64  `json:"counters,omitempty"` // stale_ticks, and scripts' own
	Traffic   *Traffic          `json:"traffic,omitempty"`  // nil if no bot played
	Checks    []Check           `json:"checks"`
	Off       []string          `json:"off,omitempty"` // what the user chose not to check
	Generator Generator         `json:"generator"`
	Unknown   *Unknown          `json:"unknown,omitempty"` // nil if all of the play is known
	Errors    []Cause           `json:"errors,omitempty"`
	Rooms     Rooms             `json:"rooms"`
	Timeline  []Interval        `json:"timeline"`
	ServerLog []string          `json:"server_log,omitempty"` // the last lines of a child server that died

	// With a simulated network, Metrics hold what players felt, and Pace holds arrival and input_ack without that network.
	// The same goes for the frames of a client that --exec runs.
	Pace   map[string]Metric `json:"pace,omitempty"`
	Groups []Group           `json:"groups,omitempty"`
	// LostShare is the share of the states, from 0 to 1, that a real network lost. Only UDP with tick numbers tells.
	LostShare float64 `json:"lost_share,omitempty"`

	Workers  []Worker  `json:"workers,omitempty"`  // of a run on several machines
	Watch    *Watch    `json:"watch,omitempty"`    // of a run that watched the server itself
	Capacity *Capacity `json:"capacity,omitempty"` // of a search; the rest is then one of its steps

	ServerExit *ServerExit `json:"server_exit,omitempty"` // nil unless the server is known to have exited
}

// Run says what was run, where and when.
type Run struct {
	Name      string    `json:"name"`
	Addr      string    `json:"addr"`
	Seed      uint64    `json:"seed"`
	TickRate  float64   `json:"tick_rate"`
	StateRate float64   `json:"state_rate"`
	Started   time.Time `json:"started"`
	DurationS float64   `json:"duration_s"` // from the first dial to the last leave
	Version   string    `json:"version"`
	Machine   Machine   `json:"machine"`
	Scenario  string    `json:"scenario"` // as YAML, without any token
}

// Machine describes the computer that ran the bots.
type Machine struct {
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	CPUs      int    `json:"cpus"`
	GoVersion string `json:"go_version"`
}

// Bots counts the bots of a run.
type Bots struct {
	Requested int `json:"requested"`
	Joined    int `json:"joined"`  // those that got in each time they tried
	Dropped   int `json:"dropped"` // connections lost; a planned leave is none
	// Played is the most bots that played at once. Those in a queue or a lobby do not count.
	Played int `json:"played,omitempty"`
	// Leftover counts the bots that were left in no room, and were too few to fill one.
	Leftover int `json:"leftover,omitempty"`
}

// Metric sums up the samples of one timed measure.
type Metric struct {
	Count int64   `json:"count"`
	P50Ms float64 `json:"p50_ms"`
	P90Ms float64 `json:"p90_ms"`
	P99Ms float64 `json:"p99_ms"`
	MaxMs float64 `json:"max_ms"` // exact, even past the histogram's range

	MaxAtS  float64 `json:"max_at_s"` // when the longest sample began
	MaxRoom string  `json:"max_room,omitempty"`

	// Histogram is HdrHistogram's compressed V2 encoding in base64, in nanoseconds.
	Histogram string `json:"histogram"`
}

// Rate sums up tick_rate over the rooms, or state_rate over the bots.
type Rate struct {
	Mean  float64 `json:"mean"`
	Worst float64 `json:"worst"`
}

// Traffic is one playing bot's mean. Up is from the bot to the server. The bytes
// have no IP, TCP or UDP headers, but all that lies above those, such as TLS and WebSocket frames.
type Traffic struct {
	UpBytesPerS      float64 `json:"up_bytes_per_s"`
	DownBytesPerS    float64 `json:"down_bytes_per_s"`
	UpMessagesPerS   float64 `json:"up_messages_per_s"`
	DownMessagesPerS float64 `json:"down_messages_per_s"`
}

// Check is one limit and how the run did against it.
type Check struct {
	Name  string `json:"name"`
	Group string `json:"group,omitempty"` // set where groups have different target rates
	Limit string `json:"limit"`
	Value string `json:"value"`
	OK    bool   `json:"ok"`

	// Felt marks a check on what players felt, those of Group if it is set, and not on the server's own pace.
	Felt bool `json:"felt,omitempty"`
	// Doubtful marks a failure that the generator, or a network that it simulates, may have caused, or a leak that may be only garbage.
	Doubtful bool `json:"doubtful,omitempty"`
	// NotReported marks a default check that there was no data for, such as a
	// field that the protocol never supplied. It has neither passed nor failed.
	NotReported bool `json:"not_reported,omitempty"`
	// TooFast marks a check on a rate that failed only because the rate was too high.
	TooFast bool `json:"too_fast,omitempty"`
	// LimitMs is the limit of a check on a time.
	LimitMs float64 `json:"limit_ms,omitempty"`
	// Worst says who fared worst against a check that failed, and when, where that is known.
	Worst *Stretch `json:"worst,omitempty"`
}

// Stretch is a part of one room's run, or of one bot's.
type Stretch struct {
	Room  string   `json:"room,omitempty"`
	Bot   *int     `json:"bot,omitempty"` // nil for the whole room
	FromS float64  `json:"from_s"`
	ToS   float64  `json:"to_s"`
	Bots  int      `json:"bots,omitempty"` // how many bots fared alike at some time; 0 if not known
	Rate  *float64 `json:"rate,omitempty"` // in events a second, for the 5 s in which a rate was lowest
}

// Failed reports whether the check counts against the run.
func (c Check) Failed() bool { return !c.OK && !c.NotReported }

// blamesServer reports whether the check failed, and the generator cannot have caused that.
func (c Check) blamesServer() bool { return c.Failed() && !c.Doubtful }

// Generator says how well the bots kept to their own plan.
type Generator struct {
	Inputs         int64   `json:"inputs"`
	LateInputs     int64   `json:"late_inputs"` // over one period behind the plan
	LongestStallMs float64 `json:"longest_stall_ms"`
}

// Unknown is the time in play in which arena could not tell what the server did.
type Unknown struct {
	Share     float64 `json:"share"`      // of all bots' play, from 0 to 1
	LongestMs float64 `json:"longest_ms"` // unbroken stretch
	AtS       float64 `json:"at_s"`       // when that began
	Reason    string  `json:"reason"`     // for most of the time, as in "arena itself stalled"
}

// Worker is one machine's part of a run.
type Worker struct {
	Name           string  `json:"name"`
	Bots           int     `json:"bots"`
	Inputs         int64   `json:"inputs"`
	LateInputs     int64   `json:"late_inputs"`
	LagP99Ms       float64 `json:"lag_p99_ms"`
	LongestStallMs float64 `json:"longest_stall_ms"`
	Lost           bool    `json:"lost,omitempty"` // it stopped answering before the end
}

// Cause counts the errors that had one cause.
type Cause struct {
	Kind  string `json:"kind"` // join, drop, violation or generator
	Cause string `json:"cause"`
	Count int64  `json:"count"`

	// The first of them.
	Detail string  `json:"detail,omitempty"`
	AtS    float64 `json:"at_s"`
	Room   string  `json:"room,omitempty"`
}

// Rooms counts the rooms that bots were in, and lists the worst few, worst first.
type Rooms struct {
	Count  int    `json:"count"`
	Missed int    `json:"missed"` // those that did not keep pace
	Worst  []Room `json:"worst"`

	// How many rooms had bots during the run's longest gap between two states,
	// and how many of those were silent too.
	OpenInLongestGap   int `json:"open_in_longest_gap"`
	SilentInLongestGap int `json:"silent_in_longest_gap"`
}

// Room is how one room did.
type Room struct {
	Name     string                `json:"name"`
	Bots     int                   `json:"bots,omitempty"` // the most that played at once
	TickRate float64               `json:"tick_rate"`
	Metrics  map[string]RoomMetric `json:"metrics"`
}

// RoomMetric is one room's part of a timed measure.
type RoomMetric struct {
	Count     int64   `json:"count"`
	OverLimit int64   `json:"over_limit"` // samples past the limit of the measure's p99 check
	MaxMs     float64 `json:"max_ms"`
	MaxAtS    float64 `json:"max_at_s"`
}

// Interval is one step of the timeline. A longer run has longer steps, not more of them.
type Interval struct {
	StartS    float64           `json:"start_s"`
	LengthS   float64           `json:"length_s"`
	Bots      float64           `json:"bots"` // in a room, on average
	TickRate  float64           `json:"tick_rate"`
	StateRate float64           `json:"state_rate"`
	Metrics   map[string]Metric `json:"metrics"`
	Counters  map[string]int64  `json:"counters,omitempty"`
	Traffic   *Traffic          `json:"traffic,omitempty"`
	Pace      map[string]Metric `json:"pace,omitempty"`
}
