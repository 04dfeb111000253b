package gateway

import (
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/record"
)

var defaultSettings = proto.Settings{Seconds: 60, Coins: 10}

type stage uint8

const (
	waiting stage = iota // in the lobby
	playing
	saving // over, with the results not told yet
)

// match is a room's lobby and the round of its matches. The host exists only
// here: nothing in a batch says who it is.
type match struct {
	room     *room
	stage    stage
	host     *seat
	settings proto.Settings
	changed  bool // since Lobby was last sent
	lastTick uint32

	record  *record.Match
	names   record.Names
	results *proto.Results // of the latest match, until the next one starts
}

// currentHost passes the role to the connected player who joined first, if the host has dropped.
func (m *match) currentHost() *seat {
	if m.host != nil && m.host.client != nil {
		return m.host
	}
	m.host = nil
	for _, s := range m.room.seats {
		if s.client != nil {
			m.host = s
			break
		}
	}
	return m.host
}

// greet follows Welcome. A player who was away at the end of its match gets the results now.
func (m *match) greet(c *client) {
	m.changed = true
	m.currentHost()
	if m.results != nil && c.seat.played {
		c.say(m.results)
	}
}

// announce sends Lobby if it has changed. It runs once a tick, so a rush of joins costs one message.
func (m *match) announce() {
	if !m.changed {
		return
	}
	m.changed = false
	lobby := proto.Lobby{Playing: m.stage == playing, LastTick: m.lastTick, Settings: m.settings}
	if host := m.currentHost(); host != nil {
		lobby.Host = host.id
	}
	for _, s := range m.room.seats {
		lobby.Members = append(lobby.Members, proto.Member{ID: s.id, Connected: s.client != nil, Name: s.name})
	}
	m.room.broadcast(lobby)
}

func (m *match) start() {
	r := m.room
	m.stage, m.changed, m.results = playing, true, nil
	m.lastTick = r.tick + uint32(m.settings.Seconds)*uint32(r.game.TickRate)
	m.record, m.names = &record.Match{Game: r.game.Name, Room: r.name, Setup: r.begin(m.settings)}, record.Names{}
	r.underWay.Store(true)
	for _, s := range r.seats {
		s.applied = 0
		r.tell(game.Event{Kind: game.Joined, Player: s.id, Name: s.name})
		if s.client == nil {
			r.tell(game.Event{Kind: game.Unattended, Player: s.id})
		}
	}
}

// note records a batch that is being posted.
func (m *match) note(events []game.Event) {
	m.names.Learn(events)
	if m.room.config.Save != nil {
		m.record.AddStep(events)
	}
}

// finish ends play. The results wait for the database, so that an id in them is a promise.
func (m *match) finish(players []proto.Player) {
	r, finished := m.room, m.record
	finished.Ended, finished.Standings = time.Now(), m.names.Rank(players)
	m.stage, m.changed, m.lastTick, m.record, m.names = saving, true, 0, nil, nil
	m.announce()
	results := &proto.Results{Standings: finished.Standings}
	publish := func() {
		m.stage, m.results = waiting, results
		r.underWay.Store(false)
		r.broadcast(results)
	}
	if r.config.Save == nil || len(r.seats) == 0 {
		publish()
		return
	}
	r.config.Save(finished, func(id uint32) {
		results.Match = id
		r.loop.mailbox.put(event{task: publish})
	})
}
