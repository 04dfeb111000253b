package counter

import (
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/internal/judge/measure"
)

func TestWhatEachTickIs(t *testing.T) {
	letters := map[Change]string{Advanced: "a", Restarted: "R", Resumed: "U", Repeated: "=", Stale: "-", TooSoon: "!"}
	for name, c := range map[string]struct {
		ticks  []int64 // 50 ms apart
		strict bool
		want   string
	}{
		"a repeat and a late copy":       {[]int64{50, 51, 51, 49, 52}, false, "Ra=-a"},
		"a wrap":                         {[]int64{254, 255, 0, 255, 1}, false, "Raa-a"},
		"a late copy from before a wrap": {[]int64{1, 255, 2}, false, "R-a"},
		"a new map, and a second":        {[]int64{500, 501, 100, 501, 101, 0}, false, "RaR-a!"},
		"a map that starts high":         {[]int64{50, 51, 9000, 9001}, false, "RaRa"},
		"a map that starts just behind":  {[]int64{10, 11, 0, 1, 2, 3, 4}, false, "Ra---Ra"},
		"a map from three ticks back":    {[]int64{50, 51, 49, 50, 51, 52, 53}, false, "Ra---Ra"},
		"the copies of lost states":      {[]int64{50, 51, 49, 50, 51, 55, 56}, false, "Ra---aa"},
		"one very late copy":             {[]int64{500, 501, 3, 503, 504}, false, "RaRUa"},
		"no restart or 8 bits if strict": {[]int64{254, 255, 0, 1, 2, 3, 4}, true, "Ra-----"},
	} {
		var got strings.Builder
		counter := Tick{Strict: c.strict}
		for i, tick := range c.ticks {
			got.WriteString(letters[counter.Read(tick, time.Duration(i+1)*50*time.Millisecond, measure.Target{TickRate: 20, StateRate: 20}).Change])
		}
		if got.String() != c.want {
			t.Errorf("%s: got %s, want %s", name, &got, c.want)
		}
	}
}

func TestStatesThatAreLostFromABurstAreNoRestart(t *testing.T) {
	var counter Tick
	for i, tick := range []int64{50, 51, 56, 57, 62} { // the last is the next period's
		if move := counter.Read(tick, time.Second+time.Duration(i/4)*50*time.Millisecond, measure.Target{TickRate: 20, StateRate: 20}); i > 0 && move.Change != Advanced {
			t.Errorf("tick %d: %+v", tick, move)
		}
	}
}

func TestALowAckHasWrappedOnlyIfAnOpenInputFitsIt(t *testing.T) {
	for _, c := range []struct{ before, ack, acked, sent, want int64 }{
		{255, 1, 255, 258, 257}, {255, 1, 255, 256, 1}, {300, 45, 300, 302, 45}, {10, 12, 10, 12, 12},
	} {
		var counter Ack
		counter.Read(c.before, c.before, c.sent)
		if got, _ := counter.Read(c.ack, c.acked, c.sent); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
