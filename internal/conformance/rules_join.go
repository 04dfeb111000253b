package conformance

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/proto"
)

var joinRules = []rule{
	{name: "welcome", expected: "Welcome to a 1000 × 1000 arena, then States", try: welcome},
	{name: "join-first", expected: "Close(malformed) for Input before Join", try: joinFirst},
	{name: "join-once", expected: "Close(malformed) for a second Join", try: joinOnce},
	{name: "version", expected: "Close(version) for a version other than 1", try: version},
	{name: "good-names", expected: "Welcome for 1 to 32 characters", try: goodNames},
	{name: "bad-names", expected: "Close(malformed) for any other name", try: badNames},
	{name: "unknown-game", expected: "Close(unknown game) for such a GAME/NAME", try: unknownGame},
	{name: "named-rooms", expected: "players meet only in a room of one name", try: namedRooms},
	{name: "ids", expected: "unique ids, never 0, new on a rejoin", try: ids},
	{name: "player-left", expected: "PlayerLeft(left) within 2 ticks", try: playerLeft, timed: true},
}

// badInput is data that must make the server close the connection.
type badInput struct {
	what      string
	afterJoin bool
	data      []byte
}

// expectRefusals sends each badInput on a connection of its own.
func (a *attempt) expectRefusals(reason proto.Reason, cases ...badInput) (saw string) {
	for _, bad := range cases {
		a.step = bad.what
		open := a.connect
		if bad.afterJoin {
			open = a.join
		}
		p := open()
		p.expectRefusal(bad.data, reason)
		_ = p.conn.Close()
	}
	if len(cases) > 1 {
		return fmt.Sprintf("Close(%s) in each of %d cases", reason, len(cases))
	}
	return fmt.Sprintf("Close(%s)", reason)
}

func welcome(a *attempt) string {
	a.room = ""
	p := a.connect()
	p.send(a.joinFrame(playerName))
	p.expectSeat()
	saw := fmt.Sprintf("%d × %d at %d Hz", p.welcome.Width, p.welcome.Height, p.welcome.TickRate)
	if p.welcome.Width != side || p.welcome.Height != side {
		a.failf("%s", saw)
	}
	return saw
}

func joinFirst(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed, badInput{data: proto.Input{Seq: 1}.Append(nil)})
}

func joinOnce(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed, badInput{afterJoin: true, data: a.joinFrame(playerName)})
}

func version(a *attempt) string {
	with := func(version byte) badInput {
		join := a.joinFrame(playerName)
		join[headerSize] = version
		return badInput{what: fmt.Sprint("version ", version), data: join}
	}
	alone := badInput{what: "version 200 alone", data: frame(proto.TypeJoin, 200)}
	return a.expectRefusals(proto.ReasonVersion, with(0), with(200), alone)
}

func goodNames(a *attempt) string {
	for _, name := range []struct{ what, text string }{
		{"1 character", "a"},
		{"32 characters", strings.Repeat("a", 32)},
		{"32 characters of 4 bytes", strings.Repeat("🙂", 32)},
	} {
		a.step, a.room = name.what, newRoomName()
		p := a.connect()
		p.send(a.joinFrame(name.text))
		p.expectSeat()
		_ = p.conn.Close()
	}
	return "Welcome in each of 3 cases"
}

func badNames(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed,
		badInput{what: "an empty name", data: a.joinFrame("")},
		badInput{what: "33 characters", data: a.joinFrame(strings.Repeat("a", 33))},
		badInput{what: "a control character", data: a.joinFrame("a\x1bb")},
		badInput{what: "not UTF-8", data: a.joinFrame("a\xffb")},
		badInput{what: "a control character in the room", data: proto.Join{Name: playerName, Room: "a\nb", Token: a.Token}.Append(nil)})
}

func unknownGame(a *attempt) string {
	a.room = "nosuchgame/" + a.room
	return a.expectRefusals(proto.ReasonUnknownGame, badInput{data: a.joinFrame(playerName)})
}

// namedRooms goes by PlayerLeft too, since a view radius may hide a roommate from a State.
func namedRooms(a *attempt) string {
	host, name := a.join(), a.room
	for _, guest := range []struct {
		what, room string
		meets      bool
	}{
		{"another name", newRoomName(), false},
		{"the same name", name, true},
		{"coins/NAME", "coins/" + name, true},
		{"the room in Welcome", host.welcome.Room, true},
	} {
		a.step, a.room, host.left = guest.what, guest.room, nil
		p := a.connect()
		p.send(a.joinFrame(playerName))
		p.expectSeat()
		host.press(0) // the State with this ack is later than the join
		met := len(host.latest.Players) > 1
		_ = p.conn.Close()
		for start := time.Now(); guest.meets && len(host.left) == 0 && time.Since(start) < timeout; {
			host.watch(1, func() {})
		}
		met = met || len(host.left) > 0
		if met != guest.meets {
			a.failf("the players %s", map[bool]string{true: "met", false: "did not meet"}[met])
		}
	}
	return "met by 3 forms of a name, not by another"
}

func ids(a *attempt) string {
	stayer, leaver := a.join(), a.join()
	if stayer.welcome.ID == leaver.welcome.ID {
		a.failf("id %d twice in one room", stayer.welcome.ID)
	}
	stayer.press(0)
	_ = leaver.conn.Close()
	stayer.until("State without the player who left", timeout, func() bool { return !stayer.sees(leaver) })
	back := a.join()
	saw := fmt.Sprintf("ids %d and %d, then %d", stayer.welcome.ID, leaver.welcome.ID, back.welcome.ID)
	all := []uint16{stayer.welcome.ID, leaver.welcome.ID, back.welcome.ID}
	if slices.Contains(all, 0) || slices.Contains(all[:2], back.welcome.ID) {
		a.failf("%s", saw)
	}
	return saw
}

// playerLeft counts ticks from the ack of an Input sent after the other player left, so network delay does not count.
func playerLeft(a *attempt) string {
	stayer, leaver := a.join(), a.join()
	stayer.press(0)
	_ = leaver.conn.Close()
	stayer.press(0)
	stayer.watch(2, func() {
		if _, told := stayer.toldOf(leaver); told && stayer.sees(leaver) {
			a.failf("PlayerLeft, but a later State lists the player")
		}
	})
	reason, told := stayer.toldOf(leaver)
	switch {
	case !told:
		stayer.expectPlayerLeft(leaver, time.Second)
		a.failf("PlayerLeft came later")
	case reason != proto.ReasonLeft:
		a.failf("PlayerLeft(%s)", reason)
	}
	return "PlayerLeft(left), and gone from States"
}

func (p *player) expectPlayerLeft(other *player, limit time.Duration) {
	p.until("PlayerLeft", limit, func() bool {
		_, told := p.toldOf(other)
		return told
	})
}

func (p *player) toldOf(other *player) (reason proto.Reason, told bool) {
	i := slices.IndexFunc(p.left, func(m proto.PlayerLeft) bool { return m.ID == other.welcome.ID })
	if i < 0 {
		return 0, false
	}
	return p.left[i].Reason, true
}
