package native

import (
	"fmt"
	"time"

	"github.com/arena/arena/proto"
)

const (
	lobbyTime    = time.Second // how long a host waits for others
	startLimit   = 5 * time.Second
	resultsLimit = 15 * time.Second // they wait for the disk

	matchResults = "match_results"
	noResults    = "a match without Results"
)

// match is what a bot knows of its match's progress.
type match struct {
	lobby      proto.Lobby
	heard      bool // there has been a Lobby
	phase      int  // counts the lobbies and the matches
	hosting    bool // in this lobby
	resultsDue bool
	endedAt    time.Duration
}

func (c *coins) handleMatch(frame proto.Frame, at time.Duration) error {
	m := &c.match
	switch frame.Type {
	case proto.TypeLobby:
		wasPlaying := m.lobby.Playing
		if err := m.lobby.Decode(frame.Body); err != nil {
			return err
		}
		if !m.heard || m.lobby.Playing != wasPlaying {
			c.changePhase(wasPlaying, at)
		}
		if !m.lobby.Playing && m.lobby.Host == c.welcome.ID && !m.hosting {
			m.hosting = true
			c.afterInThisPhase(lobbyTime, c.startMatch)
		}
	case proto.TypeResults:
		if err := new(proto.Results).Decode(frame.Body); err != nil || !m.resultsDue {
			return err
		}
		m.resultsDue = false
		return c.session.Meter.Record(matchResults, at-m.endedAt, at)
	}
	return nil
}

// changePhase follows the room from lobby to play, or back.
func (c *coins) changePhase(wasPlaying bool, at time.Duration) {
	m := &c.match
	m.heard, m.hosting = true, false
	m.phase++
	if m.lobby.Playing {
		c.validator.newPlaces()
		c.session.Joined(c.welcome.Room, at)
		return
	}
	c.session.InLobby(at) // inputs go on, since the server drops a silent client
	if wasPlaying {
		if m.resultsDue {
			c.overdue(noResults, at-m.endedAt)
		}
		m.resultsDue, m.endedAt = true, at
		c.session.After(resultsLimit, func() {
			if m.resultsDue && m.endedAt == at {
				m.resultsDue = false
				c.overdue(noResults, resultsLimit)
			}
		})
	}
}

// stop counts a long wait for Results that is still open.
func (c *coins) stop() {
	if now := c.session.Now(); c.match.resultsDue && now-c.match.endedAt > lobbyTime {
		_ = c.session.Meter.Record(matchResults, now-c.match.endedAt, now) // the name is a valid one
	}
}

func (c *coins) startMatch() {
	if c.match.resultsDue { // until then, the server refuses a Start
		c.afterInThisPhase(lobbyTime, c.startMatch)
		return
	}
	settings := c.match.lobby.Settings
	if length := c.factory.group.MatchLength; length > 0 {
		settings.Seconds = uint16(length / time.Second)
	}
	send(c.driver, proto.Configure{Settings: settings})
	send(c.driver, proto.Start{})
	c.afterInThisPhase(startLimit, func() { c.overdue("a Start without effect", startLimit) })
}

func (c *coins) afterInThisPhase(delay time.Duration, action func()) {
	phase := c.match.phase
	c.session.After(delay, func() {
		if c.match.phase == phase {
			action()
		}
	})
}

func (c *coins) overdue(what string, limit time.Duration) {
	c.session.Meter.Violation(what, fmt.Sprintf("after %s", limit), c.session.Now())
}
