package service

import (
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/internal/net/fdlimit"
)

const (
	maxHTTPConnections = 1024
	maxHeaderBytes     = 64 << 10
)

func newHTTPServer(handler http.Handler) *http.Server {
	open := &httpConnections{limit: fdlimit.Share(maxHTTPConnections, 8)}
	return &http.Server{
		Handler: handler, ConnState: open.track, MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute,
	}
}

// httpConnections keeps HTTP from taking the players' descriptors. Past the limit it closes
// the connection that has been quiet the longest, so a new request is always served.
type httpConnections struct {
	limit int
	mu    sync.Mutex
	conns []net.Conn // the one whose state changed last comes last
}

func (h *httpConnections) track(conn net.Conn, state http.ConnState) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := slices.Index(h.conns, conn); i >= 0 {
		h.conns = slices.Delete(h.conns, i, i+1)
	} else if state != http.StateNew {
		return // it has been closed here already
	}
	if state == http.StateClosed || state == http.StateHijacked {
		return
	}
	h.conns = append(h.conns, conn)
	if len(h.conns) > h.limit {
		_ = h.conns[0].Close()
		h.conns = slices.Delete(h.conns, 0, 1)
	}
}
