package reports

// Capacity is the result of a search for the most bots that still pass.
type Capacity struct {
	Bots  int    `json:"bots"`
	Limit Limit  `json:"limit"`
	Steps []Step `json:"steps"` // in the order they ran
}

// Limit says what ended a search. Unless it is the server, Capacity.Bots is only a lower bound.
type Limit string

// The limits.
const (
	ServerLimit    Limit = "server"    // more bots made the server fail
	GeneratorLimit Limit = "generator" // more bots made the run INVALID
	MaxLimit       Limit = "max"       // no more bots were tried
)

// Step is one run of a search.
type Step struct {
	Bots    int                `json:"bots"`
	Verdict Verdict            `json:"verdict"`
	Reason  string             `json:"reason,omitempty"` // the first check that broke, or why it is INVALID
	P99Ms   map[string]float64 `json:"p99_ms"`           // by timed measure
}
