package reports

// Watch is what the server's own Prometheus endpoint, or its process, showed during the run.
type Watch struct {
	URL           string  `json:"url"`
	PID           int     `json:"pid,omitempty"` // in place of a URL
	Scrapes       int     `json:"scrapes"`
	FailedScrapes int     `json:"failed_scrapes"`
	Error         string  `json:"error,omitempty"` // of the last scrape that failed
	Trends        []Trend `json:"trends"`

	// CPU is the cores that the server used, and GC the share of the time that it
	// was paused to collect garbage. Each point is the highest of its step.
	CPU []Point `json:"cpu,omitempty"`
	GC  []Point `json:"gc,omitempty"`

	// ServerCPU is the mean CPU use under the run's level load, in percent of one core. It is nil if that load was too short.
	ServerCPU *float64 `json:"server_cpu,omitempty"`

	// The part of the run that was judged: the longest level load, less its
	// warm-up. Both are 0 if the run was too short.
	FromS float64 `json:"from_s"`
	ToS   float64 `json:"to_s"`
}

// ServerExit says that a server which arena started or watched ended during the run.
type ServerExit struct {
	AtS float64 `json:"at_s"`
	How string  `json:"how"` // as in "signal: killed"
}

// Trend follows one thing that can leak.
type Trend struct {
	Name    string  `json:"name"`     // such as memory, heap, goroutines or descriptors
	Source  string  `json:"source"`   // the Prometheus metric
	Bytes   bool    `json:"bytes"`    // the values are bytes, not a count
	PerHour float64 `json:"per_hour"` // growth after warm-up
	Points  []Point `json:"points"`   // the lowest value in each step of the run
	// Growth holds the two ends of the line whose slope is PerHour.
	Growth []Point `json:"growth,omitempty"`
}

// Point is a figure of the server at one moment.
type Point struct {
	AtS   float64 `json:"at_s"`
	Value float64 `json:"value"`
}

func (r *Report) trend(name string) (Trend, bool) {
	if r.Watch != nil {
		for _, trend := range r.Watch.Trends {
			if trend.Name == name {
				return trend, true
			}
		}
	}
	return Trend{}, false
}
