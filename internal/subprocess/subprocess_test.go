package subprocess

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/testtool"
)

const roleMark = "-role"

// TestMain lets this binary stand in for the programs that the tests run, on every system.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == roleMark {
		act(os.Args[2], os.Args[3:])
		return
	}
	m.Run()
}

func role(name string, args ...string) []string {
	program, _ := os.Executable()
	return slices.Concat([]string{program, roleMark, name}, args)
}

// act plays a role. All but "print" hold a connection to the test, which so learns of their start and of their death.
func act(name string, args []string) {
	if name == "print" {
		fmt.Printf("%q %s\n", args, os.Getenv("GREETING"))
		fmt.Fprint(os.Stderr, strings.Repeat("x", 1<<20), "the end")
		os.Exit(7)
	}
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, os.Interrupt, syscall.SIGTERM)
	switch name {
	case "parent", "launcher", "parent of a stray":
		words := role("polite", args...)
		child := exec.Command(words[0], words[1:]...)
		child.Stdout = os.Stdout
		if name == "parent of a stray" {
			child.SysProcAttr = ownGroup()
		}
		_ = child.Start()
	case "arena":
		go func() { _, _ = Run(context.Background(), Command{Args: role("parent", args...), Output: io.Discard}) }()
	}
	test, err := net.Dial("tcp", args[0])
	if err != nil {
		os.Exit(1)
	}
	fmt.Fprintln(test, name)
	go func() {
		_, _ = test.Read(make([]byte, 1))
		os.Exit(0)
	}()
	for range asked {
		fmt.Fprintln(test, "asked")
		if name != "stubborn" {
			return
		}
	}
}

// stage is where a test meets the programs that it has started.
type stage struct {
	net.Listener
	t      *testing.T
	actors map[string]*actor
}

type actor struct {
	net.Conn
	lines *bufio.Reader
}

func newStage(t *testing.T) *stage {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	_ = listener.(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute))
	return &stage{Listener: listener, t: t, actors: map[string]*actor{}}
}

// run starts a role, and returns a function that waits for Run to return.
func (s *stage) run(ctx context.Context, name string) (wait func()) {
	done := make(chan error, 1)
	go func() {
		_, err := Run(ctx, Command{Args: role(name, s.Addr().String()), Output: io.Discard})
		done <- err
	}()
	return func() {
		if err := <-done; err != nil {
			s.t.Fatal(err)
		}
	}
}

func (s *stage) await(actors int) {
	for range actors {
		conn, err := s.Accept()
		if err != nil {
			s.t.Fatal(err)
		}
		s.t.Cleanup(func() { _ = conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		a := &actor{conn, bufio.NewReader(conn)}
		name, _ := a.lines.ReadString('\n')
		s.actors[strings.TrimSpace(name)] = a
	}
}

// wantDead waits for an actor's death. On Windows it can be asked to exit only if the test has a console.
func (s *stage) wantDead(name string, asked bool) {
	s.t.Helper()
	said, err := io.ReadAll(s.actors[name].lines)
	if os.IsTimeout(err) {
		s.t.Errorf("%s is still alive", name)
	}
	if runtime.GOOS != "windows" && asked != (string(said) == "asked\n") {
		s.t.Errorf("%s said %q, and should have been asked to exit: %v", name, said, asked)
	}
}

func TestAProgramGetsItsWordsAndAllItsOutputIsRead(t *testing.T) {
	t.Parallel()
	var output testtool.Output
	env := append(os.Environ(), "GREETING=first", "GREETING=hello")
	exit, err := Run(t.Context(), Command{Args: role("print", "a b", `"$HOME"; c\`, ""), Env: env, Output: &output})
	text := output.String()
	if exit != "exit status 7" || err != nil || !strings.HasPrefix(text, `["a b" "\"$HOME\"; c\\" ""] hello`) || !strings.HasSuffix(text, "the end") {
		t.Errorf("got %q, %v and %d bytes: %.100s", exit, err, len(text), text)
	}
}

func TestAMissingProgramIsAnError(t *testing.T) {
	if _, err := Run(t.Context(), Command{Args: []string{"./no-such-program"}, Output: io.Discard}); err == nil {
		t.Error("it ran")
	}
}

func TestChildrenEndWithTheProgram(t *testing.T) {
	t.Parallel()
	for _, parent := range []string{"parent", "parent of a stray"} {
		t.Run(parent, func(t *testing.T) {
			t.Parallel()
			s := newStage(t)
			ctx, cancel := context.WithCancel(t.Context())
			wait := s.run(ctx, parent)
			s.await(2)
			cancel()
			wait()
			s.wantDead(parent, true)
			s.wantDead("polite", true)
		})
	}
}

func TestChildrenEndWhenTheProgramExitsByItself(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	wait := s.run(t.Context(), "launcher")
	s.await(2)
	_ = s.actors["launcher"].Close()
	wait()
	s.wantDead("polite", true)
}

func TestAProgramThatIgnoresTheRequestIsKilled(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	ctx, cancel := context.WithCancel(t.Context())
	wait := s.run(ctx, "stubborn")
	s.await(1)
	asked := time.Now()
	cancel()
	wait()
	if took := time.Since(asked); took < Grace && runtime.GOOS != "windows" {
		t.Errorf("it was killed after only %s", took)
	}
	s.wantDead("stubborn", true)
}

// This test is not parallel, since it would kill the others' programs too.
func TestKillAll(t *testing.T) {
	s := newStage(t)
	wait := s.run(t.Context(), "parent")
	s.await(2)
	KillAll()
	wait()
	s.wantDead("parent", false)
	s.wantDead("polite", false)
}

func TestNeitherAProgramNorItsChildOutlivesAKilledArena(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		t.Skip("only Linux and Windows tie a process's life to its parent's")
	}
	s := newStage(t)
	words := role("arena", s.Addr().String())
	arena := exec.CommandContext(t.Context(), words[0], words[1:]...)
	if err := arena.Start(); err != nil {
		t.Fatal(err)
	}
	s.await(3)
	_ = arena.Process.Kill()
	_ = arena.Wait()
	s.wantDead("parent", false)
	s.wantDead("polite", false)
}
