package smoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/arena/arena/internal/net/client"
	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

// steps are the rows of the table. Each returns what it saw.
var steps = []struct {
	name string
	take func(*match, context.Context) (string, error)
}{
	{"lobby", (*match).fillLobby},
	{"settings", (*match).configure},
	{"non-host refused", (*match).actWithoutHost},
	{"start", (*match).start},
	{"host drops", (*match).dropHost},
	{"resume", (*match).resume},
	{"results", (*match).finish},
	{"stored record", (*match).readRecord},
	{"replay", (*match).replay},
}

func (m *match) fillLobby(ctx context.Context) (string, error) {
	for i := range m.Players {
		name := fmt.Sprintf("player-%d", i+1)
		p, err := m.connect(ctx, name, proto.Join{Name: name, Room: room, Token: m.Token})
		if err != nil {
			return "", err
		}
		id := p.view().welcome.ID
		if slices.ContainsFunc(m.members, func(other proto.Member) bool { return other.ID == id }) {
			return "", fmt.Errorf("%s got id %d, which is taken", name, id)
		}
		m.members = append(m.members, proto.Member{ID: id, Connected: true, Name: name})
	}
	m.host = m.members[0].ID
	err := m.await(ctx, timeout, m.seesLobby, m.players...)
	return fmt.Sprintf("all %d see each other, with %s as host", m.Players, m.members[0].Name), err
}

func (m *match) seesLobby(v view) error {
	if len(v.lobby.Members) != len(m.members) {
		return fmt.Errorf("sees %s, not %d", display.Plural(len(v.lobby.Members), "member"), len(m.members))
	}
	for i, want := range m.members {
		if got := v.lobby.Members[i]; got != want {
			return fmt.Errorf("sees the member %+v, not %+v", got, want)
		}
	}
	return expect(v.lobby.Host == m.host, "sees id %d as host, not %d", v.lobby.Host, m.host)
}

func (m *match) configure(ctx context.Context) (string, error) {
	m.players[0].send(proto.Configure{Settings: m.settings})
	err := m.await(ctx, timeout, func(v view) error { return m.checkSettings(v.lobby.Settings) }, m.players...)
	return "all see the host's " + describe(m.settings), err
}

func (m *match) checkSettings(s proto.Settings) error {
	return expect(s == m.settings, "has %s, not %s", describe(s), describe(m.settings))
}

func describe(s proto.Settings) string {
	return display.Plural(int(s.Seconds), "second") + " and " + display.Plural(int(s.Coins), "coin")
}

// actWithoutHost checks only the refusals. If the settings were applied all the same, the next step fails.
func (m *match) actWithoutHost(ctx context.Context) (string, error) {
	guest := m.players[1]
	guest.send(proto.Configure{Settings: proto.Settings{Seconds: 1, Coins: 1}})
	guest.send(proto.Start{})
	err := m.await(ctx, timeout, func(v view) error {
		return cmp.Or(
			expect(!v.started.Playing, "started the match without being host"),
			expect(v.refusal(proto.TypeConfigure) != nil, "got no refusal of its Configure"),
			expect(v.refusal(proto.TypeStart) != nil, "got no refusal of its Start"),
		)
	}, guest)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Configure and Start: %q", guest.view().refusal(proto.TypeStart).Text), nil
}

func (m *match) start(ctx context.Context) (string, error) {
	m.players[0].send(proto.Start{})
	err := m.await(ctx, timeout, func(v view) error {
		m.firstTick, m.lastTick = v.first.Tick, v.started.LastTick
		ticks := m.Seconds * int(v.welcome.TickRate)
		return cmp.Or(
			expect(v.started.Playing, "is still in the lobby"),
			m.checkSettings(v.started.Settings),
			expect(v.first.Tick != 0, "got no State"),
			expect(len(v.first.Players) == m.Players && len(v.first.Coins) == coins,
				"starts among %d players and %d coins", len(v.first.Players), len(v.first.Coins)),
			expect(m.ticks() == ticks, "is told of a match of %d ticks, not %d", m.ticks(), ticks),
		)
	}, m.players...)
	return fmt.Sprintf("all get states of %d players and %d coins", m.Players, coins), err
}

func (m *match) ticks() int { return int(m.lastTick) - int(m.firstTick) + 1 }

// dropHost waits until the host has a score to lose.
func (m *match) dropHost(ctx context.Context) (string, error) {
	host := m.players[0]
	err := m.await(ctx, m.wholeMatch(), func(v view) error {
		me, _ := client.Find(v.state, m.host)
		ready := me.Score > 0 && v.state.Tick >= m.firstTick+uint32(m.ticks()/4)
		return expect(ready || v.state.Tick >= m.lastTick, "got no State after tick %d", v.state.Tick)
	}, host)
	if err != nil {
		return "", err
	}
	host.disconnect()
	m.dropped = host.view()
	m.players = m.players[1:]
	m.members[0].Connected = false
	m.host = m.members[1].ID
	saw := fmt.Sprintf("at tick %d; the seat is held, and %s is host", m.dropped.state.Tick, m.members[1].Name)
	return saw, m.await(ctx, timeout, m.seesLobby, m.players...)
}

func (m *match) resume(ctx context.Context) (string, error) {
	seat := &m.members[0]
	p, err := m.connect(ctx, seat.Name, proto.Resume{Token: m.dropped.welcome.ResumeToken})
	if err != nil {
		return "", err
	}
	if id := p.view().welcome.ID; id != seat.ID {
		return "", fmt.Errorf("%s came back as id %d, not %d", seat.Name, id, seat.ID)
	}
	seat.Connected = true
	if err := m.await(ctx, timeout, m.seesLobby, m.players...); err != nil {
		return "", err
	}
	// A coin may appear on a body that stands still, so the score can have grown.
	before, _ := client.Find(m.dropped.state, seat.ID)
	var score uint16
	err = m.await(ctx, timeout, func(v view) error {
		score = firstScore(v)
		return expect(score >= before.Score, "came back with a score of %d, not %d", score, before.Score)
	}, p)
	if err == nil && before.Score == 0 {
		return "the host had no score to keep: raise --seconds", errNotTried
	}
	return fmt.Sprintf("%s is back as id %d with %s, and is not host", seat.Name, seat.ID, display.Plural(int(score), "point")), err
}

// firstScore returns the player's score in its first State or, if the match had ended by then, in the Results.
func firstScore(v view) uint16 {
	if v.first.Tick == 0 && v.results != nil {
		for _, s := range v.results.Standings {
			if s.ID == v.welcome.ID {
				return s.Score
			}
		}
	}
	me, _ := client.Find(v.first, v.welcome.ID)
	return me.Score
}

func (m *match) finish(ctx context.Context) (string, error) {
	err := m.await(ctx, m.wholeMatch(), func(v view) error {
		return cmp.Or(expect(v.results != nil, "got no Results"), expect(!v.lobby.Playing, "is not back in the lobby"))
	}, m.players...)
	if err != nil {
		return "", err
	}
	witness := m.players[0].view() // has been connected throughout
	m.results = *witness.results
	for _, p := range m.players {
		if told := p.view().results; told.Match != m.results.Match || !slices.Equal(told.Standings, m.results.Standings) {
			return "", fmt.Errorf("%s and %s got different Results", m.players[0].name, p.name)
		}
	}
	if err := m.checkResults(witness.state); err != nil {
		return "", err
	}
	best := m.results.Standings[0]
	return fmt.Sprintf("the same for all; %s is first with %s", best.Name, display.Plural(int(best.Score), "point")), nil
}

// checkResults checks the results against the last state.
func (m *match) checkResults(last proto.State) error {
	standings := m.results.Standings
	for _, member := range m.members {
		body, _ := client.Find(last, member.ID)
		if !slices.Contains(standings, proto.Standing{ID: member.ID, Score: body.Score, Name: member.Name}) {
			return fmt.Errorf("they lack %s with the last State's %s", member.Name, display.Plural(int(body.Score), "point"))
		}
	}
	return cmp.Or(
		expect(last.Tick == m.lastTick, "play ended at tick %d, not %d", last.Tick, m.lastTick),
		expect(len(standings) == m.Players, "they list %d players, not %d", len(standings), m.Players),
		expect(slices.IsSortedFunc(standings, func(a, b proto.Standing) int { return cmp.Compare(b.Score, a.Score) }),
			"the best is not first"),
	)
}

func (m *match) readRecord(ctx context.Context) (string, error) {
	if m.results.Match == 0 {
		return "", errors.New("the Results say that the match is not stored")
	}
	const newest = 100 // another server may share the file
	matches, err := server.Matches(ctx, m.DB, newest)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(matches, func(stored server.Match) bool { return stored.ID == m.results.Match })
	if i < 0 {
		return "", fmt.Errorf("the database has no match %d", m.results.Match)
	}
	stored := matches[i]
	return fmt.Sprintf("match %d has these settings and results", stored.ID), cmp.Or(
		expect(stored.Room == room, "it is of the room %q", stored.Room),
		m.checkSettings(stored.Setup.Settings),
		expect(stored.Steps == m.ticks(), "it has %d steps, not %d", stored.Steps, m.ticks()),
		expect(slices.Equal(stored.Standings, m.results.Standings), "its standings are not those of the Results"),
	)
}

func (m *match) replay(ctx context.Context) (string, error) {
	stored, err := server.Replay(ctx, m.DB, m.results.Match, server.BuiltinGames())
	return fmt.Sprintf("its %s lead to the same results", display.Plural(stored.Steps, "step")), err
}
