package native

import (
	"fmt"
	"time"

	"github.com/arena/arena/proto"
)

const (
	lobbyTime = time.Second // how long a host waits for others
	// Time in a lobby is no gap, so these limits are all that keeps a stuck match from passing.
	lobbyLimit   = 30 * time.Second
	startLimit   = 5 * time.Second
	resultsLimit = 15 * time.Second // they wait for the disk

	matchResults = "match_results"
	noResults    = "a match without Results"
)

// match is what a bot knows of its match's progress.
type match struct {
	lobby      proto.Lobby
	told       bool // there has been a Lobby
	turns      int  // how often play has begun or ended
	hosting    bool // in this lobby
	resultsDue bool
	endedAt    time.Duration
}

func (c *coins) handleMatch(frame proto.Frame, at time.Duration) error {
	switch m := &c.match; frame.Type {
	case proto.TypeLobby:
		wasPlaying := m.lobby.Playing
		if err := m.lobby.Decode(frame.Body); err != nil {
			return err
		}
		if !m.told || m.lobby.Playing != wasPlaying {
			c.turn(wasPlaying, at)
		}
		if !m.lobby.Playing && m.lobby.Host == c.welcome.ID && !m.hosting {
			m.hosting = true
			c.unlessTurned(lobbyTime, c.startMatch)
		}
	case proto.TypeResults:
		if err := new(proto.Results).Decode(frame.Body); err != nil || !m.resultsDue {
			return err
		}
		m.resultsDue = false
		return c.bot.Meter.Record(matchResults, at-m.endedAt, at)
	}
	return nil
}

// turn follows the room from lobby to play, or back.
func (c *coins) turn(wasPlaying bool, at time.Duration) {
	m := &c.match
	m.told, m.hosting = true, false
	m.turns++
	if m.lobby.Playing {
		c.referee.newPlaces()
		c.bot.Meter.Resume(at)
		return
	}
	c.bot.Meter.Suspend(at)
	c.unlessTurned(lobbyLimit, func() { c.overdue("a match that did not start", lobbyLimit) })
	if wasPlaying {
		if m.resultsDue {
			c.overdue(noResults, at-m.endedAt)
		}
		m.resultsDue, m.endedAt = true, at
		c.bot.After(resultsLimit, func() {
			if m.resultsDue && m.endedAt == at {
				m.resultsDue = false
				c.overdue(noResults, resultsLimit)
			}
		})
	}
}

// stop counts a long wait for Results that is still open.
func (c *coins) stop() {
	if now := c.bot.Now(); c.match.resultsDue && now-c.match.endedAt > lobbyTime {
		_ = c.bot.Meter.Record(matchResults, now-c.match.endedAt, now) // the name is a valid one
	}
}

func (c *coins) startMatch() {
	if c.match.resultsDue { // until then, the server refuses a Start
		c.unlessTurned(lobbyTime, c.startMatch)
		return
	}
	settings := c.match.lobby.Settings
	if length := c.team.group.MatchLength; length > 0 {
		settings.Seconds = uint16(length / time.Second)
	}
	send(c.driver, proto.Configure{Settings: settings})
	send(c.driver, proto.Start{})
	c.unlessTurned(startLimit, func() { c.overdue("a Start without effect", startLimit) })
}

func (c *coins) unlessTurned(delay time.Duration, action func()) {
	turns := c.match.turns
	c.bot.After(delay, func() {
		if c.match.turns == turns {
			action()
		}
	})
}

func (c *coins) overdue(what string, limit time.Duration) {
	c.bot.Meter.Violation(what, fmt.Sprintf("after %s", limit), c.bot.Now())
}
