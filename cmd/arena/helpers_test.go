package main

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/cmd/arena/internal/console"
	"github.com/arena/arena/internal/testkit/testtool"
	"github.com/arena/arena/proto"
)

// served is "arena serve" in a process of its own.
type served struct {
	*exec.Cmd
	t          *testing.T
	addr, http string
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
	addr := regexp.MustCompile(`addr=(\S+)(?: http=http://(\S+))?`).FindStringSubmatch(line)
	if addr == nil {
		t.Fatalf("the log starts with %q", line)
	}
	return &served{Cmd: cmd, t: t, addr: addr[1], http: addr[2]}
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

// wantCommand runs a command line in this process, and returns all that it printed.
func wantCommand(t *testing.T, code exitCode, text string, args ...string) string {
	t.Helper()
	var out testtool.Output
	p := &process{&console.Console{Stdout: &out, Stderr: &out, Getenv: func(string) string { return "" }}}
	if got := p.execute(t.Context(), args); got != int(code) || !strings.Contains(out.String(), text) {
		t.Errorf("%v: exit %d, want %d and %q:\n%s", args, got, code, text, &out)
	}
	return out.String()
}
