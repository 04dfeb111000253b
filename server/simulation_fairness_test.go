package server_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/arena/arena/proto"
)

// This file has the clients that try to keep others out, and the invariant that they cannot: an honest player gets in
// unless connected or protected seats are in the way, is sent its game soon after, can resume a protected seat, and is not
// kept waiting in an open lobby by its host.

// hostTimeout is how long PROTOCOL.md lets the host of an open lobby keep a guest waiting.
const hostTimeout = 20 * time.Second

// protection is how long PROTOCOL.md keeps a held seat from being given away.
func (s *simulation) protection(connected time.Duration) time.Duration {
	return min(s.config.Grace, 4*max(0, connected-250*time.Millisecond))
}

// abuse is one burst from a hostile client.
func (s *simulation) abuse() {
	room := pick(s, s.rooms...)
	switch s.random.IntN(40) {
	case 0: // enough to use up a room's burst of arrivals
		s.repeatJoin(230, func(int) string { return room }, proto.Leave{})
	case 1, 2, 3, 4, 5, 6, 7, 8:
		s.repeatJoin(5, func(int) string { return room }, pick[proto.Message](s, proto.Leave{}, proto.Subscribe{Names: true}))
	case 9, 10, 11, 12, 13, 14, 15, 16, 17, 18:
		s.joinBehindHangUps(room)
	default:
		s.seen["squatter"]++
		own := func(i int) string { return fmt.Sprint("match/squat", len(s.connections)+i) }
		where := pick(s, own, own, func(int) string { return "match/" }, func(int) string { return "match/x" })
		count := 1 + s.random.IntN(s.config.MaxPlayers)
		s.repeatJoin(count, where, pick[proto.Message](s, proto.KeepAlive{}, proto.KeepAlive{}, proto.Start{}))
	}
}

// joinBehindHangUps has one client take and drop every seat between two of the server's polls. An honest player comes next.
func (s *simulation) joinBehindHangUps(room string) {
	s.repeatJoin(s.config.MaxPlayers, func(int) string { return room }, proto.KeepAlive{})
	a := s.connect()
	if s.hasSpaceFor(room, a.record) {
		s.seen["join past hang-ups"]++
	}
	a.joinHonestly(proto.Join{Name: "honest", Room: room})
}

// seatIdleHost sends two patient players to an open lobby, and returns how long it takes to see whether they get to play.
func (s *simulation) seatIdleHost() time.Duration {
	for _, name := range []string{"idle host", "guest"} {
		a := s.connect()
		a.patient = true
		a.joinHonestly(proto.Join{Name: name, Room: "match/"})
	}
	return hostTimeout + 2*time.Second
}

func (a *simClient) keepAlive() {
	if time.Since(a.spokeAt) > 5*time.Second {
		a.send(proto.KeepAlive{}.Append(nil))
	}
}

// checkLobbyWait holds an open lobby to PROTOCOL.md's limit on a guest's wait.
func (a *simClient) checkLobbyWait() {
	if !a.isSurelySeated() || !strings.HasPrefix(a.welcome.Room, "match/open-") || a.guestSince.IsZero() {
		return
	}
	switch waited := time.Since(a.guestSince); {
	case waited > hostTimeout+time.Second:
		a.fail("has waited %v for its host", waited)
	case waited > hostTimeout-time.Second:
		a.s.seen["idle host"]++
	}
}

// repeatJoin joins count times, sends one more message each time, and hangs up.
func (s *simulation) repeatJoin(count int, room func(int) string, then proto.Message) {
	for i := range count {
		a := s.connect()
		join := proto.Join{Name: "hostile", Room: room(i)}
		if then != (proto.Leave{}) {
			a.record.room = join.Room
		}
		a.send(then.Append(join.Append(nil)))
		a.reset()
	}
}

// mayHaveSeat reports whether c could have a seat that the server must not take away.
func (s *simulation) mayHaveSeat(c *connection) bool {
	const expiryLatency = 200 * time.Millisecond
	closedAt := time.Now() // the latest at which the server can have noticed a hang-up
	switch {
	case c.closed.Load():
		closedAt = c.closedAt
	case !c.hungUp:
		return true
	}
	protection := s.protection(closedAt.Sub(c.openedAt))
	if c.resumes {
		protection = s.config.Grace // it adds to that of earlier connections
	}
	return protection > 0 && time.Since(closedAt) < protection+expiryLatency
}

// hasSpaceFor reports whether the server can surely seat a Join for a room, on the connection own.
func (s *simulation) hasSpaceFor(asked string, own *connection) bool {
	seats := 0
	rooms := map[string]int{} // seats by room; one whose name is not known yet counts as a room of its own
	unknown := 0
	for _, c := range s.connections {
		switch {
		case c == own || !s.mayHaveSeat(c):
			continue
		case c.room == "" || strings.HasSuffix(c.room, "/"):
			unknown++
		default:
			rooms[strings.TrimPrefix(c.room, "coins/")]++
		}
		seats++
	}
	inRoom := rooms[strings.TrimPrefix(asked, "coins/")]
	roomOpens := inRoom > 0 && len(rooms)+unknown <= s.config.MaxRooms || len(rooms)+unknown < s.config.MaxRooms
	return seats < s.config.MaxPlayers && inRoom+unknown < s.config.RoomSize && roomOpens
}

// joinHonestly allows the server to refuse a only if it may really be full.
func (a *simClient) joinHonestly(join proto.Join) {
	s := a.s
	a.record.room = join.Room
	if join.Token != "" || !s.hasSpaceFor(join.Room, a.record) {
		a.allowClose(proto.ReasonCapacity)
	} else if players, _ := s.server.Counts(); players == s.config.MaxPlayers {
		s.seen["join past squatters"]++
	}
	a.send(proto.Subscribe{Deltas: s.oneIn(2), Names: s.oneIn(2)}.Append(join.Append(nil)))
}

// noteProtection is called as a hangs up.
func (a *simClient) noteProtection() {
	if a.isSurelySeated() && a.welcome.ResumeToken != "" {
		a.s.protected[a.welcome.ResumeToken] = time.Now().Add(a.s.protection(time.Since(a.welcomedAt)))
	}
}

// expectResume allows the server to deny a Resume only if the seat is not surely protected.
func (a *simClient) expectResume(token string) {
	s := a.s
	if time.Now().Before(s.protected[token]) && !s.games.injectsFaults {
		s.seen["protected resume"]++
	} else {
		a.allowClose(proto.ReasonDenied)
	}
	delete(s.protected, token)
}

// checkPlays allows for a few late steps in a row.
func (a *simClient) checkPlays() {
	inLobby := a.lobby.Members != nil && !a.lobby.Playing
	if a.state.Tick != 0 || a.walkers != nil || inLobby {
		a.played = true
	}
	if a.isSurelySeated() && !a.played && time.Since(a.welcomedAt) > 3*time.Second {
		a.fail("has been sent nothing of its game")
	}
}

func (a *simClient) toggleNames() {
	toggle := proto.Subscribe{Names: true}.Append(proto.Subscribe{}.Append(nil))
	a.send(slices.Repeat(toggle, pick(a.s, 1, 20, 40)))
}
