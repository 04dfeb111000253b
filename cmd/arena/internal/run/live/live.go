// Package live serves a run while it goes on: its page, and its figures for Prometheus.
//
// A run only swaps a pointer here. All drawing and sending is done on the viewers'
// goroutines, and a slow viewer skips to the newest report, so none can delay a bot.
package live

import (
	"context"
	"crypto/rand"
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
	ioTimeout = 10 * time.Second
	// A request for a newer page waits this long at most, so a browser's six connections serve any number of tabs in turn.
	holdTime = 2 * time.Second

	// Whoever has asked this lately gets lingerTime to ask for the verdict.
	lately     = 3 * time.Second
	lingerTime = 1500 * time.Millisecond
	closeTime  = time.Second // for the last page to reach those who asked
)

// Server serves one run, from Start to Close.
type Server struct {
	URL string

	http        *http.Server
	done        chan struct{}
	newest      atomic.Pointer[snapshot]
	lastAsked   atomic.Pointer[time.Time]
	connections connections
}

// snapshot is one report, which is drawn once however many ask for it.
type snapshot struct {
	report   *reports.Report
	page     func() string
	tag      string // tells it from every other, of a later run on this address too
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
		Handler: s.routes(), ConnState: s.connections.track, MaxHeaderBytes: 32 << 10,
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
	next := &snapshot{report: report, tag: rand.Text(), replaced: make(chan struct{})}
	next.page = sync.OnceValue(func() string {
		var page strings.Builder
		_ = report.WriteHTML(&page) // a Builder takes all
		return page.String()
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

func (s *Server) routes() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(func() *reports.Report { return s.ask().report }))
	mux := http.NewServeMux()
	options := promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 4}
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, options))
	mux.HandleFunc("GET /{$}", s.servePage)
	return mux
}

func (s *Server) ask() *snapshot {
	s.lastAsked.Store(new(time.Now()))
	return s.newest.Load()
}

// servePage sends the newest page. A viewer that has it already, and gives its tag as "after", waits for the next.
func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	has := r.URL.Query().Get("after")
	if shown := s.ask(); shown.tag == has {
		select {
		case <-shown.replaced:
		case <-time.After(holdTime):
		case <-r.Context().Done():
		}
	}
	newest := s.newest.Load()
	w.Header().Set("Arena-Page", newest.tag)
	w.Header().Set("Cache-Control", "no-store")
	if newest.tag == has {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, newest.page())
}
