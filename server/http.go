package server

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gobwas/ws"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/arena/arena/server/internal/web"
)

// Handler serves the browser client at /, the game over WebSocket at /ws, a
// health check at /healthz and Prometheus metrics at /metrics.
func (s *Server) Handler() http.Handler {
	page := web.Server{NeedsToken: s.config.Authenticate != nil}
	for _, d := range s.config.Games {
		page.Games = append(page.Games, d.Name)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", web.Handler(page))
	mux.HandleFunc("GET /ws", s.serveWebSocket)
	mux.HandleFunc("GET /healthz", s.serveHealth)
	// Compressing costs a megabyte of buffers, more than it saves on a page this small.
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.monitor.Registry, promhttp.HandlerOpts{DisableCompression: true}))
	return mux
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if s.stopping.Err() != nil {
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Server) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	if !s.allowsOrigin(r) {
		http.Error(w, "this page's origin may not connect: the server must list it (arena serve --origin)", http.StatusForbidden)
		return
	}
	conn, buffers, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		if conn != nil {
			_ = conn.Close() // the refusal is written already
		}
		return
	}
	early, _ := buffers.Peek(buffers.Reader.Buffered())
	s.acceptor.AcceptWebSocket(conn, bytes.Clone(early))
}

// allowsOrigin keeps other sites' pages out. Only browsers send Origin.
func (s *Server) allowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	u, err := url.Parse(origin)
	isOwnPage := err == nil && u.Host != "" && strings.EqualFold(u.Host, r.Host)
	if origin == "" || isOwnPage {
		return true
	}
	return slices.ContainsFunc(s.config.Origins, func(allowed string) bool {
		return allowed == "*" || strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
	})
}

func checkOrigins(origins []string) error {
	for _, origin := range origins {
		u, err := url.Parse(origin)
		if origin != "*" && (err != nil || u.Scheme == "" || u.Host == "" || len(u.Path) > 1) {
			return fmt.Errorf("%q is not an origin: write it like https://play.example.com, with no path", origin)
		}
	}
	return nil
}
