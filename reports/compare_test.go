package reports

import (
	"strings"
	"testing"
	"time"
)

var usual = Thresholds{Percent: 25, Absolute: 2 * time.Millisecond}

// edit changes a report.
type edit func(*Report)

func times(name string, p50, p99 float64) edit {
	return func(r *Report) {
		r.Metrics[name] = Metric{Count: r.Metrics[name].Count, P50Ms: p50, P90Ms: p50, P99Ms: p99, MaxMs: p99}
	}
}

func long(e edit) edit {
	return func(r *Report) {
		r.Run.DurationS, r.Metrics["tick"] = 600, Metric{Count: 12_000}
		e(r)
	}
}

func search(bots int, limit Limit) edit {
	return func(r *Report) { r.Capacity, r.Bots.Requested = &Capacity{Bots: bots, Limit: limit}, bots }
}

func missing(name, limit, value string) edit {
	return func(r *Report) { r.Verdict, r.Checks = Fail, []Check{{Name: name, Limit: limit, Value: value}} }
}

// behind makes the sample a run behind a simulated network, with the given gaps.
func behind(network string, p99 float64) edit {
	return func(r *Report) {
		r.Pace = map[string]Metric{"arrival": r.Metrics["arrival"]}
		for i, interval := range r.Timeline {
			r.Timeline[i].Pace = interval.Metrics
		}
		times("arrival", 50, p99)(r)
		r.Groups = []Group{{Name: "all", Network: network, Metrics: r.Metrics}}
	}
}

func TestCompare(t *testing.T) {
	same := func(*Report) {}
	fails := func(r *Report) { *r = *failing(t, Fail) }
	leaks := func(perHour float64) edit { return func(r *Report) { *r = *leaking(t, perHour) } }
	violations := func(n string) edit { return missing("violations", "== 0", n) }
	down := func(bytes float64) edit { return func(r *Report) { r.Traffic = &Traffic{DownBytesPerS: bytes} } }
	up := func(bytes float64) edit { return func(r *Report) { r.Traffic = &Traffic{UpBytesPerS: bytes} } }
	timed := func(name string, ms float64, edits ...edit) edit {
		return func(r *Report) {
			r.Metrics[name] = Metric{Count: 1000, P50Ms: ms, P90Ms: ms, P99Ms: ms, MaxMs: ms}
			for _, e := range edits {
				e(r)
			}
		}
	}
	playing := func(bots int) edit { return func(r *Report) { r.Bots.Played = bots } }
	on3G := behind("3g", 300)
	fullerRooms := func(r *Report) { r.Traffic, r.Bots.Requested = &Traffic{DownBytesPerS: 4000}, 40 }
	joins := func(value string) edit { return missing("joined", "== 100%", value) }
	freeze := func(value string) edit { return missing("arrival.max", "<= 250ms", value) }
	at60Hz := func(r *Report) {
		search(6, ServerLimit)(r)
		r.Run.TickRate = 60
	}
	for name, c := range map[string]struct {
		before, after edit
		thresholds    Thresholds
		regressed     bool
		says          string
	}{
		"identical":              {same, same, usual, false, "NO REGRESSION"},
		"2ms to 6ms":             {times("tick", 2, 2), times("tick", 6, 6), usual, true, "tick.p50 went from 2ms to 6ms."},
		"6ms to 2ms":             {times("tick", 6, 6), times("tick", 2, 2), usual, false, "better"},
		"only relative":          {times("tick", 0.1, 0.1), times("tick", 0.9, 0.9), usual, false, ""},
		"only absolute":          {times("arrival", 50, 51), times("arrival", 55, 56), usual, false, ""},
		"lower absolute":         {times("tick", 0.1, 0.1), times("tick", 0.9, 0.9), Thresholds{25, time.Millisecond / 2}, true, ""},
		"lower percent":          {times("arrival", 50, 51), times("arrival", 55, 56), Thresholds{5, usual.Absolute}, true, ""},
		"hiccup in a short run":  {times("tick", 1, 1), times("tick", 1, 6), usual, false, ""},
		"tail of a long run":     {long(times("tick", 1, 1)), long(times("tick", 1, 6)), usual, true, "tick.p99"},
		"the phase of few bots":  {times("input_ack", 20, 50), times("input_ack", 32, 50), usual, false, ""},
		"slower acks":            {times("input_ack", 20, 50), times("input_ack", 70, 100), usual, true, "input_ack.p50"},
		"a slower generator":     {same, times("generator_lag", 20, 40), usual, false, ""},
		"a hiccup in arrival":    {times("arrival", 50, 51), times("arrival", 50, 66), usual, false, ""},
		"more than a hiccup":     {times("arrival", 50, 51), times("arrival", 50, 80), usual, true, "arrival.p99"},
		"a measure went missing": {same, func(r *Report) { delete(r.Metrics, "tick") }, usual, true, "tick has no samples"},
		"a slower tick rate":     {same, func(r *Report) { r.Rates["tick_rate"] = Rate{Worst: 10} }, usual, true, "tick_rate went from"},
		"a check now fails":      {same, fails, usual, true, "arrival.max now fails"},
		"both fail":              {fails, fails, usual, false, "Both runs are a FAIL."},
		"more bots":              {same, func(r *Report) { r.Bots.Requested *= 2 }, usual, false, "different loads"},
		"another behaviour":      {same, func(r *Report) { r.Run.Scenario += "churn: {}\n" }, usual, false, "scenarios differ"},
		"another machine":        {same, func(r *Report) { r.Run.Machine.CPUs++ }, usual, false, "different machines"},
		"less capacity":          {search(1000, ServerLimit), search(600, ServerLimit), usual, true, "capacity went from 1000 to 600."},
		"a weaker generator":     {search(1000, ServerLimit), search(600, GeneratorLimit), usual, false, "could go unseen"},
		"only a lower bound":     {search(6, MaxLimit), search(60, ServerLimit), usual, false, "| at least 6 | 60 |"},
		"another tick rate":      {search(6, ServerLimit), at60Hz, usual, false, "different tick rates: 20 Hz, then 60 Hz"},
		"a count": {same, func(r *Report) { r.Counters = map[string]int64{"custom.errors": 192} }, usual, false,
			"| custom.errors | 0 | 192 |"},
		"many more violations":     {violations("1"), violations("320"), usual, true, "fails far worse: 320, where it was 1."},
		"a few more violations":    {violations("1"), violations("3"), usual, false, ""},
		"far fewer joins":          {joins("99 of 100"), joins("20 of 100"), usual, true, "far worse"},
		"more joins":               {joins("2 of 20"), joins("19 of 20"), usual, false, ""},
		"a far longer freeze":      {freeze("300ms"), freeze("9s"), usual, true, "far worse"},
		"much the same freeze":     {freeze("255ms"), freeze("290ms"), usual, false, ""},
		"twice the traffic":        {down(2000), down(4000), usual, true, "down_bytes_per_s went from 2kB to 4kB."},
		"a little more traffic":    {down(2000), down(2300), usual, false, "| down_bytes_per_s | 2kB | 2.3kB |"},
		"bots that send more":      {up(2000), up(4000), usual, false, "| up_bytes_per_s | 2kB | 4kB |"},
		"nobody waits any more":    {timed("wait", 900), same, usual, false, "wait.p99"},
		"a wait for the next tick": {timed("wait", 10), timed("wait", 45), usual, false, "wait.p99"},
		"a far longer wait":        {timed("wait", 900), timed("wait", 9000), usual, true, "wait.p50 went"},
		"a login's luck on 3G":     {timed("custom.a", 200, on3G), timed("custom.a", 700, on3G), usual, false, "custom.a.p99"},
		"traffic of more bots":     {down(2000), fullerRooms, usual, false, "different loads"},
		"no traffic before":        {same, down(2000), usual, false, "not measured"},
		"only the network's luck":  {behind("3g", 300), behind("3g", 900), usual, false, "| arrival.p99 (felt by all) | 300ms | 900ms |"},
		"another network":          {same, behind("4g", 900), usual, false, "different networks: none, then 4g."},
		"a far faster leak":        {leaks(29e6), leaks(2900e6), usual, true, "| leak.memory | +29MB an hour | +2.9GB an hour |"},
		"much the same leak":       {leaks(290e6), leaks(350e6), usual, false, "| check: no steady growth | ⚠️ still fails |"},
		"a check holds again":      {fails, same, usual, false, "| check: <= 250ms | ✅ better |"},
		"fewer bots play":          {playing(20), playing(16), usual, false, "| played at once | 20 | 16 | -4 |"},
		"and that is less load":    {playing(20), playing(16), usual, false, "different loads: 20 bots played at once, then 16."},
		"an older report":          {same, playing(16), usual, false, "| played at once | not measured | 16 |"},
	} {
		before, after := sample(t), sample(t)
		c.before(before)
		c.after(after)
		comparison := must(Compare(before, after, c.thresholds))(t)
		out := drawn(t, comparison.WriteMarkdown)
		if len(comparison.Regressions) > 0 != c.regressed || !strings.Contains(strings.Join(strings.Fields(out), " "), c.says) {
			t.Errorf("%s: want regressed=%v and %q in\n%s", name, c.regressed, c.says, out)
		}
	}
}

func TestSeedAndAddressAreNoLoad(t *testing.T) {
	before, after := sample(t), sample(t)
	before.Run.Scenario, after.Run.Scenario = "addr: a:1\nseed: 1\ngroups: []\n", "addr: b:2\nseed: 2\ngroups: []\n"
	if caveats := must(Compare(before, after, usual))(t).caveats(); len(caveats) > 0 {
		t.Errorf("got %q", caveats)
	}
}

func TestCompareRefusesAnInconclusiveRun(t *testing.T) {
	for _, verdict := range []Verdict{Invalid, Interrupted} {
		_, asOld := Compare(failing(t, verdict), sample(t), usual)
		_, asNew := Compare(sample(t), failing(t, verdict), usual)
		if asOld == nil || asNew == nil || !strings.Contains(asNew.Error(), "new run is "+string(verdict)) {
			t.Errorf("%s: got %v and %v", verdict, asOld, asNew)
		}
	}
}
