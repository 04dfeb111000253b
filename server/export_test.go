package server

import "github.com/arena/arena/server/internal/gateway"

// Acceptor lets the simulation connect without a listener.
func (s *Server) Acceptor() *gateway.Acceptor { return s.acceptor }

// Counts lets the simulation read the gauges after each step, for which a scrape is too slow.
func (s *Server) Counts() (players, rooms int) { return s.matchmaker.Players(), s.matchmaker.Rooms() }
