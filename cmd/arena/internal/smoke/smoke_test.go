package smoke

import (
	"bufio"
	"context"
	"database/sql"
	"log/slog"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fault rewrites a frame that the server sends on the nth connection, from 1. Nil drops it.
type fault func(t *trial, nth int, f proto.Frame) []byte

// trial is a match of three players on the real server, whose frames pass through a fault.
type trial struct {
	*testing.T
	db        string
	interrupt context.CancelFunc
}

const resumed = 4 // the connection after those of the three players

func run(t *testing.T, seconds int, f fault) (result *Result) {
	db := filepath.Join(t.TempDir(), "matches.db")
	synctest.Test(t, func(t *testing.T) {
		s, err := server.New(server.Config{DB: db, Seed: 1, Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		listener := pipenet.Listen()
		go s.Serve(listener)                   //nolint:errcheck // a match cannot pass without it
		defer s.Shutdown(context.Background()) //nolint:errcheck // only its context can fail it
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		tr, connections := &trial{t, db, cancel}, 0
		dialer := &dial.Dialer{Network: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := listener.Dial(ctx, network, address)
			connections++
			nth := connections
			return &tampered{Conn: conn, from: bufio.NewReader(conn),
				change: func(frame proto.Frame) []byte { return f(tr, nth, frame) }}, err
		}}
		result = play(ctx, Options{Players: 3, Seconds: seconds, DB: db}, dialer, &url.URL{Scheme: "tcp", Host: "pipe:0"})
	})
	return result
}

type tampered struct {
	net.Conn
	from    *bufio.Reader
	change  func(proto.Frame) []byte
	pending []byte
}

func (c *tampered) Read(into []byte) (int, error) {
	for len(c.pending) == 0 {
		frame, err := proto.ReadFrame(c.from, proto.MaxServerFrame)
		if err != nil {
			return 0, err
		}
		c.pending = c.change(frame)
	}
	n := copy(into, c.pending)
	c.pending = c.pending[n:]
	return n, nil
}

func none(_ *trial, _ int, f proto.Frame) []byte {
	length := len(f.Body) + 1
	return append([]byte{byte(length >> 8), byte(length), byte(f.Type)}, f.Body...)
}

func swallow(kind proto.Type) fault {
	return func(t *trial, nth int, f proto.Frame) []byte {
		if f.Type == kind {
			return nil
		}
		return none(t, nth, f)
	}
}

func edit[M any, P interface {
	*M
	proto.Message
	Decode([]byte) error
}](kind proto.Type, change func(t *trial, nth int, m P)) fault {
	return func(t *trial, nth int, f proto.Frame) []byte {
		m := P(new(M))
		if f.Type != kind || m.Decode(f.Body) != nil {
			return none(t, nth, f)
		}
		change(t, nth, m)
		return m.Append(nil)
	}
}

func lobby(change func(*proto.Lobby)) fault {
	return edit(proto.TypeLobby, func(_ *trial, _ int, m *proto.Lobby) { change(m) })
}

func results(change func(*proto.Results)) fault {
	return edit(proto.TypeResults, func(_ *trial, _ int, m *proto.Results) { change(m) })
}

// corrupt runs a statement on the database once the match is in it.
func corrupt(statement string) fault {
	return edit(proto.TypeResults, func(t *trial, nth int, _ *proto.Results) {
		if nth != 2 {
			return
		}
		db, err := sql.Open("sqlite3", t.db)
		if err == nil {
			defer db.Close()
			_, err = db.Exec(statement)
		}
		if err != nil {
			t.Error(err)
		}
	})
}

func outcomes(r *Result) (all []conformance.Outcome) {
	for _, row := range r.rows {
		all = append(all, row.outcome)
	}
	return all
}

func text(t *testing.T, r *Result) string {
	var out strings.Builder
	if err := r.WriteText(&out, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestASoundServerPasses(t *testing.T) {
	for _, seconds := range []int{1, 30} {
		r := run(t, seconds, none)
		allPassed := slices.Repeat([]conformance.Outcome{conformance.Passed}, len(steps))
		if r.Verdict != conformance.Passed || !slices.Equal(outcomes(r), allPassed) {
			t.Error(text(t, r))
		}
	}
}

func TestAFaultFailsItsRowAndLeavesTheRestUntried(t *testing.T) {
	for _, c := range []struct {
		step, saw string
		fault     fault
	}{
		{"lobby", "got no Welcome", swallow(proto.TypeWelcome)},
		{"lobby", "which is taken", edit(proto.TypeWelcome, func(_ *trial, _ int, m *proto.Welcome) { m.ID = 1 })},
		{"lobby", "sees 0 members", swallow(proto.TypeLobby)},
		{"lobby", "sees id 3 as host", lobby(func(m *proto.Lobby) { m.Host = 3 })},
		{"lobby", `Close(capacity) "\x1b[2J"`, func(*trial, int, proto.Frame) []byte {
			return proto.Close{Reason: proto.ReasonCapacity, Text: "\x1b[2J"}.Append(nil)
		}},
		{"settings", "10 coins, not", lobby(func(m *proto.Lobby) { m.Settings.Coins = 10 })},
		{"non-host refused", "no refusal", swallow(proto.TypeRefused)},
		{"start", "still in the lobby", lobby(func(m *proto.Lobby) { m.Playing = false })},
		{"start", "got no State", swallow(proto.TypeState)},
		{"start", "41 ticks, not 40", lobby(func(m *proto.Lobby) { m.LastTick++ })},
		{"host drops", "sees id 1 as host, not 2", lobby(func(m *proto.Lobby) { m.Host = 1 })},
		{"host drops", "sees 2 members", lobby(func(m *proto.Lobby) {
			m.Members = slices.DeleteFunc(m.Members, func(v proto.Member) bool { return !v.Connected })
		})},
		{"resume", "Close(denied)", edit(proto.TypeWelcome, func(_ *trial, _ int, m *proto.Welcome) { m.ResumeToken = "stale" })},
		{"resume", "came back as id 9", edit(proto.TypeWelcome, func(_ *trial, nth int, m *proto.Welcome) {
			if nth == resumed {
				m.ID = 9
			}
		})},
		{"resume", "a score of 0", edit(proto.TypeState, func(_ *trial, nth int, m *proto.State) {
			if nth == resumed {
				m.Players[0].Score = 0
			}
		})},
		{"resume", "sees id 1 as host, not 2", lobby(func(m *proto.Lobby) {
			if m.Members[0].Connected {
				m.Host = 1
			}
		})},
		{"results", "got no Results", swallow(proto.TypeResults)},
		{"results", "different Results", edit(proto.TypeResults, func(_ *trial, nth int, m *proto.Results) {
			m.Standings[0].Score += uint16(nth)
		})},
		{"results", "the last State's", results(func(m *proto.Results) { m.Standings[0].Score++ })},
		{"results", "the best is not first", results(func(m *proto.Results) { slices.Reverse(m.Standings) })},
		{"stored record", "not stored", results(func(m *proto.Results) { m.Match = 0 })},
		{"stored record", "no match 7", results(func(m *proto.Results) { m.Match = 7 })},
		{"stored record", "its standings", corrupt("UPDATE standings SET score = score + 1")},
		{"replay", "the replay differs", corrupt("UPDATE matches SET seed = seed / 2")},
	} {
		t.Run(c.step+": "+c.saw, func(t *testing.T) {
			r := run(t, 2, c.fault)
			at := slices.IndexFunc(r.rows, func(row row) bool { return row.step == c.step })
			want := slices.Concat(
				slices.Repeat([]conformance.Outcome{conformance.Passed}, at), []conformance.Outcome{conformance.Failed},
				slices.Repeat([]conformance.Outcome{conformance.NotTried}, len(steps)-at-1),
			)
			if r.Verdict != conformance.Failed || !slices.Equal(outcomes(r), want) || !strings.Contains(text(t, r), c.saw) {
				t.Error(text(t, r))
			}
		})
	}
}

func TestAResumeWithNoScoreToKeepIsNoPass(t *testing.T) {
	r := run(t, 2, edit(proto.TypeState, func(_ *trial, nth int, m *proto.State) {
		if nth == 1 {
			m.Players[0].Score = 0
		}
	}))
	if r.Verdict != conformance.Incomplete || !strings.Contains(text(t, r), `"resume" could not be tried`) {
		t.Error(text(t, r))
	}
}

func TestAnInterruptedMatchFailsNothing(t *testing.T) {
	r := run(t, 60, edit(proto.TypeState, func(t *trial, _ int, m *proto.State) {
		if m.Tick == 20 {
			t.interrupt()
		}
	}))
	got := outcomes(r)
	if r.Verdict != conformance.Interrupted || slices.Contains(got, conformance.Failed) || slices.Index(got, conformance.NotTried) != 4 {
		t.Error(text(t, r))
	}
}
