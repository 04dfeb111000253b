package reports

// Watch is what the server's own Prometheus endpoint showed during the run.
type Watch struct {
	URL           string  `json:"url"`
	Scrapes       int     `json:"scrapes"`
	FailedScrapes int     `json:"failed_scrapes"`
	Error         string  `json:"error,omitempty"` // of the last scrape that failed
	Trends        []Trend `json:"trends"`

	// The part of the run that was judged: the longest level load, less its
	// warm-up. Both are 0 if the run was too short.
	FromS float64 `json:"from_s"`
	ToS   float64 `json:"to_s"`
}

// Trend follows one thing that can leak.
type Trend struct {
	Name    string  `json:"name"`     // memory, heap, goroutines or descriptors
	Source  string  `json:"source"`   // the Prometheus metric
	Bytes   bool    `json:"bytes"`    // the values are bytes, not a count
	PerHour float64 `json:"per_hour"` // growth after warm-up
	Points  []Point `json:"points"`
}

// Point is the lowest value of a trend in one step of the run.
type Point struct {
	AtS   float64 `json:"at_s"`
	Value float64 `json:"value"`
}
