// Package watch follows the server itself during a run, through its Prometheus
// endpoint or its processes: how busy it is, whether it leaks, and whether it exits.
package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/require"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/reports"
)

// Options say what to watch.
type Options struct {
	Target   string   // a URL, host:port, or the id of a local process
	Metrics  []string // further ones, as ROLE=METRIC
	Client   *http.Client
	LoadOnly bool                  // add no checks on leaks
	Require  []require.Requirement // the user's, on server_cpu and leaks
}

// LimitsCPU reports whether the user has set a limit on server_cpu.
func (o Options) LimitsCPU() bool {
	return slices.ContainsFunc(o.Require, func(r require.Requirement) bool { return r.Op != require.Off })
}

// judgesLeak reports whether the check on one role's leak is wanted or, for "", whether any may be.
func (o Options) judgesLeak(role string) bool {
	turnsOff := func(r require.Requirement) bool { return r.Measure == require.Leak && (r.Stat == "" || r.Stat == role) }
	return !o.LoadOnly && !slices.ContainsFunc(o.Require, turnsOff)
}

func (o Options) checkLeakNames(metrics []metric) error {
	for _, r := range o.Require {
		if r.Stat != "" && !slices.ContainsFunc(metrics, func(m metric) bool { return m.role == r.Stat && canLeak(m.role) }) {
			return fmt.Errorf("cannot turn %s off: name a check such as leak.memory or leak.heap, or write 'leak off' for all", r.Name())
		}
	}
	return nil
}

// source is an endpoint or a process.
type source interface {
	read(ctx context.Context, metrics []metric) (sample, error)
}

// sample is what one scrape found.
type sample struct {
	values  map[int]float64 // by the index of their metric
	runtime runtime
	endings []ending // since the last scrape
}

// Watcher follows one server from Start to Stop.
type Watcher struct {
	options Options
	source  source
	url     string // without its secrets
	pid     int
	period  time.Duration
	metrics []metric
	runtime runtime
	started time.Time
	stop    context.CancelFunc
	stopped chan struct{}
	gone    chan struct{}

	mu        sync.Mutex
	tracks    []*track // one for each of the metrics, or nil until it is offered
	scrapes   int
	failures  int
	lastError error
	lastS     float64 // when the last scrape ended
	endings   []ending
	endedRun  bool // the run was cut short, because Gone was closed
}

// Start scrapes once, so that a wrong target costs no run, and then goes on in the background.
func Start(ctx context.Context, options Options) (*Watcher, error) {
	metrics, err := withNamed(options.Metrics)
	if err != nil {
		return nil, err
	}
	if err := options.checkLeakNames(metrics); err != nil {
		return nil, err
	}
	w := newWatcher(options, metrics)
	if err := w.open(ctx); err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w; give --watch the server's Prometheus endpoint, its process id, or \"off\"", w.name(), err)
	}
	for i, m := range metrics {
		if m.isNamed && w.tracks[i] == nil {
			return nil, fmt.Errorf("cannot watch %s: it does not offer %s, or not with those labels: correct --watch-metric", w.name(), m.name)
		}
	}
	if t, _ := w.cpuTrack(); t == nil && options.LimitsCPU() {
		return nil, fmt.Errorf("cannot require server_cpu: %s offers no CPU metric that arena knows; "+
			"name its counter of seconds with --watch-metric cpu=METRIC", w.name())
	}
	ctx, w.stop = context.WithCancel(ctx)
	go w.run(ctx)
	return w, nil
}

func newWatcher(options Options, metrics []metric) *Watcher {
	return &Watcher{
		options: options, metrics: metrics, tracks: make([]*track, len(metrics)), stopped: make(chan struct{}), gone: make(chan struct{}),
	}
}

func (w *Watcher) open(ctx context.Context) error {
	pid, err := strconv.ParseInt(w.options.Target, 10, 32)
	if err == nil && pid > 0 {
		w.pid, w.period = int(pid), time.Second
		w.source, err = openTree(ctx, int32(pid))
	} else {
		w.period = 2 * time.Second // a scrape costs the server something
		var e *endpoint
		e, err = openEndpoint(w.options.Client, w.options.Target)
		if err == nil {
			w.source, w.url = e, secret.Redacted(e.url.String())
		}
	}
	if err != nil {
		return err
	}
	return w.readFirst(ctx)
}

func (w *Watcher) readFirst(ctx context.Context) error {
	first, err := w.source.read(ctx, w.metrics)
	if err != nil {
		return err
	}
	if len(first.values) == 0 && len(w.options.Metrics) == 0 {
		return errors.New("it offers none of the metrics that arena knows, and --watch-metric names no other")
	}
	w.started, w.runtime = time.Now(), first.runtime
	for i, value := range first.values {
		w.tracks[i] = w.newTrack(i, value)
		w.tracks[i].required = canLeak(w.metrics[i].role)
	}
	return nil
}

func (w *Watcher) name() string {
	switch {
	case w.pid > 0:
		return "process " + strconv.Itoa(w.pid)
	case w.url == "":
		return "that"
	default:
		return w.url
	}
}

func (w *Watcher) newTrack(i int, value float64) *track {
	return newTrack(w.metrics[i], w.period.Seconds()/2, reports.Point{AtS: time.Since(w.started).Seconds(), Value: value})
}

// Gone is closed once every watched process has ended.
func (w *Watcher) Gone() <-chan struct{} { return w.gone }

// Conclude stops the watcher, and amends the final report of the run whose context is given.
func (w *Watcher) Conclude(run context.Context, report *reports.Report) {
	w.Stop()
	w.endedRun = errors.Is(context.Cause(run), judge.ErrEndedEarly)
	// Bots that are all dropped can end a run before a scrape has seen the server's exit.
	if report.Verdict == reports.Fail && run.Err() == nil {
		ctx, cancel := context.WithTimeout(run, w.period)
		defer cancel()
		s, _ := w.source.read(ctx, w.metrics) // only its endings count
		w.addEndings(s.endings)
	}
	w.Amend(report)
}

func (w *Watcher) addEndings(endings []ending) {
	nowS := time.Since(w.started).Seconds()
	for _, e := range endings {
		e.fromS, e.toS = w.lastS, nowS
		if len(w.endings) < maxEndings || e.scope != part {
			w.endings = append(w.endings, e)
		}
		if e.scope == whole {
			close(w.gone)
		}
	}
	w.lastS = nowS
}

// Stop ends the scraping. It may be called more than once.
func (w *Watcher) Stop() {
	w.stop()
	<-w.stopped
	w.options.Client.CloseIdleConnections()
}

func (w *Watcher) run(ctx context.Context) {
	defer close(w.stopped)
	ticker := time.NewTicker(w.period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s, err := w.source.read(ctx, w.metrics)
		if ctx.Err() != nil && len(s.endings) == 0 {
			return
		}
		w.record(s, err)
	}
}

// startTime is how long a process that was started with the run may take to show all its figures, as a JVM behind a script does.
const startTime = 15 * time.Second

func (w *Watcher) record(s sample, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if t, _ := w.cpuTrack(); t != nil && t.role == cpu {
		if used, offered := s.values[slices.Index(w.tracks, t)]; offered && used < t.last.Value {
			s.endings = append(s.endings, ending{what: "its count of CPU time started again, so it was restarted"})
		}
	}
	w.addEndings(s.endings)
	w.runtime = cmp.Or(w.runtime, s.runtime)
	for i, t := range w.tracks {
		value, offered := s.values[i]
		switch {
		case offered && t == nil: // some clients leave a metric out until the first collection
			w.tracks[i] = w.newTrack(i, value)
			w.tracks[i].required = w.pid > 0 && canLeak(w.metrics[i].role) && time.Since(w.started) < startTime
		case offered:
			t.record(reports.Point{AtS: time.Since(w.started).Seconds(), Value: value})
		case t != nil && t.required && err == nil:
			err = fmt.Errorf("it no longer offers %s", t.name)
		}
	}
	w.scrapes++
	if err != nil {
		w.failures, w.lastError = w.failures+1, err
	}
}

// inRole returns the tracks of a role, the best first.
func (w *Watcher) inRole(role string) []*track {
	return slices.DeleteFunc(slices.Clone(w.tracks), func(t *track) bool { return t == nil || t.role != role })
}
