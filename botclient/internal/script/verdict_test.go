package script_test

import (
	"bufio"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// ticking speaks in lines. It takes seqs, and sends "TICK ACK".
func ticking(period time.Duration) server {
	return raw(func(conn net.Conn) {
		var ack atomic.Value
		ack.Store("0")
		go func() {
			defer conn.Close()
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				ack.Store(lines.Text())
			}
		}()
		for tick := 1; ; tick++ {
			time.Sleep(period)
			if _, err := fmt.Fprintln(conn, tick, ack.Load()); err != nil {
				return
			}
		}
	})
}

// The three lines of an honest bot for ticking. A test replaces a hook by declaring it again, from line 4 on.
const honest = `async function onStart(bot) { await bot.connect("tcp://" + bot.addr, {framing: "line"}); bot.joined("r" + bot.index); }
function onMessage(bot, line) { const [tick, ack] = line.split(" ").map(Number); bot.ticked({tick, ack, tickMs: 2}); }
function onInput(bot, seq) { bot.send(String(seq)); }
`

const connect = `await bot.connect("tcp://" + bot.addr, {framing: "line"});`

func TestEveryMeasureFollowsFromTickedAtAnyRate(t *testing.T) {
	for _, rate := range []float64{5, 20, 60} {
		period := time.Duration(float64(time.Second) / rate)
		r := trial{source: honest, server: ticking(period), group: scenarios.Group{Count: 3, TickRate: rate}}.run(t).is(reports.Pass)
		if slices.ContainsFunc(r.Checks, func(c reports.Check) bool { return !c.OK }) || r.Rooms.Count != 3 || r.log != "" {
			t.Errorf("at %v Hz, want every check to hold in 3 rooms:\n%s", rate, r)
		}
		// A state is dated by its arrival, not by the turn that reads it.
		if gap := r.Metrics["arrival"].MaxMs; gap > 1.001*1000/rate {
			t.Errorf("at %v Hz, arrival.max = %v ms", rate, gap)
		}
		if sent := float64(r.Generator.Inputs) / 30; sent < 0.97*rate || sent > 1.03*rate {
			t.Errorf("at %v Hz, a bot sent %v inputs a second", rate, sent)
		}
	}
}

func TestASlowServerFails(t *testing.T) {
	trial{source: honest, server: ticking(55 * time.Millisecond)}.run(t).is(reports.Fail, "tick_rate was too slow")
}

func TestAScriptCannotEarnAPassByMistake(t *testing.T) {
	for name, c := range map[string]struct {
		hook    string
		verdict reports.Verdict
		says    string
	}{
		"never joins":       {`async function onStart(bot) {` + connect + `}`, reports.Fail, "1 bot is not in the game"},
		"never connects":    {`function onStart(bot) { bot.joined(); } function onInput() {}`, reports.Fail, "no state ever arrived"},
		"never ticks":       {`function onMessage() {}`, reports.Fail, "did not call bot.ticked"},
		"hangs up":          {`function onInput(bot, seq) { seq === 100 ? bot.close() : bot.send(String(seq)); }`, reports.Fail, "did not connect again"},
		"sends no inputs":   {`function onInput() {}`, reports.Fail, "input_ack.p99"},
		"acks the future":   {`function onMessage(bot) { bot.ticked({ack: 1e6}); }`, reports.Fail, "never sent"},
		"repeats its tick":  {`function onMessage(bot) { bot.ticked({tick: 7}); }`, reports.Fail, "tick_rate was too slow"},
		"ticks on input":    {`function onInput(bot) { bot.ticked(); }`, reports.Invalid, "call it in onMessage"},
		"ticks on a timer":  {`function onMessage(bot) { bot.after(1, () => bot.ticked()); }`, reports.Invalid, "call it in onMessage"},
		"ticks NaN":         {`function onMessage(bot) { bot.ticked({tick: NaN}); }`, reports.Invalid, "bot.js:4: TypeError: bot.ticked's tick must be a number, not NaN"},
		"ticks a string":    {`function onMessage(bot) { bot.ticked({ack: "1"}); }`, reports.Invalid, "ack must be a number, not a string"},
		"ticks a number":    {`function onMessage(bot) { bot.ticked(5); }`, reports.Invalid, "must be an object"},
		"ticks a fraction":  {`function onMessage(bot) { bot.ticked({tick: 0.5}); }`, reports.Invalid, "whole number"},
		"ticks minus a ms":  {`function onMessage(bot) { bot.ticked({tickMs: -1}); }`, reports.Invalid, "tickMs must be from 0"},
		"records undefined": {`function onInput(bot) { bot.record("x"); }`, reports.Invalid, "not undefined"},
	} {
		t.Run(name, func(t *testing.T) { trial{source: honest + c.hook}.run(t).is(c.verdict, c.says) })
	}
}

func TestFieldsThatAreLeftOutShowAsNotReported(t *testing.T) {
	for name, hooks := range map[string]string{
		"no fields":              `function onMessage(bot) { bot.ticked(); }`,
		"an ack without onInput": `function onMessage(bot) { bot.ticked({ack: 0}); } onInput = undefined;`,
	} {
		r := trial{source: honest + hooks}.run(t).is(reports.Pass)
		if n := strings.Count(r.String(), "not reported"); n != 3 {
			t.Errorf("%s: %d checks are not reported, want 3:\n%s", name, n, r)
		}
	}
}

func TestAFieldThatIsAlwaysEmptyLeavesNoVerdictUnlessItsCheckIsOff(t *testing.T) {
	for fields, check := range map[string]string{"tick: undefined": "tick_rate", "ack: null": "input_ack"} {
		source := honest + `function onMessage(bot) { bot.ticked({` + fields + `}); }`
		trial{source: source}.run(t).is(reports.Invalid, "never had a value", "--require '"+check+" off'")
		trial{source: source, require: []string{check + " off"}}.run(t).is(reports.Pass)
	}
}

func TestAnOlderTickIsCountedButNoViolation(t *testing.T) {
	const hook = `function onMessage(bot, line) { const tick = BigInt(parseInt(line)); bot.ticked({tick: tick === 50n ? 3 : tick}); }`
	trial{source: honest + hook, require: []string{"stale_ticks == 1"}}.run(t).is(reports.Pass)
}

func TestOwnMeasuresCanBeRequired(t *testing.T) {
	const hook = `function onStop(bot) { bot.record("login", 40); bot.count("hits"); bot.count("hits", 2); bot.count("errors", 0); }`
	trial{source: honest + hook, require: []string{"custom.login.max <= 41ms", "custom.hits == 3", "custom.errors == 0"}}.run(t).is(reports.Pass)
	trial{source: honest + hook, require: []string{"custom.login.max <= 39ms"}}.run(t).is(reports.Fail, "custom.login.max was 40ms")
}

func TestFailIsAViolationAndRefusedEndsTheStay(t *testing.T) {
	r := trial{source: honest + `function onInput(bot, seq) { bot.send("" + seq); if (seq < 3) bot.fail("bad score"); }`}.run(t)
	if r.is(reports.Fail, "2 violations", "2 × bad score"); r.Bots.Dropped != 0 {
		t.Errorf("a violation dropped the bot:\n%s", r)
	}
	trial{source: honest + `function onInput(bot) { bot.refused("kicked"); }`}.run(t).is(reports.Fail, "1 connection dropped: 1 × kicked")

	// What goes wrong for want of a return is no fault of the script's.
	const careless = `async function onStart(bot) { if (bot.index) { bot.refused("room full"); bot.joined(); null.x; }` + connect + `bot.joined(); }`
	trial{source: honest + careless, group: scenarios.Group{Count: 3}}.run(t).is(reports.Fail, "1 of 3 bots got in: 2 × room full")
}

func TestAServerThatHangsUpIsADrop(t *testing.T) {
	brief := raw(func(net.Conn) { time.Sleep(time.Second) })
	trial{source: honest, server: brief}.run(t).is(reports.Fail, "1 × the server closed the connection")
}

func TestEachStayGetsAFreshBotAndSaysGoodbye(t *testing.T) {
	const hooks = `async function onStart(bot) {
		if (bot.data.used || bot.extra) bot.fail("reused");
		bot.data.used = bot.extra = true;
		bot.after(5000, () => bot.fail("a timer outlived its session"));` + connect + `bot.joined("r" + bot.random());
	}
	function onStop(bot) { bot.send("bye"); bot.count("stays"); }`
	var goodbyes atomic.Int64
	r := trial{
		source: honest + hooks, group: scenarios.Group{Count: 2, Churn: scenarios.Churn{Stay: time.Second}},
		require: []string{"tick_rate off", "state_rate off", "arrival off", "tick off", "input_ack off"},
		server: raw(func(conn net.Conn) {
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				if lines.Text() == "bye" {
					goodbyes.Add(1)
				}
			}
		}),
	}.run(t).is(reports.Pass)
	if joins := r.Metrics["join"].Count; joins < 10 || goodbyes.Load() != joins || r.Counters["custom.stays"] < joins {
		t.Errorf("%d goodbyes after %d joins:\n%s", goodbyes.Load(), joins, r)
	}
}
