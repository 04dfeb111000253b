package conformance

import (
	"context"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/testkit/pipenet"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// faultsByRule lists the faults of the fake server that each rule must catch.
var faultsByRule = map[string][]string{
	"welcome":          {"is not square", "never answers"},
	"join-first":       {"ignores an early Input", "closes twice"},
	"join-once":        {"ignores a second Join"},
	"version":          {"calls another version malformed"},
	"good-names":       {"counts a name's bytes"},
	"bad-names":        {"takes any name"},
	"unknown-game":     {"has every game"},
	"named-rooms":      {"has one room", "keeps coins/ apart"},
	"ids":              {"has one id", "reuses ids"},
	"player-left":      {"never tells of a leaver", "tells of a leaver late"},
	"lengths":          {"waits for a long frame"},
	"short-body":       {"ignores a short Input"},
	"trailing-bytes":   {"ignores a long Input"},
	"unknown-type":     {"skips unknown types"},
	"split-frames":     {"takes a read for a frame"},
	"merged-frames":    {"drops the rest of a read"},
	"half-close":       {"resets"},
	"linger":           {"lingers for a minute"},
	"acks":             {"shares one ack"},
	"old-seq":          {"takes a repeated seq", "takes any seq", "closes on an old seq"},
	"bad-keys":         {"masks bad keys", "spends the seq of bad keys"},
	"newest-input":     {"queues Inputs", "applies the oldest Input"},
	"keys-hold":        {"forgets keys"},
	"speed":            {"is 2% fast", "has y upward"},
	"diagonals":        {"is fast on diagonals"},
	"opposite-keys":    {"lets right beat left"},
	"fast-sender":      {"moves for each Input"},
	"walls":            {"has no right wall", "excludes an edge"},
	"coins":            {"has 9 coins", "has coins outside"},
	"pickup":           {"has a short reach", "has a long reach", "never scores", "leaves a taken coin"},
	"ticks":            {"skips a State"},
	"tick-rate":        {"drifts by 3%"},
	"idle-before-join": {"waits for ever for Join", "times out early"},
	"idle-after-join":  {"waits for ever after Join", "times out from Join"},
	"idle-mid-frame":   {"counts any byte as activity"},
	"idle-told":        {"says everyone left", "never tells of a leaver"},
	"burst":            {"allows a small burst", "allows 5 frames a tick"},
	"flood":            {"allows any flood"},
}

func targetOn(listener *pipenet.Listener) Target {
	return Target{Addr: &url.URL{Scheme: "tcp", Host: "game:7777"}, Dialer: &dial.Dialer{Network: listener.Dial}}
}

// against runs test on a fake clock, while f serves.
func against(t *testing.T, f *fake, test func(*testing.T, Target)) {
	synctest.Test(t, func(t *testing.T) {
		listener := pipenet.Listen()
		var serving sync.WaitGroup
		serving.Go(func() { f.serve(listener) })
		defer serving.Wait()
		defer listener.Close()
		test(t, targetOn(listener))
	})
}

// expectVerdict runs the whole check, and returns its table.
func expectVerdict(ctx context.Context, t *testing.T, target Target, want Outcome) string {
	t.Helper()
	start := time.Now()
	result, err := Check(ctx, target)
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := result.WriteText(&table, false); err != nil || result.Verdict != want || time.Since(start) >= 45*time.Second {
		t.Errorf("want %s within 45s; got %v after %s:\n%s", want, err, time.Since(start), &table)
	}
	return table.String()
}

func TestEachRuleFailsAServerThatBreaksIt(t *testing.T) {
	for _, r := range rules {
		if len(faultsByRule[r.name]) == 0 {
			t.Errorf("no fault tries the rule %s", r.name)
		}
		for _, fault := range faultsByRule[r.name] {
			against(t, newFake(fault), func(t *testing.T, target Target) {
				ctx, cancel := context.WithTimeout(t.Context(), budget)
				defer cancel()
				finding := target.check(ctx, r)
				t.Logf("%s: %s", fault, finding.Saw)
				if finding.Outcome != Failed {
					t.Errorf("a server that %s gets %+v", fault, finding)
				}
			})
		}
	}
}

func TestACorrectServerPassesWhateverItsSettings(t *testing.T) {
	for _, settings := range []struct{ tickRate, seats int }{{20, 100}, {20, 10}, {5, 100}, {7, 100}, {128, 100}} {
		f := newFake("")
		f.tickRate, f.seats = settings.tickRate, settings.seats
		against(t, f, func(t *testing.T, target Target) { expectVerdict(t.Context(), t, target, Passed) })
	}
}

// jerky delays every read and write by up to 200 ms, as a busy machine would.
type jerky struct{ net.Conn }

func stumble() {
	if rand.N(10) == 0 {
		time.Sleep(rand.N(200 * time.Millisecond))
	}
}

func (c jerky) Read(into []byte) (int, error)  { defer stumble(); return c.Conn.Read(into) }
func (c jerky) Write(data []byte) (int, error) { stumble(); return c.Conn.Write(data) }

func TestDelaysDoNotFailACorrectServer(t *testing.T) {
	against(t, newFake(""), func(t *testing.T, target Target) {
		direct := target.Dialer.Network
		target.Dialer.Network = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := direct(ctx, network, address)
			return jerky{conn}, err
		}
		expectVerdict(t.Context(), t, target, Passed)
	})
}

func TestAFailureIsShownWithTheServersTextDefused(t *testing.T) {
	against(t, newFake("calls another version malformed"), func(t *testing.T, target Target) {
		table := expectVerdict(t.Context(), t, target, Failed)
		if !strings.Contains(table, `version 0: Close(malformed) "\x1b[2J"`) || !strings.Contains(table, "1 failed and 0 could not") {
			t.Error(table)
		}
	})
}

func TestRulesThatCannotBeTriedDoNotPass(t *testing.T) {
	oneSeat := newFake("")
	oneSeat.seats = 1
	against(t, oneSeat, func(t *testing.T, target Target) {
		if table := expectVerdict(t.Context(), t, target, Incomplete); !strings.Contains(table, "no free seat") {
			t.Error(table)
		}
	})
	against(t, newFake("has a view radius"), func(t *testing.T, target Target) {
		if table := expectVerdict(t.Context(), t, target, Incomplete); !strings.Contains(table, "view radius") {
			t.Error(table)
		}
	})
	against(t, newFake("never answers"), func(t *testing.T, target Target) {
		if table := expectVerdict(t.Context(), t, target, Failed); !strings.Contains(table, "cannot join: no Welcome within 5s") {
			t.Error(table)
		}
	})
	against(t, newFake(""), func(t *testing.T, target Target) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		if table := expectVerdict(ctx, t, target, Interrupted); !strings.Contains(table, "the check ended first") {
			t.Error(table)
		}
	})
}

func TestNoServerIsAnError(t *testing.T) {
	listener := pipenet.Listen()
	listener.Close()
	if _, err := Check(t.Context(), targetOn(listener)); err == nil || !strings.Contains(err.Error(), "cannot connect to tcp://game:7777") {
		t.Errorf("got %v", err)
	}
}

func TestToken(t *testing.T) {
	against(t, newFake("wants a token"), func(t *testing.T, target Target) {
		for _, target.Token = range []string{"", strings.Repeat("x", 256)} {
			if _, err := Check(t.Context(), target); err == nil || !strings.Contains(err.Error(), "ARENA_TOKEN") {
				t.Errorf("with a token of %d bytes: %v", len(target.Token), err)
			}
		}
		target.Token = "secret"
		expectVerdict(t.Context(), t, target, Passed)
	})
}

func TestJSONKeepsItsFormat(t *testing.T) {
	var got strings.Builder
	err := newResult("tcp://127.0.0.1:7777", []Finding{
		{"join-once", "Close(malformed) for a second Join", "Close(malformed)", Passed},
		{"coins", "10 coins, inside the arena", "9 coins", Failed},
	}, false).WriteJSON(&got)
	want, _ := os.ReadFile("testdata/format-1.json")
	if err != nil || got.String() != string(want) {
		t.Errorf("got %v:\n%s", err, &got)
	}
}
