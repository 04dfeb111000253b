//go:build unix

package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/arena/arena/proto"
)

func TestServeStopsCleanlyOnASignal(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		s := startServe(t, "")
		wantCommand(t, exitUsage, "choose another port with --listen", "serve", "--listen", s.addr)
		conn := s.dial(proto.Join{Name: "a"})
		s.await(conn, proto.TypeState)
		_ = s.Process.Signal(signal)
		reason := proto.Reason(s.await(conn, proto.TypeClose)[0])
		_ = conn.Close()
		if err := s.Wait(); err != nil || reason != proto.ReasonShutdown {
			t.Errorf("%v: Close(%s), and then %v", signal, reason, err)
		}
	}
}

func TestServeRequiresTheSecretOfItsEnvironment(t *testing.T) {
	s := startServe(t, "open sesame")
	s.await(s.dial(proto.Join{Name: "a", Token: "open sesame"}), proto.TypeWelcome)
	for _, token := range []string{"", "open"} {
		if reason := proto.Reason(s.await(s.dial(proto.Join{Name: "a", Token: token}), proto.TypeClose)[0]); reason != proto.ReasonDenied {
			t.Errorf("%q: Close(%s)", token, reason)
		}
	}
}

func TestASavedMatchSurvivesAKill(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.db")
	s := startServe(t, "", "--db", path)
	conn := s.dial(proto.Join{Name: "a\u202eb", Room: "match/x"},
		proto.Configure{Settings: proto.Settings{Seconds: 1, Coins: 100}}, proto.Start{})
	var results proto.Results
	if err := results.Decode(s.await(conn, proto.TypeResults)); err != nil || results.Match != 1 {
		t.Fatal(results, err)
	}
	_ = s.Process.Kill()
	_ = s.Wait()
	wantCommand(t, exitPass, `a\u202eb`, "matches", "--db", path)
	wantCommand(t, exitPass, "PASS: a replay of its 20 steps", "replay", "1", "--db", path)

	db, _ := sql.Open("sqlite3", path)
	defer db.Close()
	if _, err := db.Exec("UPDATE standings SET score = 999"); err != nil {
		t.Fatal(err)
	}
	wantCommand(t, exitFail, "FAIL: the replay differs from the record", "replay", "1", "--db", path)
}
