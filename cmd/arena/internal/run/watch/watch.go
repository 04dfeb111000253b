// Package watch looks for leaks in a server by scraping its Prometheus endpoint during a run.
package watch

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/reports"
)

const (
	scrapePeriod = 2 * time.Second
	maxPoints    = 256
)

// gauge is something that can leak.
type gauge struct {
	name, source string
	least        float64 // the smallest growth that counts
	bytes        bool
	garbage      bool // it also rises between two garbage collections
}

// gauges lists the sources of each name, the best first.
var gauges = []gauge{
	{name: "memory", source: "process_resident_memory_bytes", least: 8e6, bytes: true, garbage: true},
	{name: "heap", source: "go_gc_heap_live_bytes", least: 1e6, bytes: true},
	{name: "heap", source: "go_memstats_heap_alloc_bytes", least: 4e6, bytes: true, garbage: true},
	{name: "heap", source: "go_memstats_heap_inuse_bytes", least: 4e6, bytes: true, garbage: true},
	{name: "goroutines", source: "go_goroutines", least: 5},
	{name: "descriptors", source: "process_open_fds", least: 5},
}

// Watcher follows one endpoint from Start to Stop.
type Watcher struct {
	client  *http.Client
	url     *url.URL
	started time.Time
	stop    context.CancelFunc
	stopped chan struct{}

	tracks    []track
	scrapes   int
	failures  int
	lastError error
}

// Start scrapes once, so that a wrong endpoint costs no run, and then goes on in the background.
func Start(ctx context.Context, client *http.Client, endpoint string) (*Watcher, error) {
	u, err := parseURL(endpoint)
	if err != nil {
		return nil, err
	}
	values, err := scrape(ctx, client, u)
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", dial.Redacted(u.String()), err)
	}
	w := &Watcher{client: client, url: u, started: time.Now(), stopped: make(chan struct{})}
	for _, g := range gauges {
		if _, offered := values[g.source]; offered && !w.follows(g.name) {
			w.tracks = append(w.tracks, track{gauge: g, step: scrapePeriod.Seconds()})
		}
	}
	if len(w.tracks) == 0 {
		return nil, fmt.Errorf("cannot watch %s: it offers none of process_resident_memory_bytes, process_open_fds and go_goroutines", dial.Redacted(u.String()))
	}
	ctx, w.stop = context.WithCancel(ctx)
	go w.run(ctx)
	return w, nil
}

// Stop ends the scraping. It may be called more than once.
func (w *Watcher) Stop() {
	w.stop()
	<-w.stopped
	w.client.CloseIdleConnections()
}

func (w *Watcher) follows(name string) bool {
	return slices.ContainsFunc(w.tracks, func(t track) bool { return t.name == name })
}

func (w *Watcher) run(ctx context.Context) {
	defer close(w.stopped)
	ticker := time.NewTicker(scrapePeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		values, err := scrape(ctx, w.client, w.url)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			err = w.record(values)
		}
		w.scrapes++
		if err != nil {
			w.failures, w.lastError = w.failures+1, err
		}
	}
}

func (w *Watcher) record(values map[string]float64) (err error) {
	for i := range w.tracks {
		t := &w.tracks[i]
		if value, offered := values[t.source]; offered {
			t.add(reports.Point{AtS: time.Since(w.started).Seconds(), Value: value})
		} else {
			err = fmt.Errorf("it no longer offers %s", t.source)
		}
	}
	return err
}

// track keeps the lowest point of each step. A longer run has longer steps, not more of them.
type track struct {
	gauge
	step   float64
	points []reports.Point
}

func (t *track) add(p reports.Point) {
	for p.AtS/t.step >= maxPoints {
		finer := t.points
		t.points, t.step = nil, 2*t.step
		for _, earlier := range finer {
			t.add(earlier)
		}
	}
	last := len(t.points) - 1
	if last < 0 || int(t.points[last].AtS/t.step) < int(p.AtS/t.step) {
		t.points = append(t.points, p)
	} else if p.Value < t.points[last].Value {
		t.points[last] = p
	}
}
