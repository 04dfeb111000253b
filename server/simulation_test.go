package server_test

// The simulation drives the real server with seeded clients, on a fake clock.
//
// A seed replays exactly because no two things that could race ever share an
// instant. One goroutine plays every client and waits for the server to settle
// after each act. A game's step waits for that goroutine to let it go, and each
// of the server's writes takes a nanosecond.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"hash"
	"hash/fnv"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

var seeds = flag.String("seeds", "", "the seeds to simulate, in place of the fixed ones: FIRST-LAST, or one, which prints its trace")

func eachSeed(t *testing.T, fixed string, test func(t *testing.T, seed uint64)) {
	from, to, isRange := strings.Cut(cmp.Or(*seeds, fixed), "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(from, 10, 32)
	last, lastErr := strconv.ParseUint(to, 10, 32)
	if firstErr != nil || lastErr != nil || first > last {
		t.Fatalf("-seeds %s: write one number, or a range such as 1-100", *seeds)
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, seed) })
	}
}

func TestSimulation(t *testing.T) {
	seen := map[string]int{}
	eachSeed(t, "1-100", func(t *testing.T, seed uint64) { t.Logf("trace %016x", simulate(t, seed, seen)) })
	t.Log(seen)
	if seen["seed"] < 100 || t.Failed() {
		return
	}
	outcomes := []string{"delta", "hidden player", "resume", "results", "replay", "missed", "walk", "refusal"}
	outcomes = append(outcomes, "squatter", "join past squatters", "protected resume", "join past hang-ups", "idle host")
	for reason := range proto.ReasonRoomFailed + 1 {
		outcomes = append(outcomes, reason.String())
	}
	for _, outcome := range outcomes {
		if seen[outcome] == 0 {
			t.Errorf("no seed led to %q, so nothing about it was checked", outcome)
		}
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	eachSeed(t, "1-20", func(t *testing.T, seed uint64) {
		want(t, "the second trace", simulate(t, seed, map[string]int{}), simulate(t, seed, map[string]int{}))
	})
}

// simulation is the run of one seed.
type simulation struct {
	*testing.T
	random *rand.Rand
	config server.Config
	server *server.Server
	games  *validator
	rooms  []string // those that clients ask for
	start  time.Time
	abused bool // whether hostile clients come in bursts

	clients     []*simClient    // those whose connection is open
	welcomes    []proto.Welcome // of the seats that can be resumed
	connections []*connection
	results     map[uint32][]proto.Standing // by the id that players were told
	protected   map[string]time.Time        // until when each held seat surely is, by its token

	trace hash.Hash64
	seen  map[string]int // how often each thing worth checking has happened
}

// simulate runs a seed, and returns the hash of all that its clients did and were sent.
func simulate(t *testing.T, seed uint64, seen map[string]int) uint64 {
	s := &simulation{random: rand.New(rand.NewPCG(seed, 0)), results: map[uint32][]proto.Standing{}, trace: fnv.New64(), seen: seen}
	s.protected = map[string]time.Time{}
	synctest.Test(t, func(t *testing.T) {
		s.T, s.start = t, time.Now()
		s.open()
		defer s.close()
		atRest := goroutines()
		length := s.between(2*time.Second, 16*time.Second)
		if slices.Contains(s.rooms, "match/") && s.oneIn(3) {
			length = s.seatIdleHost()
		}
		for time.Since(s.start) < length {
			s.step(s.between(time.Millisecond, 50*time.Millisecond))
			s.act()
		}
		if s.oneIn(3) {
			s.shutDownInPlay()
		} else {
			s.fallSilent()
			want(t, "goroutines", goroutines(), atRest)
			s.checkMemory()
		}
		s.checkGauges()
		s.checkReplays()
	})
	seen["seed"]++
	return s.trace.Sum64()
}

func (s *simulation) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *simulation) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(s.random.Int64N(int64(most-least)))).Truncate(time.Millisecond)
}

func pick[T any](s *simulation, choices ...T) T { return choices[s.random.IntN(len(choices))] }

// note adds a line to the trace.
func (s *simulation) note(who int, what string, data []byte) {
	line := strconv.AppendInt(make([]byte, 0, 64), time.Since(s.start).Microseconds(), 10)
	line = append(append(strconv.AppendInt(append(line, "µs client "...), int64(who), 10), ' '), what...)
	s.trace.Write(line)
	s.trace.Write(data)
	if *seeds != "" && !strings.Contains(*seeds, "-") {
		s.Logf("%s %.64x", line, data)
	}
}

// open starts a server whose limits are small enough to be met.
func (s *simulation) open() {
	s.games, s.abused = newValidator(s), s.oneIn(3)
	s.config = server.Config{
		TickRate: pick(s, 10, 20, 20, 60), RoomSize: pick(s, 1, 2, 4, 8), MaxPlayers: pick(s, 3, 6, 12), MaxRooms: pick(s, 1, 3, 4),
		ViewRadius: pick(s, 0, 0, 30, 400), Grace: s.between(time.Millisecond, 3*time.Second), Seed: s.random.Uint64() | 1,
		Games: s.games.watch(server.BuiltinGames()), Authenticate: authenticate, Logger: slog.New(slog.DiscardHandler),
	}
	coins, match, mud := []string{"", "red", "coins/red"}, []string{"match/", "match/x"}, []string{"mud/", "mud/x"}
	s.rooms = pick(s, coins, match, match, mud, slices.Concat(coins, match, mud))
	if slices.Contains(s.rooms, "match/") && s.oneIn(2) {
		s.config.DB = filepath.Join(s.TempDir(), "matches.db")
	}

	// The server takes its counts of loops and workers from here. Either one loop
	// fills the workers' queue, or there is a worker for every room: loops never race for one.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(pick(s, 1, 1, 2*s.config.MaxRooms)))
	var err error
	if s.server, err = server.New(s.config); err != nil {
		s.Fatal(err)
	}
}

func authenticate(ctx context.Context, join proto.Join) error {
	if join.Token == "slow" {
		<-ctx.Done()
	}
	if join.Token != "" {
		return errors.New("wrong token")
	}
	return nil
}

func (s *simulation) close() {
	s.games.stop()
	want(s, "Shutdown", s.server.Shutdown(context.Background()), nil)
	pass(time.Microsecond) // for the last writes
	if s.Failed() {
		s.Logf("replay with: go test ./server -run TestSimulation -seeds %s", filepath.Base(s.Name()))
	}
}

// step lets time pass, the games step and the clients read, and checks the invariants.
func (s *simulation) step(d time.Duration) {
	pass(d)
	s.games.release()
	pass(time.Microsecond) // for the writes
	s.clients = slices.DeleteFunc(s.clients, func(a *simClient) bool { return !a.read() })
	synctest.Wait()
	s.checkSeats()
	now := time.Now()
	for i, c := range s.connections {
		if !c.due.IsZero() && now.After(c.due) && !c.closed.Load() {
			s.Errorf("at %v the server has still not closed the connection of client %d", now.Sub(s.start), i)
		}
	}
	if s.Failed() {
		s.FailNow()
	}
}

func (s *simulation) checkSeats() {
	players, rooms := s.server.Counts()
	s.trace.Write([]byte{byte(players), byte(rooms), byte(s.server.Acceptor().Pending())})
	seated := 0
	for _, a := range s.clients {
		if a.isSurelySeated() {
			seated++
		}
	}
	if seated > players || players > s.config.MaxPlayers || rooms > min(players, s.config.MaxRooms) {
		s.Errorf("%d clients are seated, and the server counts %d of %d players in %d of %d rooms",
			seated, players, s.config.MaxPlayers, rooms, s.config.MaxRooms)
	}
}

func (s *simulation) shutDownInPlay() {
	var seated []*simClient
	for _, a := range s.clients {
		if a.isSurelySeated() {
			seated = append(seated, a)
		}
		a.allowClose(proto.ReasonShutdown)
	}
	expired, cancel := context.WithCancel(s.Context())
	cancel()
	_ = s.server.Shutdown(expired)
	for range 15 {
		s.step(100 * time.Millisecond)
	}
	for _, a := range seated {
		if a.closed == nil {
			a.fail("got no Close at the shutdown")
		}
	}
}

// fallSilent leaves it to the server to get rid of the clients that do not hang up.
func (s *simulation) fallSilent() {
	s.games.injectsFaults = false // a game that hung now would outlast the wait
	everyone := s.oneIn(2)
	for _, a := range s.clients {
		if a.fallSilent(); everyone || s.oneIn(2) {
			a.reset()
		}
	}
	const idleAndLinger = 12 * time.Second
	for end := time.Now().Add(idleAndLinger + s.config.Grace); time.Now().Before(end); {
		s.step(200 * time.Millisecond)
	}
}

func (s *simulation) checkGauges() {
	page, closes := scrape(s.server), 0
	for _, gauge := range []string{"arena_players", "arena_rooms", "arena_waiting_connections"} {
		want(s, gauge, page.value(s, gauge), 0)
	}
	for reason := range proto.ReasonRoomFailed + 1 {
		n := int(page.value(s, fmt.Sprintf("arena_closes_total{reason=%q}", reason)))
		closes, s.seen[reason.String()] = closes+n, s.seen[reason.String()]+n
	}
	want(s, "the closes counted", closes, len(s.connections))
	for i, c := range s.connections {
		if !c.closed.Load() {
			s.Errorf("the server never closed the connection of client %d", i)
		}
	}
}

// checkMemory finds buffers that are left: a socket's keep its connection alive, and a room's its game.
func (s *simulation) checkMemory() {
	runtime.GC()
	for i, c := range s.connections {
		if c.served.Value() != nil {
			s.Errorf("the connection of client %d is still in memory", i)
		}
	}
	want(s, "games in memory", s.games.inMemory(), 0)
}

func (s *simulation) checkReplays() {
	if s.config.DB == "" {
		return
	}
	stored, err := server.Matches(s.Context(), s.config.DB, 1000)
	want(s, "listing the matches", err, nil)
	for _, m := range stored {
		s.seen["replay"]++
		_, err := server.Replay(s.Context(), s.config.DB, m.ID, server.BuiltinGames())
		if told, ok := s.results[m.ID]; err != nil || len(m.Standings) == 0 || ok && !slices.Equal(m.Standings, told) {
			s.Errorf("match %d is stored with %v; players were told %v, and its replay says %v", m.ID, m.Standings, told, err)
		}
		delete(s.results, m.ID)
	}
	want(s, "matches that players were told of, but that are not stored", len(s.results), 0)
}

// goroutines counts those under the fake clock, once they have settled.
func goroutines() int {
	synctest.Wait()
	stacks := make([]byte, 256<<10)
	return bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("synctest bubble"))
}
