package judge_test

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/servergen"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

var (
	firstSeed    = flag.Uint64("from", 1, "the seed of the first generated server")
	seeds        = flag.Uint64("seeds", 300, "how many generated servers to judge")
	verdictsFile = flag.String("verdicts", "", "a `file` that gets one line for each seed, to compare two versions of the judge")
	trace        = flag.Bool("bot-trace", false, "print all that the bots of generated servers send and get, and each report")
)

// outcome is what the judge and the oracle made of one generated server.
type outcome struct {
	seed   uint64
	game   servergen.Game
	truth  servergen.Truth
	report *reports.Report
}

func TestGeneratedServersGetTheRightVerdict(t *testing.T) {
	// With one thread, a seed takes less CPU time, and its goroutines run in a steadier order. Run several ranges of seeds for more cores.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	verdicts, counts := openVerdicts(t), tally{rows: map[string]map[string]int{}}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			o := playSeed(t, seed, servergen.Generate(seed))
			counts.add(o)
			fmt.Fprintln(verdicts, o.line())
			if o.truth.Grade == servergen.Bad && o.report.Verdict == reports.Fail && !namesFault(o.game, o.report.Diagnosis) {
				t.Log("the fault is not named:", describe(o.game, o.report, o.truth))
			}
			if mistake := o.mistake(); mistake != "" {
				t.Errorf("%s: %s\nrerun: go test ./internal/judge -run Generated -from %d -seeds 1", mistake, describe(o.game, o.report, o.truth), seed)
			}
		})
	}
	fmt.Fprint(t.Output(), &counts)

	// Under 200 runs, a share says little: one run in 40 would be over the limit.
	if counts.invalidBehindPresets > max(counts.healthyBehindPresets, 200)*2/100 {
		t.Errorf("over 2%% of the healthy servers behind wifi, 4g or 3g are INVALID: %d of %d", counts.invalidBehindPresets, counts.healthyBehindPresets)
	}
	if unnamed := counts.badFailed - counts.diagnosed; unnamed > max(counts.badFailed, 200)/100 {
		t.Errorf("over 1%% of the diagnoses do not name the planted fault: %d of %d", unnamed, counts.badFailed)
	}
	if counts.all >= 100 && 4*min(counts.grades[servergen.Healthy], counts.grades[servergen.Bad]) < counts.all {
		t.Errorf("under a quarter of the servers are clearly healthy, or clearly bad: %v", counts.grades)
	}
}

func TestGeneratedClientsNeverShiftTheBlame(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	counts := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			o := playSeed(t, seed, servergen.GenerateWithClient(seed))
			counts[fmt.Sprint(o.truth.Grade, " ", o.report.Verdict)]++
			if mistake := o.mistake(); mistake != "" {
				t.Errorf("%s: %s\nrerun: go test ./internal/judge -run GeneratedClients -from %d -seeds 1", mistake, describe(o.game, o.report, o.truth), seed)
			}
		})
	}
	t.Log(counts)
}

func TestAStateThatTheLinkLostAndTheServerSentAgainIsNotLate(t *testing.T) {
	for _, transport := range []servergen.Transport{servergen.UDP, servergen.ENet, servergen.KCP2K} {
		game := servergen.Game{
			Transport: transport, Link: servergen.Link{Loss: 200, Kbit: 1000}, Echo: 1, Acks: servergen.AcksAlone,
			Duration: 20 * time.Second, Bots: 2, RoomSize: 1, TickRate: 30, StateRate: 30, Names: servergen.FixedNames,
		}
		if o := playSeed(t, 1, game); o.truth.Grade != servergen.Healthy || o.report.Verdict == reports.Fail {
			t.Error(describe(game, o.report, o.truth))
		}
	}
}

func TestAServerThatStillResendsAfterANarrowLinkHasClearedIsNotFrozen(t *testing.T) {
	for range 5 { // the runs differ a little
		if o := playSeed(t, 66973, servergen.Generate(66973)); o.truth.Grade != servergen.Healthy || o.report.Verdict == reports.Fail {
			t.Fatal(describe(o.game, o.report, o.truth))
		}
	}
}

func TestInputsThatAStallSkippedDoNotLeaveWithAResend(t *testing.T) {
	for _, transport := range []servergen.Transport{servergen.ReliableENet, servergen.ReliableKCP2K} {
		for seed := range uint64(20) { // each loses other datagrams
			game := servergen.Generate(74777)
			game.Transport = transport
			if o := playSeed(t, 74777+seed, game); o.truth.Grade == servergen.Healthy && o.report.Verdict == reports.Fail {
				t.Error(describe(game, o.report, o.truth))
			}
		}
	}
}

func TestHealthyServersThatWereOnceBlamed(t *testing.T) {
	for _, seed := range []uint64{
		84418, 88902, // a narrow link loses every ack until the run ends
		102485, 118821, // after a stall, a copy passes for the second state of its tick
	} {
		if o := playSeed(t, seed, servergen.Generate(seed)); o.truth.Grade != servergen.Healthy || o.report.Verdict == reports.Fail {
			t.Error(describe(o.game, o.report, o.truth))
		}
	}
}

func TestClientsThatOnceShiftedTheBlame(t *testing.T) {
	const ms = time.Millisecond
	for name, game := range map[string]servergen.Game{
		"a slow start is no excuse for a room that never starts": {
			Duration: 8 * time.Second, Bots: 2, RoomSize: 1, TickRate: 10, StateRate: 10, Names: servergen.FixedNames,
			Client: servergen.Client{Frame: 30 * ms, Startup: 50 * time.Second}, Fault: fault(servergen.NeverStart, 1, all, 0, forever, 1),
		},
		"slow frames seem to lose half a state in each round": {
			Duration: 84 * time.Second, Bots: 1, RoomSize: 1, TickRate: 20, StateRate: 20, Names: servergen.FreshNames,
			Ending: servergen.ToNextRoom, Round: 1519 * ms, Client: servergen.Client{Frame: 100 * ms},
		},
		"a copy is taken for a tick's second state":  servergen.GenerateWithClient(31376),
		"copies make up for states that are skipped": servergen.GenerateWithClient(100589),
		"a client without frames hangs in a wait":    servergen.GenerateWithClient(102654),
		"frames blur the rate at a new map":          servergen.GenerateWithClient(101596),
		"each round's second state is read late":     servergen.GenerateWithClient(6360),
	} {
		if o := playSeed(t, 1, game); o.mistake() != "" || o.truth.Grade == servergen.Unclear {
			t.Errorf("%s: %s", name, describe(game, o.report, o.truth))
		}
	}
}

func playSeed(t *testing.T, seed uint64, game servergen.Game) outcome {
	o := outcome{seed: seed, game: game}
	o.report, o.truth = playOnFakeClock(t, o.game, func(s *scenarios.Scenario, options *botclient.Options) {
		s.Seed = seed
		options.FailFast = o.game.Fault.Kind == servergen.None // which shows that it stops no healthy server
		if *trace {
			options.Trace = os.Stdout
		}
	})
	if *trace {
		fmt.Println(describe(o.game, o.report, o.truth))
		_ = o.report.WriteText(os.Stdout, false)
	}
	return o
}

// mistake says what is wrong with an outcome, if anything is.
func (o outcome) mistake() string {
	healthy, bad, verdict := o.truth.Grade == servergen.Healthy, o.truth.Grade == servergen.Bad, o.report.Verdict
	switch {
	case bad && o.game.Fault.Kind == servergen.None:
		return "the oracle blames a server without a fault"
	case verdict != reports.Pass && verdict != reports.Fail && verdict != reports.Invalid:
		return "no verdict"
	case bad && verdict == reports.Pass:
		return "false PASS"
	case healthy && verdict == reports.Fail:
		return "false FAIL"
	case verdict == reports.Invalid && o.game.Undisturbed() && (healthy || bad && !o.truth.Unprovable):
		return "needless INVALID"
	case o.game.Client.Startup > 0 || o.game.Client.Frame > 0 && !o.game.Undisturbed(): // it may see only a part of the game
		return ""
	case verdict == reports.Pass && o.game.Fault.Kind == servergen.None && o.truth.Ended < o.game.Queue+o.game.Duration-o.game.Stay:
		return "the queue counted towards the duration"
	case verdict == reports.Fail && untrueClaim(o.game, o.report.Diagnosis) != "":
		return "wrong diagnosis"
	default:
		return ""
	}
}

func openVerdicts(t *testing.T) io.Writer {
	if *verdictsFile == "" {
		return io.Discard
	}
	file, err := os.Create(*verdictsFile)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// line holds, between tabs: the seed, the game, its grade, the verdict, the missed checks, the first cause or finding, and the mistake.
func (o outcome) line() string {
	var missed []string
	for _, check := range o.report.Checks {
		if check.Failed() {
			missed = append(missed, check.Name)
		}
	}
	finding := slices.Concat(o.report.Diagnosis, o.report.Findings, []string{""})[0]
	return fmt.Sprintf("%d\t%v\t%s\t%s\t%s\t%s\t%s", o.seed, o.game, o.truth.Grade, o.report.Verdict, strings.Join(missed, ","), finding, o.mistake())
}

// tally counts outcomes by transport, link, grade and verdict.
type tally struct {
	rows   map[string]map[string]int
	all    int
	grades [servergen.Bad + 1]int

	healthyBehindPresets, invalidBehindPresets int // without a stall or a lost boundary
	badFailed, diagnosed                       int
}

func (c *tally) add(o outcome) {
	link := cmp.Or(o.game.Link.Preset, "harsh")
	switch {
	case o.truth.LostBoundary:
		link = "lost a round's start or end"
	case o.game.Pause > 0:
		link = "any, and a stall"
	case o.game.Undisturbed():
		link = "none"
	case o.game.Link.Preset != "" && o.truth.Grade == servergen.Healthy:
		c.healthyBehindPresets++
		if o.report.Verdict == reports.Invalid {
			c.invalidBehindPresets++
		}
	}
	for _, row := range []string{fmt.Sprint(o.game.Transport, "\t", link), "all\t"} {
		if c.rows[row] == nil {
			c.rows[row] = map[string]int{}
		}
		c.rows[row][fmt.Sprint(o.truth.Grade, " ", o.report.Verdict)]++
	}
	c.all++
	c.grades[o.truth.Grade]++
	if o.truth.Grade == servergen.Bad && o.report.Verdict == reports.Fail {
		c.badFailed++
		if namesFault(o.game, o.report.Diagnosis) {
			c.diagnosed++
		}
	}
}

func (c *tally) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "transport\tlink\thealthy: PASS\tFAIL\tINVALID\tmargin: PASS\tFAIL\tINVALID\tbad: PASS\tFAIL\tINVALID")
	for _, row := range slices.Sorted(maps.Keys(c.rows)) {
		fmt.Fprint(table, row)
		for grade := range servergen.Bad + 1 {
			for _, verdict := range []reports.Verdict{reports.Pass, reports.Fail, reports.Invalid} {
				fmt.Fprint(table, "\t", c.rows[row][fmt.Sprint(grade, " ", verdict)])
			}
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush()
	fmt.Fprintf(&text, "Healthy servers behind wifi, 4g or 3g: %d of %d are INVALID.\n", c.invalidBehindPresets, c.healthyBehindPresets)
	fmt.Fprintf(&text, "Bad servers that FAIL: the diagnosis names the fault for %d of %d.\n", c.diagnosed, c.badFailed)
	return text.String()
}
