// Package smoke plays one whole match on the reference server, and judges each step of it.
package smoke

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"github.com/arena/arena/cmd/arena/internal/run/child"
	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/net/dial"
)

// A match's limits in PROTOCOL.md. The second player is there to take the host's role.
const (
	minPlayers, maxPlayers = 2, 256
	maxSeconds             = 3600
)

// Options say which match to play.
type Options struct {
	Players, Seconds int
	DB               string   // empty for a temporary file
	Token            string   // the secret that the server finds in its environment
	ServerFlags      []string // further flags for "arena serve"
}

// Validate names the flag that is out of range.
func (o Options) Validate() error {
	switch {
	case o.Players < minPlayers || o.Players > maxPlayers:
		return fmt.Errorf("--players must be %d to %d, not %d", minPlayers, maxPlayers, o.Players)
	case o.Seconds < 1 || o.Seconds > maxSeconds:
		return fmt.Errorf("--seconds must be 1 to %d, not %d", maxSeconds, o.Seconds)
	}
	return nil
}

// Run starts a server as a child, plays the match and clears up. An error means that it could not begin.
func Run(ctx context.Context, o Options) (*Result, error) {
	if o.DB == "" {
		dir, err := os.MkdirTemp("", "arena-smoke-")
		if err != nil {
			return nil, fmt.Errorf("no place for a temporary database, so name one with --db: %w", err)
		}
		defer os.RemoveAll(dir)
		o.DB = filepath.Join(dir, "matches.db")
	}
	server, err := child.Start(append([]string{"--db", o.DB, "--room-size", strconv.Itoa(o.Players)}, o.ServerFlags...)...)
	if err != nil {
		if ctx.Err() != nil {
			return play(ctx, o, nil), nil // the signal reached the child too, so nothing is tried
		}
		return nil, err
	}
	tcp := &url.URL{Scheme: "tcp", Host: server.Addr}
	webSocket := &url.URL{Scheme: "ws", Host: server.HTTPAddr, Path: "/ws"}
	result := play(ctx, o, new(dial.Dialer), tcp, webSocket)
	server.Stop()
	if result.Verdict == conformance.Failed {
		result.serverLog = append(server.LastLines(), "("+server.Exit()+")")
	}
	return result, nil
}
