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

// offence is something to send that must end a connection.
type offence struct {
	what      string
	afterJoin bool
	data      []byte
}

// expectRefusals sends each offence on a connection of its own.
func (a *attempt) expectRefusals(reason proto.Reason, offences ...offence) (saw string) {
	for _, o := range offences {
		a.step = o.what
		open := a.connect
		if o.afterJoin {
			open = a.join
		}
		c := open()
		c.send(o.data)
		_ = c.expectClose(reason, patience)
		_ = c.conn.Close()
	}
	if len(offences) > 1 {
		return fmt.Sprintf("Close(%s) in each of %d cases", reason, len(offences))
	}
	return fmt.Sprintf("Close(%s)", reason)
}

func welcome(a *attempt) string {
	a.room = ""
	c := a.connect()
	c.send(a.joinFrame(playerName))
	c.expectSeat()
	saw := fmt.Sprintf("%d × %d at %d Hz", c.welcome.Width, c.welcome.Height, c.welcome.TickRate)
	if c.welcome.Width != side || c.welcome.Height != side {
		a.failf("%s", saw)
	}
	return saw
}

func joinFirst(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed, offence{data: proto.Input{Seq: 1}.Append(nil)})
}

func joinOnce(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed, offence{afterJoin: true, data: a.joinFrame(playerName)})
}

func version(a *attempt) string {
	with := func(version byte) offence {
		join := a.joinFrame(playerName)
		join[headerSize] = version
		return offence{what: fmt.Sprint("version ", version), data: join}
	}
	return a.expectRefusals(proto.ReasonVersion, with(0), with(200), offence{what: "version 200 alone", data: frame(proto.TypeJoin, 200)})
}

func goodNames(a *attempt) string {
	for _, name := range []struct{ what, text string }{
		{"1 character", "a"},
		{"32 characters", strings.Repeat("a", 32)},
		{"32 characters of 4 bytes", strings.Repeat("🙂", 32)},
	} {
		a.step, a.room = name.what, newRoomName()
		c := a.connect()
		c.send(a.joinFrame(name.text))
		c.expectSeat()
		_ = c.conn.Close()
	}
	return "Welcome in each of 3 cases"
}

func badNames(a *attempt) string {
	return a.expectRefusals(proto.ReasonMalformed,
		offence{what: "an empty name", data: a.joinFrame("")},
		offence{what: "33 characters", data: a.joinFrame(strings.Repeat("a", 33))},
		offence{what: "a control character", data: a.joinFrame("a\x1bb")},
		offence{what: "not UTF-8", data: a.joinFrame("a\xffb")},
		offence{what: "a control character in the room", data: proto.Join{Name: playerName, Room: "a\nb", Token: a.Token}.Append(nil)})
}

func unknownGame(a *attempt) string {
	a.room = "nosuchgame/" + a.room
	return a.expectRefusals(proto.ReasonUnknownGame, offence{data: a.joinFrame(playerName)})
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
		c := a.connect()
		c.send(a.joinFrame(playerName))
		c.expectSeat()
		host.press(0) // the State with this ack is later than the join
		met := len(host.latest.Players) > 1
		_ = c.conn.Close()
		for start := time.Now(); guest.meets && len(host.left) == 0 && time.Since(start) < patience; {
			host.watch(1, func() {})
		}
		if met = met || len(host.left) > 0; met != guest.meets {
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
	stayer.until("State without the player who left", patience, func() bool { return !stayer.sees(leaver) })
	back := a.join()
	saw := fmt.Sprintf("ids %d and %d, then %d", stayer.welcome.ID, leaver.welcome.ID, back.welcome.ID)
	if all := []uint16{0, stayer.welcome.ID, leaver.welcome.ID}; slices.Contains(all, back.welcome.ID) || slices.Contains(all[1:], 0) {
		a.failf("%s", saw)
	}
	return saw
}

// playerLeft counts ticks from the ack of an Input sent after the leaving, which leaves the network's delay out.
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
		stayer.until("PlayerLeft", time.Second, func() bool { _, told = stayer.toldOf(leaver); return told })
		a.failf("PlayerLeft came later")
	case reason != proto.ReasonLeft:
		a.failf("PlayerLeft(%s)", reason)
	}
	return "PlayerLeft(left), and gone from States"
}

func (c *client) toldOf(other *client) (reason proto.Reason, told bool) {
	i := slices.IndexFunc(c.left, func(m proto.PlayerLeft) bool { return m.ID == other.welcome.ID })
	if i < 0 {
		return 0, false
	}
	return c.left[i].Reason, true
}
