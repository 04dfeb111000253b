package botclient_test

import (
	"context"
	"math"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/internal/testkit/pipenet"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// Importing kcp-go starts two idle goroutines.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) }

// trial is one run against a fault server, on a fake clock.
type trial struct {
	server   faultserver.Config
	serve    func(net.Listener) (stop func()) // in place of the fault server
	scenario scenarios.Scenario               // default: 4 bots for 10 s
	options  botclient.Options
	stopAt   time.Duration
}

func bots(count int, duration time.Duration, require ...string) scenarios.Scenario {
	return scenarios.Scenario{Duration: duration, Groups: []scenarios.Group{{Count: count}}, Require: require}
}

func (tr trial) run(t *testing.T) (r result) {
	t.Helper()
	if tr.scenario.Groups == nil {
		tr.scenario.Groups = []scenarios.Group{{Count: 4}}
	}
	synctest.Test(t, func(t *testing.T) {
		listener := pipenet.Listen()
		if tr.serve != nil {
			defer tr.serve(listener)()
		} else {
			r.server = faultserver.Start(listener, tr.server)
			defer r.server.Close()
		}
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		if tr.stopAt > 0 {
			time.AfterFunc(tr.stopAt, interrupt)
		}
		tr.options.Dial = listener.Dial
		var err error
		started := time.Now()
		if r.Report, err = botclient.Run(ctx, tr.scenario, tr.options); err != nil {
			t.Fatal(err)
		}
		r.took = time.Since(started)
	})
	if r.t = t; r.Report == nil {
		t.FailNow()
	}
	return r
}

type result struct {
	*reports.Report
	t      *testing.T
	server *faultserver.Server
	took   time.Duration
}

func (r result) String() string {
	var text strings.Builder
	_ = r.WriteText(&text, false)
	return text.String()
}

// is asserts the verdict, and exactly which checks failed.
func (r result) is(verdict reports.Verdict, failed ...string) result {
	r.t.Helper()
	var got []string
	for _, check := range r.Checks {
		if check.Failed() {
			got = append(got, check.Name)
		}
	}
	if r.Verdict != verdict || !slices.Equal(got, failed) {
		r.t.Fatalf("want %s with %v failed, got:\n%s", verdict, failed, r)
	}
	return r
}

func (r result) says(phrases ...string) result {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.String(), phrase) {
			r.t.Errorf("no %q in:\n%s", phrase, r)
		}
	}
	return r
}

func (r result) near(what string, got, want, within float64) result {
	r.t.Helper()
	if math.Abs(got-want) > within {
		r.t.Errorf("%s = %v, want %v ± %v, in:\n%s", what, got, want, within, r)
	}
	return r
}
