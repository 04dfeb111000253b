package server_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
	"github.com/arena/arena/server/game"
)

var shortMatch = proto.Configure{Settings: proto.Settings{Seconds: 5, Coins: 100}}

func (p *peer) results() proto.Results { return last[proto.Results](p, proto.TypeResults) }

func TestAMatchFromLobbyToResultsAndAgain(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		host, other := r.join("a", "match/x"), r.join("b", "match/x")
		other.send(shortMatch, proto.Start{}, proto.Input{Seq: 1, Keys: proto.Right})
		host.send(proto.Configure{}, shortMatch, proto.Input{Seq: 1, Keys: proto.Left})
		pass(time.Second)
		want(r, "the other's refusals", len(other.refusals()), 2)
		wantAll(r, "the host's refusals", host.refusals(),
			proto.Refused{Type: proto.TypeConfigure, Text: "a match lasts 1 to 3600 seconds, not 0"})
		members := []proto.Member{{ID: 1, Connected: true, Name: "a"}, {ID: 2, Connected: true, Name: "b"}}
		if got := other.lobby(); !reflect.DeepEqual(got, proto.Lobby{Host: host.ID, Settings: shortMatch.Settings, Members: members}) {
			r.Errorf("the lobby is %+v", got)
		}
		want(r, "states in the lobby", len(other.states()), 0)

		for round := 1; round <= 2; round++ {
			host.send(proto.Start{}, proto.Start{})
			pass(tick)
			want(r, "the last tick", other.lobby().LastTick, uint32(100*round))
			want(r, "coins", len(other.state().Coins), 100)
			pass(6 * time.Second)
			want(r, "states", len(other.states()), 100*round)
			want(r, "playing", other.lobby().Playing, false)
			want(r, "refusals", len(host.refusals()), 1+round)
			results := other.results()
			want(r, "the id without a database", results.Match, 0)
			want(r, "standings", len(results.Standings), 2)
			want(r, "best first", results.Standings[0].Score >= results.Standings[1].Score && results.Standings[0].Score > 0, true)
			for _, s := range results.Standings {
				want(r, "a standing", s, proto.Standing{ID: s.ID, Score: other.sees(s.ID).Score, Name: members[s.ID-1].Name})
			}
		}
	})
}

func TestStrangersAreNotSentToAMatchInPlay(t *testing.T) {
	withRig(t, server.Config{}, func(r *rig) {
		host := r.join("a", "match/")
		want(r, "the room while it waits", r.join("b", "match/").Room, host.Room)
		host.send(proto.Start{})
		pass(tick)
		want(r, "another room", r.join("c", "match/").Room != host.Room, true)
		friend := r.join("d", host.Room)
		pass(tick)
		want(r, "players with one who asked by name", len(friend.state().Players), 3)
	})
}

func TestAResumeKeepsTheSeatButNotTheHostsRole(t *testing.T) {
	withRig(t, server.Config{MaxPlayers: 2}, func(r *rig) {
		host, other := r.join("a", "match/x"), r.join("b", "match/x")
		host.send(shortMatch, proto.Start{}, proto.Input{Seq: 50, Keys: proto.Left})
		pass(time.Second)
		_ = host.conn.Close()
		pass(tick)
		body := other.sees(host.ID)
		pass(time.Second)
		want(r, "the unattended body", other.sees(host.ID), body)
		want(r, "the new host", other.lobby().Host, other.ID)
		want(r, "connected", other.lobby().Members[0].Connected, false)
		r.dial(proto.Join{Name: "c", Room: "match/x"}).wantClosed(proto.ReasonCapacity)
		r.dial(proto.Resume{Token: strings.ToLower(host.ResumeToken)}).wantClosed(proto.ReasonDenied)

		back := r.dial(proto.Resume{Token: host.ResumeToken}, proto.Input{Seq: 1})
		pass(tick)
		want(r, "Welcome", back.Welcome, host.Welcome)
		want(r, "the resumed body", back.sees(host.ID), body)
		want(r, "ack", back.state().Ack, 1)
		want(r, "the host", back.lobby().Host, other.ID)

		_ = back.conn.Close()
		pass(5 * time.Second)
		wantAll(r, "results after the end", r.dial(proto.Resume{Token: host.ResumeToken}).results().Standings, other.results().Standings...)
		want(r, "departures", len(other.departures()), 0)
	})
}

func TestTheNewConnectionWins(t *testing.T) {
	withRig(t, server.Config{Grace: time.Second}, func(r *rig) {
		old, witness := r.join("a", "match/x"), r.join("b", "match/x")
		fresh := r.dial(proto.Resume{Token: old.ResumeToken})
		old.wantClosed(proto.ReasonReplaced)
		_ = old.conn.Close()
		pass(3 * time.Second)
		fresh.wantOpen()
		want(r, "the member", witness.lobby().Members[0], proto.Member{ID: old.ID, Connected: true, Name: "a"})
		want(r, "the host", witness.lobby().Host, old.ID)
	})
}

// spy is a match game that notes all that it is told.
type spy struct {
	mu     sync.Mutex
	setup  game.Setup
	events []game.Event
}

func (s *spy) games() []game.Definition {
	return []game.Definition{{Name: "spy", Match: true, New: func(setup game.Setup) game.Game {
		s.setup = setup
		return stepFunc(func(events []game.Event, _ *game.Output) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.events = append(s.events, events...)
		})
	}}}
}

func (s *spy) heard() []game.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}

func (s *spy) kinds() (kinds []game.Kind) {
	for _, e := range s.heard() {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

func TestTheGameHearsOfADisconnectAndOfTheEndOfGrace(t *testing.T) {
	var s spy
	withRig(t, server.Config{Games: s.games()}, func(r *rig) {
		p := r.join("a", "x")
		p.send(proto.Start{})
		pass(time.Second)
		_ = p.conn.Close()
		pass(200 * time.Millisecond)
		wantAll(r, "events", s.kinds(), game.Joined, game.Unattended)
		_ = r.dial(proto.Resume{Token: p.ResumeToken}).conn.Close()
		pass(time.Minute - tick)
		wantAll(r, "events", s.kinds(), game.Joined, game.Unattended, game.Resumed, game.Unattended)
		pass(300 * time.Millisecond)
		wantAll(r, "events", s.kinds()[4:], game.Left)
		r.dial(proto.Resume{Token: p.ResumeToken}).wantClosed(proto.ReasonDenied)
	})
}

// Two matches differ only in who is the host, so the game must not be able to tell them apart.
func TestTheSimulationNeverLearnsWhoTheHostIs(t *testing.T) {
	var spies [2]spy
	for host := range spies {
		withRig(t, server.Config{Games: spies[host].games()}, func(r *rig) {
			peers := []*peer{r.join("a", "x"), r.join("b", "x")}
			if host == 1 {
				_ = peers[0].conn.Close()
				pass(tick)
				peers[0] = r.dial(proto.Resume{Token: peers[0].ResumeToken})
			}
			pass(tick)
			want(r, "the host", peers[0].lobby().Host, peers[host].ID)
			peers[host].send(shortMatch, proto.Start{})
			pass(time.Second)
			_ = peers[0].conn.Close()
			pass(time.Second)
			wantAll(r, "events", spies[host].kinds(), game.Joined, game.Joined, game.Unattended)
		})
	}
	if spies[0].setup != spies[1].setup || !reflect.DeepEqual(spies[0].heard(), spies[1].heard()) {
		t.Errorf("the game was told %+v and then %+v", &spies[0], &spies[1])
	}
}

// playMatch plays one short match with every kind of coming and going.
func playMatch(r *rig, room string) proto.Results {
	a, b, c := r.join("a", room), r.join("b", room), r.join("c", room)
	a.send(shortMatch, proto.Start{})
	for seq := range uint32(40) {
		a.send(proto.Input{Seq: seq + 1, Keys: proto.Keys(seq / 3 % 16)})
		b.send(proto.Input{Seq: seq + 1, Keys: proto.Keys(seq / 5 % 16)})
		pass(tick)
	}
	c.send(proto.Leave{})
	_ = b.conn.Close()
	pass(time.Second)
	r.dial(proto.Resume{Token: b.ResumeToken}, proto.Input{Seq: 1, Keys: proto.Down})
	r.dial(proto.Join{Name: "late", Room: a.Room}, proto.Input{Seq: 1, Keys: proto.Up})
	pass(6 * time.Second)
	want(r, "states", len(a.states()), 100)
	return a.results()
}

func execute(t testing.TB, path, statements string) *sql.DB {
	db, err := sql.Open("sqlite3", path)
	if err == nil {
		_, err = db.Exec(statements)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestAStoredMatchReplays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my #1 matches?.db")
	if filepath.Separator == '\\' {
		path = strings.ReplaceAll(path, "?", "")
	}
	withRig(t, server.Config{DB: path}, func(r *rig) {
		results := playMatch(r, "match/x")
		want(r, "the id", results.Match, 1)
		listed, err := server.Matches(r.Context(), path, 10)
		if err != nil || len(listed) != 1 {
			r.Fatal(listed, err)
		}
		wantAll(r, "standings", listed[0].Standings, results.Standings...)
		want(r, "settings", listed[0].Setup.Settings, shortMatch.Settings)
		if m, err := server.Replay(r.Context(), path, 1, server.BuiltinGames()); err != nil || !reflect.DeepEqual(m, listed[0]) {
			r.Error(m, err)
		}
	})
}

func TestAMatchThatEveryoneLeavesIsNotStored(t *testing.T) {
	withRig(t, server.Config{DB: filepath.Join(t.TempDir(), "m.db")}, func(r *rig) {
		p := r.dial(proto.Join{Name: "a", Room: "match/x"}, shortMatch, proto.Start{})
		pass(5*time.Second - tick/2)
		want(r, "the ticks left", p.lobby().LastTick-p.state().Tick, 1)
		p.send(proto.Leave{}) // the step that tells the game so is also the match's last
		pass(time.Second)
		want(r, "stored", r.metric("arena_matches_saved_total"), 0)
	})
}

func TestASlowClientOfAnEventDrivenMatchResumesToItsResults(t *testing.T) {
	steps := 0
	quiz := withGame(game.Definition{Name: "quiz", Match: true, EventDriven: true}, func(_ []game.Event, out *game.Output) {
		steps++
		out.Send(game.Everyone, proto.Notice("a question"))
		out.Over = steps == 100
	})
	withRig(t, server.Config{Games: quiz}, func(r *rig) {
		r.listener.Buffer = 64
		p := r.stay(r.dial(proto.Join{Name: "a", Room: "quiz/x"}, proto.Start{}))
		p.stopReading()
		pass(8 * time.Second)
		p.resumeReading()
		pass(time.Second)
		want(r, "ended", p.isEnded(), true)
		back := r.dial(proto.Resume{Token: p.ResumeToken})
		want(r, "results", len(all[proto.Results](back, proto.TypeResults)), 1)
	})
}

func TestReplayNoticesAnAlteredRecord(t *testing.T) {
	for _, change := range []string{
		"UPDATE standings SET score = score + 1 WHERE place = 1", "DELETE FROM standings WHERE place = 3",
		"UPDATE matches SET seed = 1", "UPDATE matches SET steps = 1000000000000", "UPDATE matches SET steps = 99",
		"UPDATE matches SET events = substr(events, 1, 10)", "UPDATE matches SET tick_rate = 0",
	} {
		path := filepath.Join(t.TempDir(), "m.db")
		withRig(t, server.Config{DB: path}, func(r *rig) { playMatch(r, "match/x") })
		execute(t, path, change)
		if _, err := server.Replay(t.Context(), path, 1, server.BuiltinGames()); !errors.Is(err, server.ErrReplayDiffers) {
			t.Errorf("after %s: %v", change, err)
		}
	}
}

func TestALockedDatabaseIsReportedAndStopsNoTick(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.db")
	withRig(t, server.Config{DB: path}, func(r *rig) {
		bystander, lock := r.join("a", ""), execute(r, path, "BEGIN IMMEDIATE")
		want(r, "the id", playMatch(r, "match/x").Match, 0)
		want(r, "another room's states", len(bystander.states()), 180)
		want(r, "logged", strings.Contains(r.log.String(), "database is locked"), true)
		want(r, "counted", r.metric("arena_matches_unsaved_total"), 1)
		_ = lock.Close()
		want(r, "the next id", playMatch(r, "match/y").Match, 1)
	})
}

// The sample also pins the coin game: a change to its rules would fail every stored match.
func TestTheSampleOfSchemaVersion1Replays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.db")
	sample, err := os.ReadFile("testdata/matches-v1.db")
	if err != nil || os.WriteFile(path, sample, 0o600) != nil {
		t.Fatal(err)
	}
	m, err := server.Replay(t.Context(), path, 1, server.BuiltinGames())
	if err != nil || len(m.Standings) != 3 || m.Standings[0].Score == 0 {
		t.Error(m, err)
	}
	withRig(t, server.Config{DB: path}, func(r *rig) { want(r, "the next id", playMatch(r, "match/x").Match, 2) })
}

func TestAForeignOrNewerFileIsRefusedUntouched(t *testing.T) {
	for statements, problem := range map[string]string{
		"": "not a database of arena's",
		"PRAGMA journal_mode = wal; CREATE TABLE matches (x); PRAGMA user_version = 1": "not a database of arena's",
		"PRAGMA application_id = 0x6172656e; PRAGMA user_version = 2":                  "use a newer arena",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "m.db")
		if statements == "" {
			_ = os.WriteFile(path, []byte("my notes"), 0o600)
		} else {
			_ = execute(t, path, statements).Close()
		}
		before, _ := os.ReadFile(path)
		_, serveErr := server.New(server.Config{DB: path})
		_, listErr := server.Matches(t.Context(), path, 1)
		for _, err := range []error{serveErr, listErr} {
			if err == nil || !strings.Contains(err.Error(), problem) {
				t.Errorf("got %v, want %q", err, problem)
			}
		}
		after, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		want(t, "untouched", string(after) == string(before) && len(files) == 1, true)
	}
}
