package room

import (
	"slices"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server/game"
	"github.com/arena/arena/server/internal/record"
)

// hostTimeout is how long a player in an open room waits for the host before the match starts by itself.
const hostTimeout = 20 * time.Second

// match is a room's lobby and its current match. The host exists only here: nothing in a batch says who it is.
type match struct {
	host     *seat
	settings proto.Settings
	changed  bool // since Lobby was last sent
	lastTick uint32
	endedAt  time.Duration // when the latest results were sent, on the awake clock

	record  *record.Match
	names   record.Names
	results *proto.Results // of the latest match, until the next one starts
}

// host passes the role to the connected player who joined first, if the host has dropped. It is nil while nobody is connected.
func (r *Room) host() *seat {
	m := r.match
	if m.host == nil || m.host.client == nil {
		m.host = nil
		if i := slices.IndexFunc(r.seats, func(s *seat) bool { return s.client != nil }); i >= 0 {
			m.host = r.seats[i]
		}
	}
	return m.host
}

// enterLobby follows Welcome. A player who was away at the end of its match gets the results now.
func (r *Room) enterLobby(s *seat) {
	r.match.changed = true
	r.host()
	if r.match.results != nil && s.played {
		s.client.send(r.match.results)
	}
}

// announceLobby sends Lobby if it has changed. It runs once a tick, so a rush of joins costs one message.
func (r *Room) announceLobby() {
	m := r.match
	if m == nil || !m.changed {
		return
	}
	m.changed = false
	lobby := proto.Lobby{Playing: r.hasGame(), LastTick: m.lastTick, Settings: m.settings}
	if host := r.host(); host != nil {
		lobby.Host = host.id
	}
	for _, s := range r.seats {
		lobby.Members = append(lobby.Members, proto.Member{ID: s.id, Connected: s.client != nil, Name: s.name})
	}
	r.broadcast(lobby.Append(nil), 1)
}

// allowHostMessage reports whether s may configure or start a match now, and refuses the message if not.
func (r *Room) allowHostMessage(s *seat, t proto.Type) bool {
	switch {
	case r.match == nil:
		r.refuse(s, t, r.game.Name+" has no lobby")
	case r.host() != s:
		r.refuse(s, t, "only the host may do this")
	case r.state != inLobby:
		r.refuse(s, t, "a match is under way: wait for its results")
	default:
		return true
	}
	return false
}

func (r *Room) handleConfigure(s *seat, body []byte) error {
	var m proto.Configure
	if err := m.Decode(body); err != nil || !r.allowHostMessage(s, proto.TypeConfigure) {
		return err
	}
	if invalid := m.Settings.Validate(); invalid != nil {
		r.refuse(s, proto.TypeConfigure, invalid.Error())
	} else {
		r.match.settings, r.match.changed = m.Settings, true
	}
	return nil
}

func (r *Room) handleStart(s *seat, body []byte) error {
	err := new(proto.Start).Decode(body)
	if err == nil && r.allowHostMessage(s, proto.TypeStart) {
		r.startMatch()
	}
	return err
}

// startOverdueMatch starts the match in an open room once any guest has waited for hostTimeout.
// The server sent that player to this host. Players who named their room chose each other, and may wait as long as they like.
func (r *Room) startOverdueMatch() {
	if r.state != inLobby || !r.listing.IsOpen() {
		return
	}
	overdue := func(s *seat) bool {
		return s.client != nil && r.phase.Awake()-max(s.hold.connectedAt, r.match.endedAt) >= hostTimeout && s != r.host()
	}
	if slices.ContainsFunc(r.seats, overdue) {
		r.startMatch()
	}
}

func (r *Room) startMatch() {
	m := r.match
	r.admitArrivals() // all of them, since no game is running yet
	r.pacer.rationed = false
	setup := r.beginGame(m.settings)
	m.changed, m.results, m.names = true, nil, record.Names{}
	m.lastTick = r.tick + uint32(m.settings.Seconds)*uint32(r.game.TickRate)
	m.record = &record.Match{Game: r.game.Name, Room: r.name, Setup: setup}
	r.listing.SetUnderWay(true)
	for _, s := range r.seats {
		s.inGame, s.appliedKeys = true, 0
		r.addEvent(game.Event{Kind: game.Joined, Player: s.id, Name: s.name})
		if s.client == nil {
			r.addEvent(game.Event{Kind: game.Unattended, Player: s.id})
		}
	}
}

func (r *Room) recordStep(events []game.Event) {
	r.match.names.Learn(events)
	if r.config.Save != nil {
		r.match.record.AddStep(events)
		r.rationLog(len(r.match.record.Events))
	}
}

// finishMatch ends play. The results wait for the database, so that an id in them means that the match is on disk.
func (r *Room) finishMatch(players []proto.Player) {
	m, finished := r.match, r.match.record
	finished.Ended, finished.Standings = time.Now(), m.names.Rank(players)
	r.state = saving
	m.changed, m.lastTick, m.record, m.names = true, 0, nil, nil
	r.announceLobby()
	results := &proto.Results{Standings: finished.Standings}
	if r.config.Save == nil || len(r.seats) == 0 {
		r.announceResults(results)
		return
	}
	r.config.Save(finished, func(id uint32) {
		results.Match = id
		r.phase.Post(r, func() { r.announceResults(results) })
	})
}

func (r *Room) announceResults(results *proto.Results) {
	if r.state == saving { // it may have closed since
		r.state, r.match.results = inLobby, results
		r.match.endedAt = r.phase.Awake()
		r.listing.SetUnderWay(false)
		r.broadcast(results.Append(nil), 1)
	}
}
