package server

import "github.com/arena/arena/server/internal/gateway"

// Gateway lets the simulation read the gauges after each step, for which a scrape is too slow.
func (s *Server) Gateway() *gateway.Gateway { return s.gateway }
