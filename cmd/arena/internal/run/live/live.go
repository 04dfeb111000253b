// Package live serves a run while it goes on: its page, and its figures for Prometheus.
//
// A run only swaps a pointer here. All drawing and sending is done on the viewers'
// goroutines, and a slow viewer skips to the newest report, so none can delay a bot.
package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/arena/arena/reports"
)

const (
	maxConnections = 128
	maxStreams     = 32
	ioTimeout      = 10 * time.Second

	// Whoever has asked this lately gets lingerTime to ask for the verdict.
	lately     = 3 * time.Second
	lingerTime = 1500 * time.Millisecond
	closeTime  = time.Second // for the last page to reach the open streams
)

// Server serves one run, from Start to Close.
type Server struct {
	URL string

	http        *http.Server
	done        chan struct{}
	newest      atomic.Pointer[snapshot]
	lastAsked   atomic.Pointer[time.Time]
	connections atomic.Int32
	streams     atomic.Int32
}

// snapshot is one report, which is drawn once however many ask for it.
type snapshot struct {
	report   *reports.Report
	page     func() string
	event    func() []byte
	replaced chan struct{}
}

// Start listens on addr, and serves first until there is a newer report.
func Start(addr string, first *reports.Report) (*Server, error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot serve --live: %w; give a free address of this machine, as in 127.0.0.1:8080", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String() + "/", done: make(chan struct{})}
	s.Publish(first)
	s.http = &http.Server{
		Handler: s.routes(), ConnState: s.limitConnections, MaxHeaderBytes: 32 << 10,
		ReadTimeout: ioTimeout, WriteTimeout: ioTimeout, IdleTimeout: time.Minute,
	}
	go func() {
		defer close(s.done)
		_ = s.http.Serve(listener) // it ends with Close, and the run does not depend on it
	}()
	return s, nil
}

// Publish shows a report, which must not change afterwards. One with a verdict is the last.
func (s *Server) Publish(report *reports.Report) {
	next := &snapshot{report: report, replaced: make(chan struct{})}
	next.page = sync.OnceValue(func() string {
		var page strings.Builder
		_ = report.WriteHTML(&page) // a Builder takes all
		return page.String()
	})
	next.event = sync.OnceValue(func() []byte {
		name := "page"
		if report.Verdict != "" {
			name = "end"
		}
		var data strings.Builder
		encoder := json.NewEncoder(&data)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(next.page()) // any string can be encoded; this ends the line too
		return fmt.Appendf(nil, "event: %s\ndata: %s\n", name, &data)
	})
	if old := s.newest.Swap(next); old != nil {
		close(old.replaced)
	}
}

// Close gives the viewers a moment to get the verdict, if there is one, and stops serving.
func (s *Server) Close() {
	if s.newest.Load().report.Verdict != "" {
		if asked := s.lastAsked.Load(); asked != nil && time.Since(*asked) < lately {
			time.Sleep(lingerTime)
		}
		ctx, cancel := context.WithTimeout(context.Background(), closeTime)
		defer cancel()
		_ = s.http.Shutdown(ctx) // those that are too slow are cut off below
	}
	_ = s.http.Close()
	<-s.done
}

func (s *Server) limitConnections(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed {
		s.connections.Add(-1)
	}
	if state == http.StateNew && s.connections.Add(1) > maxConnections {
		_ = conn.Close()
	}
}

func (s *Server) routes() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(func() *reports.Report { return s.ask().report }))
	mux := http.NewServeMux()
	options := promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 4}
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, options))
	mux.HandleFunc("GET /events", s.stream)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprint(w, s.ask().page())
	})
	return mux
}

func (s *Server) ask() *snapshot {
	s.lastAsked.Store(new(time.Now()))
	return s.newest.Load()
}

// stream sends each new page as a server-sent event.
func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	defer s.streams.Add(-1)
	if s.streams.Add(1) > maxStreams {
		http.Error(w, fmt.Sprintf("this run already has %d viewers", maxStreams), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	control := http.NewResponseController(w)
	for {
		shown := s.newest.Load()
		_ = control.SetWriteDeadline(time.Now().Add(ioTimeout)) // if this fails, so does the write
		_, _ = w.Write(shown.event())                           // and if that fails, so does the flush
		if control.Flush() != nil || shown.report.Verdict != "" {
			return
		}
		select {
		case <-shown.replaced:
		case <-r.Context().Done():
			return
		}
	}
}
