package botclient_test

import (
	"slices"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/proto"
	"github.com/arena/arena/reports"
)

// spoiling spoils the ticks that are due in a stretch of seconds.
func spoiling(from, to time.Duration, spoil func(*faultserver.Tick)) faultserver.Config {
	return faultserver.Config{Fault: func(tick *faultserver.Tick) {
		if tick.Due >= from*time.Second && tick.Due < to*time.Second {
			spoil(tick)
		}
	}}
}

func withhold(tick *faultserver.Tick) { tick.Withhold = true }

func TestFailFastEndsARunThatCannotPass(t *testing.T) {
	oneRoomDies := faultserver.Config{RoomSize: 2, Fault: func(tick *faultserver.Tick) {
		if tick.Room == 1 && tick.Due > 5*time.Second {
			tick.Send = func(uint16, proto.State) []byte { return nil }
		}
	}}
	for name, c := range map[string]struct {
		server  faultserver.Config
		require []string
		blamed  string
	}{
		"frozen":               {server: spoiling(5, 3600, withhold), blamed: "arrival.max"},
		"never a state":        {server: spoiling(0, 3600, withhold), blamed: "arrival.max"},
		"a room dies":          {server: oneRoomDies, blamed: "dropped"},
		"slow":                 {server: faultserver.Config{TickRate: 15}, blamed: "tick_rate"},
		"full":                 {server: faultserver.Config{Seats: 3}, blamed: "joined"},
		"a pause that is long": {server: spoiling(1, 3600, withhold), require: []string{"arrival.max <= 6s"}, blamed: "arrival.max"},
	} {
		t.Run(name, func(t *testing.T) {
			r := trial{server: c.server, scenario: bots(4, time.Hour, c.require...), options: botclient.Options{FailFast: true}}.run(t)
			isBlamed := slices.ContainsFunc(r.Checks, func(k reports.Check) bool { return k.Name == c.blamed && k.Failed() && !k.Doubtful })
			if r.Verdict != reports.Fail || !isBlamed || r.took > 10*time.Second {
				t.Errorf("after %s:\n%s", r.took, r)
			}
			r.says("ended early")
		})
	}
}

func TestFailFastSparesARunThatCanRecover(t *testing.T) {
	longTick := func(tick *faultserver.Tick) { tick.Work = 30 * time.Millisecond }
	for name, c := range map[string]trial{
		"healthy":               {scenario: bots(4, 20*time.Second)},
		"long ticks at first":   {server: spoiling(0, 1, longTick), scenario: bots(2, 3*time.Minute)},
		"a refusal is allowed":  {server: faultserver.Config{Seats: 3}, scenario: bots(4, 20*time.Second, "joined >= 75%")},
		"a count yet to be met": {scenario: bots(4, 20*time.Second, "arrival.count >= 1000")},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.FailFast = true
			if r := c.run(t).is(reports.Pass); r.took < c.scenario.Duration {
				t.Errorf("it ended after %s", r.took)
			}
		})
	}
}

func TestInterimReportsShowAFreezeWhileItLasts(t *testing.T) {
	var interim []*reports.Report
	keep := botclient.Options{Interim: func(r *reports.Report) { interim = append(interim, r) }}
	server := spoiling(5, 3600, withhold)
	final := trial{server: server, scenario: bots(4, 10*time.Second), options: keep}.run(t)
	for _, r := range interim {
		frozen := r.Run.DurationS > 5.5
		if r.Verdict != "" || slices.ContainsFunc(r.Checks, reports.Check.Failed) != frozen || (r.Metrics["arrival"].MaxMs > 250) != frozen {
			t.Errorf("at %vs:\n%s", r.Run.DurationS, result{Report: r})
		}
	}
	unwatched := trial{server: server, scenario: bots(4, 10*time.Second)}.run(t)
	if len(interim) < 9 || final.Metrics["arrival"].Count != unwatched.Metrics["arrival"].Count {
		t.Errorf("%d interim reports, and\n%s\nin place of\n%s", len(interim), final, unwatched)
	}
}

func TestSlowInterimLeavesTheTimelineWhole(t *testing.T) {
	slow := botclient.Options{Interim: func(*reports.Report) { time.Sleep(3 * time.Second) }}
	r := trial{scenario: bots(4, time.Minute), options: slow}.run(t).is(reports.Pass)
	for _, interval := range r.Timeline[1:] {
		r.near("bots", interval.Bots, 4, 0.1)
	}
}

func TestAPauseDuringAnInterimReportDoesNotStopThem(t *testing.T) {
	calls := 0
	paused := botclient.Options{Interim: func(*reports.Report) {
		if calls++; calls == 3 {
			time.Sleep(2 * time.Second)
		}
	}}
	trial{scenario: bots(4, 20*time.Second), options: paused}.run(t)
	if calls < 15 {
		t.Errorf("%d reports in 20 s", calls)
	}
}

func TestWorkersFeedInterimReportsAndFailFast(t *testing.T) {
	withFleet(t, 2, spoiling(5, 3600, withhold), func(f *fleet) {
		var last *reports.Report
		options := botclient.Options{Workers: 2, NATS: f.nats.Connect(), FailFast: true, Interim: func(r *reports.Report) { last = r }}
		report, err := botclient.Run(f.t.Context(), bots(4, time.Hour), options)
		if err != nil || report.Verdict != reports.Fail || report.Run.DurationS > 10 || last.Metrics["arrival"].MaxMs < 250 {
			f.t.Errorf("%v:\n%s", err, result{Report: report})
		}
	})
}
