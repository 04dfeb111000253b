package cluster

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/goleak"

	"github.com/arena/arena/internal/judge/measure"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/testkit/natspipe"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func startWorker(t testing.TB, conn *nats.Conn, name string, prepare func(Job) (Executor, error)) {
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := (&Worker{Conn: conn, Name: name, Log: slog.New(slog.DiscardHandler), Prepare: prepare}).Serve(t.Context()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(serving.Wait)
}

func TestTooFewWorkersNamesTheCause(t *testing.T) { synctest.Test(t, testTooFewWorkers) }

func testTooFewWorkers(t *testing.T) {
	broker := natspipe.Start(t)
	startWorker(t, broker.Connect(), "fit", nil)
	_, err := broker.Connect().Subscribe(callSubject, func(call *nats.Msg) {
		for _, o := range []offer{{Name: "old", Version: "v0.0.1", Claim: "a"}, {Name: "taken", Version: ownVersion, Busy: true, Claim: "b"}} {
			answer, _ := json.Marshal(o)
			_ = call.Respond(answer)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	_, err = claim(t.Context(), broker.Connect(), 2)
	for _, want := range []string{"needs 2 workers, and found 1 free", "1 busy", `"old" with v0.0.1`, "run the same version"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}

// encoded is what a worker sends whose inputs were late in the seconds marked with an L.
func encoded(seconds string, done bool) []byte {
	var stream bytes.Buffer
	out := gob.NewEncoder(&stream)
	for i, second := range seconds {
		stats := measure.Stats{Inputs: 1000}
		if second == 'L' {
			stats.LateInputs = 11
		}
		from := time.Duration(i) * time.Second
		_ = out.Encode(update{Batch: measure.Batch{From: from, To: from + time.Second, Stats: []measure.Stats{stats}}})
	}
	if done {
		_ = out.Encode(update{Done: true})
	}
	return stream.Bytes()
}

func faultsIn(stream []byte) (faults []string) {
	totals := tally.New([]measure.Cohort{{Target: measure.Target{TickRate: 20, StateRate: 20}, Remote: true}})
	r := remote{name: "w", in: gob.NewDecoder(bytes.NewReader(stream))}
	r.listen(1, totals.Add)
	r.report()
	for _, cause := range totals.Summary().All.CausesOf(measure.GeneratorFault) {
		faults = append(faults, cause.Name)
	}
	return faults
}

func TestAWorkersFaults(t *testing.T) {
	for _, c := range []struct {
		seconds string
		done    bool
		want    string
	}{
		{"......", true, ""},
		{".LLLL.LLLL.", true, ""},
		{"....LLLLL....", true, `worker "w" was overloaded`},
		{"LL", true, `worker "w" was overloaded`},
		{"...", false, `worker "w" was lost`},
	} {
		if got := strings.Join(faultsIn(encoded(c.seconds, c.done)), "; "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzNews(f *testing.F) {
	f.Add(encoded("..L", true))
	f.Add(encoded(".", false))
	f.Fuzz(func(t *testing.T, stream []byte) {
		if faults := faultsIn(stream); len(faults) == 0 && !bytes.Contains(stream, []byte("Done")) {
			t.Error("a stream that never says Done is no loss")
		}
	})
}
