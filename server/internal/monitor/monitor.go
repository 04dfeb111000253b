// Package monitor counts what the server does, for its metrics and its log.
// No method waits for the log, so a blocked stderr cannot hold up a tick.
package monitor

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/arena/arena/proto"
)

const (
	summaryInterval = 10 * time.Second
	maxQueuedLines  = 64
	linesPerSecond  = 1           // for each message, past a burst of maxQueuedLines
	longestTick     = time.Minute // the range of the summary's percentiles
)

var tickBuckets = []float64{25e-6, 50e-6, 1e-4, 2e-4, 3e-4, 5e-4, 75e-5, 1e-3, 2e-3, 3e-3, 5e-3, 8e-3, .012, .016, .025, .05, .1, .25, 1}

// Monitor is safe for concurrent use.
type Monitor struct {
	Registry *prometheus.Registry

	BytesIn, BytesOut prometheus.Counter
	Saved, Unsaved    prometheus.Counter

	tickSeconds     prometheus.Histogram
	late, skipped   prometheus.Counter
	closes, refused *prometheus.CounterVec

	logger *slog.Logger
	lines  chan func()

	mu       sync.Mutex
	period   period
	limiters map[string]*rate.Limiter // by message
}

// period is what the next summary will tell.
type period struct {
	micros        *hdrhistogram.Histogram
	longest       time.Duration
	late, skipped int
	droppedLines  int
}

func newPeriod() period { return period{micros: hdrhistogram.New(1, longestTick.Microseconds(), 2)} }

// New returns a Monitor whose log lines wait for Run.
func New(logger *slog.Logger) *Monitor {
	registry := prometheus.NewRegistry()
	liveHeap := collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:bytes$`)} // the figure that shows a leak
	registry.MustRegister(
		collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(liveHeap)),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	factory := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	counters := func(name, label, help string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	m := &Monitor{
		Registry: registry,
		BytesIn:  counter("arena_received_bytes_total", "Bytes read from seated players."),
		BytesOut: counter("arena_sent_bytes_total", "Bytes written to seated players."),
		Saved:    counter("arena_matches_saved_total", "Matches written to the database."),
		Unsaved:  counter("arena_matches_unsaved_total", "Matches that the database could not take."),
		tickSeconds: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "arena_tick_duration_seconds", Help: "The work of one tick of one room: step, encode and write.",
			Buckets: tickBuckets,
		}),
		late:    counter("arena_late_ticks_total", "Ticks that began over half a period after their time."),
		skipped: counter("arena_skipped_ticks_total", "Ticks given up because a room was too far behind."),
		closes:  counters("arena_closes_total", "reason", "Connections that ended or were turned away."),
		refused: counters("arena_refused_messages_total", "type", "Messages that the server answered with Refused in a game's place."),
		logger:  logger, lines: make(chan func(), maxQueuedLines), period: newPeriod(), limiters: map[string]*rate.Limiter{},
	}
	for reason := range proto.ReasonRoomFailed + 1 {
		m.closes.WithLabelValues(reason.String()) // a series that starts at 0 has a rate
	}
	return m
}

// Gauge adds a metric that is read when it is scraped.
func (m *Monitor) Gauge(name, help string, read func() int) {
	options := prometheus.GaugeOpts{Name: name, Help: help}
	m.Registry.MustRegister(prometheus.NewGaugeFunc(options, func() float64 { return float64(read()) }))
}

// Ticked counts one tick of one room.
func (m *Monitor) Ticked(work time.Duration) {
	m.tickSeconds.Observe(work.Seconds())
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = m.period.micros.RecordValue(min(work, longestTick).Microseconds())
	m.period.longest = max(m.period.longest, work)
}

// Late counts a tick that began late, and those skipped before it.
func (m *Monitor) Late(skipped int) {
	m.late.Inc()
	m.skipped.Add(float64(skipped))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.period.late++
	m.period.skipped += skipped
}

// Closed counts the end of a connection.
func (m *Monitor) Closed(reason proto.Reason) { m.closes.WithLabelValues(reason.String()).Inc() }

// Refused counts a message that had no effect.
func (m *Monitor) Refused(t proto.Type) {
	m.refused.WithLabelValues(fmt.Sprintf("%#02x", uint8(t))).Inc()
}

// Error logs at the level of errors.
func (m *Monitor) Error(message string, attrs ...slog.Attr) {
	m.Log(slog.LevelError, message, attrs...)
}

// Log queues a line for the log. It drops the line if the log is stuck, or if
// its message has come too often, since a client can cause some lines at will.
func (m *Monitor) Log(level slog.Level, message string, attrs ...slog.Attr) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.limiters[message] == nil {
		m.limiters[message] = rate.NewLimiter(linesPerSecond, maxQueuedLines)
	}
	if len(m.lines) == cap(m.lines) || !m.limiters[message].Allow() {
		m.period.droppedLines++
		return
	}
	m.lines <- func() { m.logger.LogAttrs(context.Background(), level, message, attrs...) }
}

// Run writes the log until stop is closed, and then a last summary.
func (m *Monitor) Run(stop <-chan struct{}, players, rooms func() int) {
	ticker := time.NewTicker(summaryInterval)
	defer ticker.Stop()
	for {
		select {
		case write := <-m.lines:
			write()
		case <-ticker.C:
			m.summarise(players(), rooms())
		case <-stop:
			for range len(m.lines) {
				(<-m.lines)()
			}
			m.summarise(players(), rooms())
			return
		}
	}
}

func (m *Monitor) summarise(players, rooms int) {
	next := newPeriod()
	m.mu.Lock()
	p := m.period
	m.period = next
	m.mu.Unlock()
	if p.droppedLines > 0 {
		m.logger.Warn("lines were left out of this log", "count", p.droppedLines)
	}
	if p.micros.TotalCount() == 0 && players == 0 {
		return
	}
	level, longest := slog.LevelInfo, p.longest.Round(time.Microsecond)
	if p.skipped > 0 {
		level = slog.LevelWarn
	}
	percentile := func(q float64) time.Duration {
		return min(time.Duration(p.micros.ValueAtQuantile(q))*time.Microsecond, longest)
	}
	m.logger.Log(context.Background(), level, "ticks", "players", players, "rooms", rooms, "count", p.micros.TotalCount(),
		"p50", percentile(50), "p99", percentile(99), "max", longest, "late", p.late, "skipped", p.skipped)
}
