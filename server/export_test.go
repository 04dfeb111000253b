package server

import "github.com/arena/arena/server/internal/transport"

// Transport lets the simulation read the gauges after each step, for which a scrape is too slow.
func (s *Server) Transport() *transport.Transport { return s.transport }
