package botclient_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/subprocess"
	"github.com/arena/arena/internal/testkit/natspipe"
	"github.com/arena/arena/internal/testkit/pipeproc"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// ownClient is a team's client with an imagined server, which sends a state every 50 ms and acks each input in the next one.
type ownClient struct {
	frame    time.Duration // default 10 ms
	noFrames bool
	hang     span
	playFor  time.Duration // default: until it is asked to exit

	inputPeriod time.Duration // default 50 ms; negative for no inputs
	seq         func(n int64) int64
	ack         func(n int64) int64 // default seq

	tickPeriod time.Duration // default 50 ms
	freeze     span
	newestOnly bool // it reports one state a frame at most
}

// span is a stretch of time since a client joined.
type span struct{ from, length time.Duration }

func (s span) holds(at time.Duration) bool { return s.from <= at && at < s.from+s.length }

// play returns when its time is up, or when arena asks it to exit.
func (c ownClient) play(p *pipeproc.Process) int {
	c = c.withDefaults()
	all := func(format string, args ...any) {
		for bot := p.First; bot < p.First+p.Count; bot++ {
			p.Report(fmt.Sprint(bot, " ", format), args...)
		}
	}
	var tick int64
	var sent []time.Duration
	began := time.Now()
	for ok := true; ok && (c.playFor == 0 || time.Since(began) < c.playFor); ok = p.Sleep(c.frame) {
		if !c.noFrames {
			p.Report("frame")
		}
		if c.hang.holds(time.Since(began)) && !p.Sleep(c.hang.length) {
			break
		}
		now := time.Since(began)
		if now == 0 {
			all("joined room")
		}
		for ; time.Duration(tick+1)*c.tickPeriod <= now; tick++ {
			at := time.Duration(tick+1) * c.tickPeriod
			if acked, _ := slices.BinarySearch(sent, at); !c.freeze.holds(at) && (!c.newestOnly || at+c.tickPeriod > now) {
				all("ticked tick=%d ack=%d tickMs=1", tick, c.ack(int64(acked)))
			}
		}
		for c.inputPeriod > 0 && time.Duration(len(sent))*c.inputPeriod <= now {
			sent = append(sent, now)
			all("input %d", c.seq(int64(len(sent))))
		}
	}
	return 0
}

func (c ownClient) withDefaults() ownClient {
	for field, value := range map[*time.Duration]time.Duration{&c.frame: 10, &c.inputPeriod: 50, &c.tickPeriod: 50} {
		if *field == 0 {
			*field = value * time.Millisecond
		}
	}
	if c.seq == nil {
		c.seq = func(n int64) int64 { return n }
	}
	if c.ack == nil {
		c.ack = c.seq
	}
	return c
}

// execTrial is one run of processes, on a fake clock.
type execTrial struct {
	main     func(*pipeproc.Process) int
	scenario scenarios.Scenario // default: 4 bots for 10 s. Each group gets a command.
	options  botclient.Options
	stopAt   time.Duration
}

// life is one process's, in time since the run began.
type life struct {
	first, count int
	from, to     time.Duration
}

func (tr execTrial) run(t *testing.T) (r result, lives []life) {
	t.Helper()
	tr.scenario.Groups = slices.Clone(tr.scenario.Groups)
	if tr.scenario.Groups == nil {
		tr.scenario.Groups = []scenarios.Group{{Count: 4}}
	}
	for i := range tr.scenario.Groups {
		tr.scenario.Groups[i].Exec = "game -connect {addr} -name bot{index}"
	}
	tr.options.AllowExec = true
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		began := time.Now()
		ctx, interrupt := context.WithCancel(subprocess.WithSystem(t.Context(), &pipeproc.System{Main: func(p *pipeproc.Process) int {
			from := time.Since(began)
			exitCode := tr.main(p)
			mu.Lock()
			defer mu.Unlock()
			lives = append(lives, life{p.First, p.Count, from, time.Since(began)})
			return exitCode
		}}))
		defer interrupt()
		if tr.stopAt > 0 {
			time.AfterFunc(tr.stopAt, interrupt)
		}
		var err error
		if r.Report, err = botclient.Run(ctx, tr.scenario, tr.options); err != nil {
			t.Fatal(err)
		}
		r.took = time.Since(began) // synctest fails the test if a process is left
	})
	if r.t = t; r.Report == nil {
		t.FailNow()
	}
	return r, lives
}

func (tr execTrial) gives(t *testing.T, verdict reports.Verdict, phrases ...string) (result, []life) {
	t.Helper()
	r, lives := tr.run(t)
	text := strings.Join(strings.Fields(r.String()), " ")
	if r.Verdict != verdict || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) }) {
		t.Fatalf("want %s and %q, got:\n%s", verdict, phrases, r)
	}
	return r, lives
}

func botsAt(lives []life, at time.Duration) (bots int) {
	for _, l := range lives {
		if l.from <= at && at < l.to {
			bots += l.count
		}
	}
	return bots
}

// then runs a client that reports some lines after it has played for 2 s, with N for each bot's number, and then goes on.
func then(lines string, next func(*pipeproc.Process) int) func(*pipeproc.Process) int {
	return func(p *pipeproc.Process) int {
		ownClient{playFor: 2 * time.Second}.play(p)
		for bot := p.First; bot < p.First+p.Count; bot++ {
			p.Report("%s", strings.ReplaceAll(lines, "N ", fmt.Sprint(bot, " ")))
		}
		return next(p)
	}
}

func exit(*pipeproc.Process) int { return 0 }

func idle(p *pipeproc.Process) int {
	for p.Sleep(10 * time.Millisecond) {
		p.Report("frame")
	}
	return 0
}

func TestAProcessGetsItsBotsAndSettings(t *testing.T) {
	t.Setenv("NATS_PASSWORD", "for arena alone")
	t.Setenv("INHERITED", "yes")
	var got sync.Map
	tr := execTrial{
		scenario: scenarios.Scenario{Addr: "game:7 ;x", Groups: []scenarios.Group{{Count: 5, PerProcess: 3, InputRate: 7.5}}},
		options:  botclient.Options{Token: "the-token", Env: map[string]string{"REGION": "eu", "ARENA_INDEX": "9"}},
		main: func(p *pipeproc.Process) int {
			e := p.Env
			got.Store(p.First, fmt.Sprintf("%q %q", p.Args,
				[]string{e["ARENA_ADDR"], e["ARENA_COUNT"], e["ARENA_INPUT_RATE"], e["ARENA_TOKEN"], e["REGION"], e["INHERITED"], e["NATS_PASSWORD"]}))
			return ownClient{}.play(p)
		},
	}
	r, _ := tr.gives(t, reports.Pass, "5 of 5")
	const want = `["game" "-connect" "game:7 ;x" "-name" "bot3"] ["game:7 ;x" "2" "7.5" "the-token" "eu" "yes" ""]`
	if second, _ := got.Load(3); second != want {
		t.Errorf("the second process got %v, want %s", second, want)
	}
	if r.Traffic != nil || !strings.Contains(r.Run.Scenario, "exec: game …") {
		t.Errorf("want no traffic and no arguments, got %+v and:\n%s", r.Traffic, r.Run.Scenario)
	}
}

func TestASlowStartIsNotTheServersFault(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	r, lives := execTrial{scenario: bots(10, 10*time.Second), main: func(p *pipeproc.Process) int {
		p.Sleep(30 * time.Second)
		return ownClient{}.play(p)
	}}.gives(t, reports.Pass)
	r.near("the longest join", r.Metrics["join"].MaxMs, 0, 1).near("the run's length", r.took.Seconds(), 3*30+10, 0.5)
	if first, second := botsAt(lives, 29*time.Second), botsAt(lives, 31*time.Second); first != 4 || second != 8 {
		t.Errorf("%d processes started at once, and then %d ran", first, second)
	}
}

func TestClientsThatMisbehaveMakeARunInvalid(t *testing.T) {
	crash := func(p *pipeproc.Process) int {
		fmt.Fprintln(p.Output, "Error: no file \x1b[2Jopen-sesame")
		return 3
	}
	for name, c := range map[string]struct {
		main func(*pipeproc.Process) int
		says string
	}{
		"a crash at the start": {crash, `exited before its arena reporter sent anything (exit status 3)`},
		"a crash in play":      {then("", crash), `its last output: Error: no file \x1b[2J[env.PASSWORD]`},
		"a clean exit in play": {then("", exit), `exited without "finished" or "refused" (exit status 0)`},
		"an exit after one of two has finished": {func(p *pipeproc.Process) int {
			return then(fmt.Sprint(p.First, " finished"), exit)(p)
		}, "exited without"},
		"an exit in the next session": {then("N finished\nN waiting", exit), "exited without"},
		"silence": {func(p *pipeproc.Process) int {
			p.Sleep(time.Hour)
			return 0
		}, "no line within 60 s"},
		"nonsense":          {then("N ticked open-sesame", idle), `ticked [env.PASSWORD]": ticked takes`},
		"another's bot":     {then("4 waiting", idle), "this process plays 2 bots from number"},
		"an unusable name":  {then("N count a/b 1", idle), "cannot use"},
		"a hang to the end": {ownClient{hang: span{3 * time.Second, time.Hour}}.play, "frame"},
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := execTrial{
				main: c.main, scenario: scenarios.Scenario{Groups: []scenarios.Group{{Count: 4, PerProcess: 2}}},
				options: botclient.Options{Env: map[string]string{"PASSWORD": "open-sesame"}},
			}.gives(t, reports.Invalid, c.says)
			if strings.Contains(r.String(), "sesame") {
				t.Errorf("the secret is in:\n%s", r)
			}
		})
	}
}

func TestDatagramsAsRealClientsWriteThem(t *testing.T) {
	const lines = "\ufeffN waiting\r\nN count a 2\r\n\r\n  N record b 12.5 \nN count a\x00"
	execTrial{main: then(lines, idle), scenario: bots(4, 3*time.Second, "custom.a == 12", "custom.b.max <= 13ms")}.gives(t, reports.Pass)
}

func TestHowSessionsEnd(t *testing.T) {
	t.Run("finished, and an exit", func(t *testing.T) {
		r, lives := execTrial{main: then("N finished", exit)}.gives(t, reports.Pass)
		r.near("processes", float64(len(lives)), 4*5, 0)
	})
	t.Run("finished, and another session", func(t *testing.T) {
		r, lives := execTrial{main: then("N finished", ownClient{}.play)}.gives(t, reports.Pass)
		r.near("processes", float64(len(lives)), 4, 0).near("joins", float64(r.Metrics["join"].Count), 8, 0)
	})
	t.Run("finished, and nothing more", func(t *testing.T) {
		r, _ := execTrial{main: then("N finished", idle)}.gives(t, reports.Fail, "the join did not finish within 10 s", "join again, or exit")
		r.near("the run's length", r.took.Seconds(), 12, 0.1)
	})
	t.Run("refused, and an exit", func(t *testing.T) {
		r, lives := execTrial{main: then("N refused kicked for idling", exit)}.gives(t, reports.Fail, "kicked for idling")
		r.near("processes", float64(len(lives)), 4*4, 0) // each plays for 2 s, and is away for 1 s
	})
	t.Run("never in", func(t *testing.T) {
		execTrial{main: idle}.gives(t, reports.Fail, "the join did not finish within 10 s")
	})
	t.Run("a broken rule", func(t *testing.T) {
		execTrial{main: then("N fail walked through a wall\nN waiting", idle)}.gives(t, reports.Fail, "walked through a wall")
	})
	t.Run("Ctrl-C while processes start", func(t *testing.T) {
		r, _ := execTrial{scenario: bots(500, time.Hour), stopAt: time.Second, main: func(p *pipeproc.Process) int {
			p.Sleep(time.Minute)
			time.Sleep(2 * time.Second) // it is slow to exit too
			return 0
		}}.gives(t, reports.Interrupted)
		r.near("the run's length", r.took.Seconds(), 3, 0.1)
	})
}

func TestRampsAndStagesStartAndStopWholeProcesses(t *testing.T) {
	const s = time.Second
	_, lives := execTrial{main: ownClient{}.play, scenario: scenarios.Scenario{
		Groups: []scenarios.Group{{Count: 6, PerProcess: 4}}, Ramp: 6 * s, Duration: 4 * s,
		Stages: []scenarios.Stage{{Duration: s, Count: 15}, {Duration: 4 * s, Count: 15}, {Duration: s, Count: 3}, {Duration: 4 * s, Count: 3}, {Duration: s, Count: 6}, {Duration: 4 * s, Count: 6}},
	}}.gives(t, reports.Pass, "15 of 15")
	for at, want := range map[time.Duration]int{s: 3, 8 * s: 6, 13 * s: 15, 18 * s: 3, 23 * s: 6} {
		if got := botsAt(lives, at); got != want {
			t.Errorf("%d bots at %s, want %d: %v", got, at, want, lives)
		}
	}
}

func TestChurnRestartsAProcessOnceItHasGone(t *testing.T) {
	group := scenarios.Group{Count: 4, PerProcess: 2, Churn: scenarios.Churn{Stay: 4 * time.Second, Away: 100 * time.Millisecond}}
	r, lives := execTrial{scenario: scenarios.Scenario{Groups: []scenarios.Group{group}, Duration: time.Minute}, main: func(p *pipeproc.Process) int {
		defer time.Sleep(time.Second)
		return ownClient{}.play(p)
	}}.gives(t, reports.Pass)
	r.near("processes", float64(len(lives)), 2*60/5, 4).near("joins", float64(r.Metrics["join"].Count), float64(2*len(lives)), 0)
	for _, l := range lives {
		if botsAt(lives, l.from) > 4 {
			t.Errorf("a process started before the last had gone: %v", lives)
		}
	}
}

func TestWorkersRunCommandsOnlyIfAllowed(t *testing.T) {
	for _, allowed := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			nats, system := natspipe.Start(t), &pipeproc.System{Main: ownClient{}.play}
			var working sync.WaitGroup
			for i := range 2 {
				conn := nats.Connect()
				working.Go(func() {
					_ = botclient.Work(subprocess.WithSystem(t.Context(), system), conn, fmt.Sprint(i), botclient.Options{AllowExec: allowed})
				})
			}
			t.Cleanup(working.Wait)
			synctest.Wait()
			scenario := scenarios.Scenario{Groups: []scenarios.Group{{Count: 10, PerProcess: 4, Exec: "only-on-the-workers"}}}
			report, err := botclient.Run(t.Context(), scenario, botclient.Options{Workers: 2, NATS: nats.Connect(), AllowExec: true})
			switch {
			case !allowed && (err == nil || !strings.Contains(err.Error(), "cannot run its share") || !strings.Contains(err.Error(), "--allow-exec")):
				t.Errorf("got %v", err)
			case allowed && (err != nil || report.Verdict != reports.Pass || report.Bots.Joined != 10 || report.Workers[0].Bots != 6):
				t.Errorf("got %+v and %v", report, err)
			}
		})
	}
}
