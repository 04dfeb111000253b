package live

import (
	"net"
	"net/http"
	"slices"
	"sync"
)

const maxConnections = 128

// connections bounds the open connections. At the limit it closes the one that has gone longest without starting or
// finishing a request, so viewers that have stalled cannot keep out another viewer or a scrape.
type connections struct {
	mu           sync.Mutex
	stalestFirst []net.Conn
}

// track is an http.Server's ConnState.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stalestFirst = slices.DeleteFunc(c.stalestFirst, func(open net.Conn) bool { return open == conn })
	if state != http.StateClosed {
		c.stalestFirst = append(c.stalestFirst, conn)
	}
	if state == http.StateNew && len(c.stalestFirst) > maxConnections {
		_ = c.stalestFirst[0].Close()
		c.stalestFirst = slices.Delete(c.stalestFirst, 0, 1)
	}
}
