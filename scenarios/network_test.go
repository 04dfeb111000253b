package scenarios_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/scenarios"
)

func loadNetwork(t *testing.T, text string) (scenarios.Scenario, error) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return scenarios.Load(path)
}

const networkKey = "format: 1\ngroups:\n  - count: 1\n    network: "

func TestANetworkIsANameATextOrAMapAndSurvivesSaving(t *testing.T) {
	const ms = time.Millisecond
	all := scenarios.Network{Delay: 75 * ms, Jitter: 10 * ms, Loss: 2, Rate: 1e6}
	for text, want := range map[string]scenarios.Network{
		"delay=75ms,jitter=10ms,loss=2%,rate=1mbit":               all,
		"Delay = 75 ms, jitter=0.01s, loss=2 %, rate=1 Mbps":      all,
		"{delay: 75ms, jitter: 10ms, loss: 2%, rate: 1000kbit/s}": all,
		"\n      loss: .1%\n      rate: 56kbit":                   {Loss: 0.1, Rate: 56e3},
		"3G, loss=0":                                              {Delay: 100 * ms, Jitter: 30 * ms, Rate: 1e6},
		"none":                                                    {},
	} {
		s, err := loadNetwork(t, networkKey+text)
		if err != nil || s.Groups[0].Network != want {
			t.Fatalf("%q: got %+v, %v", text, s.Groups, err)
		}
		if again, err := loadNetwork(t, s.YAML()); err != nil || again.Groups[0] != s.Groups[0] {
			t.Errorf("%q was saved as\n%s\nand gave %v", text, s.YAML(), err)
		}
	}
}

func TestABadNetworkIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"wify":                "wifi",
		"delay=75":            "as in 75ms",
		"loss=0.02":           "with its sign",
		"loss=101%":           "0% to 100%",
		"rate=1MB":            "bits a second",
		"rate=0kbit":          "leave it out",
		"delay=-1s":           "from 0s",
		"delay=1s,delay=2s":   "twice",
		"loss=1%,4g":          "after any preset",
		"latency=1s":          "delay",
		"{jiter: 1s}":         "jitter",
		"\n      delay: soon": ":5",
		"[4g]":                "delay, jitter, loss, rate",
		"":                    "there is no network",
	} {
		if _, err := loadNetwork(t, networkKey+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// Workers get a network as text, so that must mean the same.
func FuzzNetwork(f *testing.F) {
	f.Add("4g, loss=.5%")
	f.Add("delay=75ms,jitter=1.5us,loss=2%,rate=1.1Mbps")
	f.Fuzz(func(t *testing.T, text string) {
		var network, again scenarios.Network
		if network.UnmarshalText([]byte(text)) != nil {
			return
		}
		err := again.UnmarshalText([]byte(network.String()))
		if math.Abs(again.Rate-network.Rate) < 1e-9*network.Rate {
			again.Rate = network.Rate // its unit is rounded in and out
		}
		if err != nil || again != network {
			t.Fatalf("%q is written as %q, and read as %q, %v", text, network, again, err)
		}
	})
}
