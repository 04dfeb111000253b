package reports

// Watch is what the server's own Prometheus endpoint showed during the run.
type Watch struct {
	URL           string  `json:"url"`
	Scrapes       int     `json:"scrapes"`
	FailedScrapes int     `json:"failed_scrapes"`
	Error         string  `json:"error,omitempty"` // of the last scrape that failed
	WarmUpS       float64 `json:"warm_up_s"`       // growth before this moment is not judged
	Trends        []Trend `json:"trends"`
}

// Trend follows one thing that can leak.
type Trend struct {
	Name    string  `json:"name"`     // memory, goroutines or descriptors
	Source  string  `json:"source"`   // the Prometheus metric
	PerHour float64 `json:"per_hour"` // growth after warm-up; memory is in bytes
	Points  []Point `json:"points"`
}

// Point is the lowest value of a trend from a moment until the next point.
type Point struct {
	AtS   float64 `json:"at_s"`
	Value float64 `json:"value"`
}
