//go:build unix

package main

import (
	"bufio"
	"database/sql"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/proto"
)

// served is "arena serve" in a process of its own.
type served struct {
	*exec.Cmd
	t    *testing.T
	addr string
}

func startServe(t *testing.T, token string, flags ...string) *served {
	cmd := exec.CommandContext(t.Context(), "arena", append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Env = append(os.Environ(), "ARENA_TOKEN="+token)
	log, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := bufio.NewReader(log).ReadString('\n')
	_ = log.Close() // the server must outlive the reader of its log
	addr := regexp.MustCompile(`addr=(\S+)`).FindStringSubmatch(line)
	if addr == nil {
		t.Fatalf("the log starts with %q", line)
	}
	return &served{Cmd: cmd, t: t, addr: addr[1]}
}

func (s *served) dial(messages ...proto.Message) net.Conn {
	conn, err := net.Dial("tcp", s.addr)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	for _, m := range messages {
		_, _ = conn.Write(m.Append(nil))
	}
	return conn
}

func (s *served) await(conn net.Conn, t proto.Type) []byte {
	s.t.Helper()
	for {
		if f, err := proto.ReadFrame(conn, proto.MaxServerFrame); err != nil {
			s.t.Fatalf("waiting for type %#x: %v", t, err)
		} else if f.Type == t {
			return f.Body
		}
	}
}

// wantCommand runs a command line in this process.
func wantCommand(t *testing.T, code exitCode, text string, args ...string) {
	t.Helper()
	var out strings.Builder
	p := &process{&console.Console{Stdout: &out, Stderr: &out, Getenv: func(string) string { return "" }}}
	if got := p.execute(t.Context(), args); got != int(code) || !strings.Contains(out.String(), text) {
		t.Errorf("%v: exit %d, want %d and %q:\n%s", args, got, code, text, &out)
	}
}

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
	conn := s.dial(proto.Join{Name: "a\u202eb", Room: "match/x"}, proto.Configure{Settings: proto.Settings{Seconds: 1, Coins: 100}}, proto.Start{})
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
